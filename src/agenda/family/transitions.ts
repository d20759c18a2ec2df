/** How events move a family along. */
import type { EventOf } from '../../loop/events.js';
import { isEmpty, withRun, type State } from '../../loop/state.js';
import type { Transition } from '../agenda.js';
import { isDone } from './member-status.js';
import { membersOf, withChildrenSeen, withMember } from './members.js';
import { isSplit, type Children, type Family } from './schema.js';

/** Whether the branch still lacks the work of a child, and so must not go to the final gates. */
export function isCollecting(state: State): boolean {
  if (!isSplit(state.family, state.branch) || !state.run.children) return true;
  return membersOf(state).some(({ standing }) => !isDone(standing) && standing.kind !== 'left');
}

export function applyToFamily({ after, event }: Transition): State {
  const { family } = after;
  switch (event.type) {
    case 'read':
      if (after.run.halt !== undefined || after.run.answersOnly) return after;
      return withoutFinalClaim(withChildrenRead(after, event.children));
    case 'split-begun':
      return { ...after, family: newFamily(after) };
    case 'split': {
      if (!family) return after;
      const members = [...family.members, ...event.planned.map((child) => ({ ...child, turn: 0 }))];
      return withChildrenRead({ ...after, family: { ...family, members, isComplete: true } }, event.children);
    }
    case 'synced':
      return synced(after, event);
    case 'worked':
      return isCollecting(after) && after.question === undefined ? { ...after, claim: 'progress' } : after;
    case 'passed':
      return isCollecting(after) ? passed(after) : after;
    case 'granted':
      return { ...after, family: event.family };
    case 'child-started':
      return { ...after, family: family && withChildStarted(family, event, event.at) };
    default:
      return after;
  }
}

/** The members of an earlier branch's family stay, since what they spent still counts. */
function newFamily({ family, branch, run }: State): Family {
  const askedAt = run.planning?.split?.at ?? 0;
  return { branch, askedAt, isComplete: false, members: family?.members ?? [], pricing: family?.pricing };
}

function withChildStarted(family: Family, { child, run }: EventOf<'child-started'>, sentAt: number): Family {
  return withMember(family, child, ({ grant }) => ({ grant: grant && { ...grant, run, sentAt } }));
}

function withChildrenRead(state: State, children: Children | undefined): State {
  const { family, run } = state;
  return family && children
    ? withRun({ ...state, family: withChildrenSeen(family, children, run.now) }, { children })
    : state;
}

function withoutFinalClaim(state: State): State {
  return state.claim === 'complete' && isCollecting(state) ? { ...state, claim: undefined } : state;
}

function synced(before: State, { synced: { head, conflict, lost }, child }: EventOf<'synced'>): State {
  const state = lost && before.family ? withoutFinalClaim({ ...before, family: withoutMerges(before.family) }) : before;
  if (conflict || !isCollecting(state)) return state;
  if (child) {
    const merged = { child: child.number, commit: child.commit, tree: head.tree };
    return withRun({ ...state, claim: 'progress' }, { merged });
  }
  // Children start from the head, so whatever else has come into it must pass the checks first.
  return head.commit === state.family?.tip || isEmpty(head) ? state : { ...state, claim: 'progress' };
}

/** After a rewrite of the branch every child is merged again, which is harmless if its commit is still there. */
function withoutMerges(family: Family): Family {
  return { ...family, tip: undefined, members: family.members.map((member) => ({ ...member, merged: undefined })) };
}

function passed(state: State): State {
  const { family, head, pushed, run } = state;
  const checked = withRun({ ...state, feedback: undefined }, { merged: undefined });
  if (!family || !head || head.commit !== pushed) return checked;
  // After a worker's turn, only another sync shows that the child's commit is still in the branch.
  const merged = run.merged?.tree === head.tree ? run.merged : undefined;
  const marked = merged ? withMember(family, merged.child, () => ({ merged: merged.commit })) : family;
  return { ...checked, family: { ...marked, tip: head.commit } };
}
