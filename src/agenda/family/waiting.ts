/** How the parent's run ends while children are not done, and it can do nothing for them. */
import type { Config } from '../../config/config.js';
import { budgetLimit } from '../../loop/spend/budget.js';
import type { Outcome, State } from '../../loop/state.js';
import { listed } from '../../text/figures.js';
import { MAX_IDLE_STARTS, type MemberStatus, type Standing } from './member-status.js';
import type { Child } from './schema.js';

/** A parent needs no label, and without one a plain comment starts nothing. */
const GO_ON = 'write `/ralph go on` here';

export const issueNames = (issues: Child['blockers']) =>
  listed(issues.map((each) => (typeof each === 'number' ? `#${each}` : each)));

export function waitingOutcome(statuses: MemberStatus[], state: State, config: Config): Outcome {
  const thatAre = (...kinds: Standing['kind'][]) => statuses.filter(({ standing }) => kinds.includes(standing.kind));
  const namesOf = (some: MemberStatus[]) => issueNames(some.map(({ member }) => member.number));

  const [running, limited, held] = [thatAre('running'), thatAre('limited'), thatAre('held')];
  if (running.length > 0) {
    const message = `Sub-issues are at work: ${namesOf(running)}. Ralph goes on here as each one ends.`;
    return { status: 'PAUSED', message, isQuiet: true };
  }
  const outOfBudget = budgetLimit(state, config);
  if (outOfBudget) return outOfBudget;
  const { room } = state.run.children ?? {};
  if (room && thatAre('due').length > 0) {
    const when = new Date(room.resetsAt).toISOString();
    const message = `Too little is left of GitHub's hourly limit to start another sub-issue. After ${when}, ${GO_ON}.`;
    return { status: 'PAUSED', message, resetsAt: room.resetsAt };
  }
  if (limited.length > 0) {
    const message = `A limit is reached on ${namesOf(limited)}. Once it resets, upkeep goes on, or ${GO_ON}.`;
    return { status: 'PAUSED', message, isQuiet: true };
  }

  const lines = held.length > 0 ? held.map(whatItNeeds) : thatAre('blocked').map(whatItNeeds);
  return {
    status: 'BLOCKED',
    message: `The sub-issues cannot go on without a person:\n\n${lines.join('\n')}\n\nTo go on without one, close it and ${GO_ON}.`,
    // A child with a status has posted its own notice, or a person stopped it.
    isQuiet: held.length > 0 && held.every(({ standing }) => standing.kind === 'held' && standing.status !== undefined),
  };
}

function whatItNeeds({ member, standing }: MemberStatus): string {
  if (standing.kind === 'blocked') return `- #${member.number} is blocked by ${issueNames(standing.by)}.`;
  return standing.kind === 'held' && standing.status
    ? `- #${member.number} has ended \`${standing.status}\`, and says there how to go on.`
    : `- #${member.number} was started ${MAX_IDLE_STARTS} times, and got no further. See its runs, then ${GO_ON}.`;
}
