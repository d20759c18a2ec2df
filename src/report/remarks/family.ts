/** What people are shown of an issue's sub-issues. */
import type { MemberStatus, Standing } from '../../agenda/family/member-status.js';
import { membersOf } from '../../agenda/family/members.js';
import { issueNames } from '../../agenda/family/waiting.js';
import type { State } from '../../loop/state.js';
import { dollars, tokenCount } from '../../text/figures.js';

/** The sub-issues are a list, since GitHub expands `#4` to the issue's title in a list and not in a table. */
export function familyProgress(state: State): string | undefined {
  const { children } = state.run;
  if (!children) return undefined;
  const statuses = membersOf(state);
  const closed = statuses.filter(({ standing }) => standing.kind === 'closed').length;
  return [
    `**Sub-issues:** ${collectedBy(state).length} of ${statuses.length - closed} done${closed > 0 ? `, and ${closed} closed` : ''}`,
    '',
    ...statuses.map((each) => lineOf(each, state.family?.pricing?.unpriced === true)),
    ...children.elsewhere.map((name) => `- [ ] ${name} · left alone: it is in another repository`),
  ].join('\n');
}

/** The children whose work the branch holds. */
export function collectedBy(state: State): number[] {
  return membersOf(state).flatMap(({ member, standing }) => (isCollected(standing) ? member.number : []));
}

const isCollected = ({ kind }: Standing) => kind === 'merged' || kind === 'unchanged';

function lineOf({ member, live, standing }: MemberStatus, isUnpriced: boolean): string {
  const { costUsd = 0, tokens = 0 } = member.spent ?? {};
  const pull = live?.note?.pull;
  const parts = [
    `#${member.number}`,
    live ? wordsFor(standing) : 'no longer a sub-issue',
    pull && `pull request #${pull}`,
    costUsd > 0 ? dollars(costUsd) : isUnpriced && tokens > 0 && tokenCount(tokens),
  ];
  return `- [${isCollected(standing) ? 'x' : ' '}] ${parts.filter(Boolean).join(' · ')}`;
}

function wordsFor(standing: Standing): string {
  switch (standing.kind) {
    case 'due':
      return 'waits for its turn';
    case 'blocked':
      return `waits for ${issueNames(standing.by)}`;
    case 'running':
    case 'merged':
    case 'closed':
      return standing.kind;
    case 'shipped':
      return 'shipped, and not yet merged';
    case 'unchanged':
      return 'needed no change';
    case 'limited':
      return `paused until ${new Date(standing.resetsAt).toISOString()}`;
    case 'held':
      return `needs a person${standing.status ? ` (\`${standing.status}\`)` : ''}`;
    case 'left':
      return 'left alone: Ralph has worked on it as an issue of its own';
  }
}
