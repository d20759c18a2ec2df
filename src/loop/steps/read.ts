import { isSplit } from '../../agenda/family/schema.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import { subIssuesPort } from './family.js';
import type { Step } from './step.js';

/** An outcome rests on a thorough read, so that also finds out whether GitHub would take and merge the branch. */
export async function read({ thorough }: EffectOf<'read'>, step: Step): Promise<Event> {
  const { state, source, workspace } = step;
  const reading = await source.read(state, thorough);
  if (reading.halt ?? state.run.answersOnly) return { type: 'read', reading, thorough };

  const children = isSplit(state.family, reading.branch) ? await subIssuesPort(step).list(state.family) : undefined;
  if (!thorough) return { type: 'read', reading, thorough, children };

  const rules = await step.rules?.of(reading.branch);
  const conflictsWithBase = reading.remoteHead ? await workspace.conflictsWithBase(reading.branch) : false;
  return { type: 'read', reading, thorough, children, rules, conflictsWithBase };
}
