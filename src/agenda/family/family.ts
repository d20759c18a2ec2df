/** Sub-issues do the work in jobs of their own. The parent starts them, merges what they ship, and ships the whole. */
import type { Config } from '../../config/config.js';
import { DEFAULT_MAX_ITERATIONS } from '../../config/settings.js';
import { conclude, record, type Effect } from '../../loop/effects.js';
import type { State } from '../../loop/state.js';
import { finishingBrief, MENDING_BRIEF, remarkOnChildren } from '../../prompts/family.js';
import { RESOLVE_CONFLICT, type Agenda } from '../agenda.js';
import { requestAgenda } from '../request.js';
import { membersOf } from './members.js';
import { isSplit, type Family } from './schema.js';
import { applyToFamily, isCollecting } from './transitions.js';
import { withTurnsGiven } from './turns.js';
import { waitingOutcome } from './waiting.js';

const REPAIRS_PER_CHILD = 2;

export const familyAgenda: Agenda = {
  ...requestAgenda,
  judgesOthersCommits: false,
  ignoresIterationTrailers: true,
  takesOver: ({ family, branch, run }) => isSplit(family, branch) || run.planning?.split !== undefined,
  lacks: (_request, { host }) =>
    host === 'action' ? undefined : 'sub-issues run only on GitHub. Choose another agenda.',
  apply: applyToFamily,
  commits: ({ family, branch }) => (family?.branch === branch && family.tip ? [family.tip] : []),
  next,
  scope: (state, head) => ({ ...requestAgenda.scope(state, head), remark: remarkOnChildren(state) }),
  defaultLimit: ({ family }) => DEFAULT_MAX_ITERATIONS + REPAIRS_PER_CHILD * (family?.members.length ?? 0),
};

function next(state: State, config: Config): Effect {
  const { family, branch, conflict, feedback, run } = state;
  if (run.checkout !== 'current') return { kind: 'sync' };
  if (conflict) return RESOLVE_CONFLICT;
  if (family?.branch !== branch) return { kind: 'begin-split' };
  if (!family.isComplete) return { kind: 'split' };
  if (isCollecting(state)) return nextForChildren(family, state, config);

  const hasMoreToDo = feedback !== undefined || (run.newRequest && state.shipped !== undefined);
  return hasMoreToDo ? { kind: 'work', assignment: { brief: finishingBrief(state) } } : record({ type: 'claimed' });
}

function nextForChildren(family: Family, state: State, config: Config): Effect {
  if (state.feedback) return { kind: 'work', assignment: { subject: 'mend the merged work', brief: MENDING_BRIEF } };
  // The children's branches start from this one, which may have no commit of its own yet.
  if (state.pushed === null) return { kind: 'push' };

  const unsent = family.members.filter(({ grant }) => grant && grant.sentAt === undefined);
  if (unsent.length > 0) return { kind: 'start-children', children: unsent.map(({ number }) => number) };

  const statuses = membersOf(state);
  const [child] = statuses.flatMap(({ standing }) => (standing.kind === 'shipped' ? standing.child : []));
  if (child) return { kind: 'sync', child };

  const granted = withTurnsGiven(family, statuses, state, config);
  return granted ? record({ type: 'granted', family: granted }) : conclude(waitingOutcome(statuses, state, config));
}
