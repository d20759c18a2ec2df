/** What Ralph finds out about each base before it pays for a call. */
import { baseKeyOf, baseOf, checksOf, lookUp } from './check-results.js';
import { conclude, type Effect } from './effects.js';
import type { Subject } from './gates/gate.js';
import { reasonPushIsRefused } from './rules/push.js';

/** The next thing to try on the base, or undefined once the work can go ahead. A red check does not hold it up. */
export function preflight(subject: Subject): Effect | undefined {
  const refusal = reasonPushIsRefused(subject);
  if (refusal) return conclude({ status: 'ERROR', message: refusal });

  const base = baseOf(subject);
  if (!base || base.isDoubted) return { kind: 'set-up-base', key: baseKeyOf(subject) };
  if (base.obstacle !== undefined) return conclude({ status: 'ERROR', message: base.obstacle });
  if (!subject.config.preflight) return undefined;

  return checksOf(subject)
    .map((command) => lookUp(subject, command, 'base'))
    .find(({ record }) => !record)?.effect;
}
