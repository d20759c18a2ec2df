/** What the status comment holds: a ledger, and the text that people see. */
import { digestOfChildren } from '../../agenda/family/members.js';
import type { ChildNote } from '../../agenda/family/schema.js';
import type { Config } from '../../config/config.js';
import { fingerprintOfWritten } from '../../loop/request.js';
import { ledgerOf, type Ending, type Ledger } from '../../loop/spend/ledger.js';
import { isOutOfBudget } from '../../loop/spend/limits.js';
import { spendIfCutOff } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { statusText, type RunFacts } from '../../report/comments/status-comment.js';
import { totals } from '../../report/sections.js';
import type { Membership } from '../family/parent.js';
import { withTotals } from '../status-header.js';

export interface StatusContent {
  ledger: Ledger;
  text: string;
}

/** `target` is the branch that the pull request is for. */
export function contentOfWork(state: State, config: Config, facts: RunFacts, target: string): StatusContent {
  const ledger = { ...ledgerOf(state, facts.artifact), ending: endingOf(state, config, facts, target) };
  return { ledger, text: statusText(state, config, facts) };
}

/** An answer changes nothing but the spend. `found` is what the comment held before, if there was one. */
export function contentOfAnswers(
  state: State,
  config: Config,
  facts: RunFacts,
  found: StatusContent | undefined,
): StatusContent {
  if (found) {
    const { ledger, text } = found;
    const ending =
      ledger.ending && isOutOfBudget(state, config) ? { ...ledger.ending, isOutOfBudget: true } : ledger.ending;
    return { ledger: { ...ledger, spend: spendIfCutOff(state), ending }, text: withTotals(text, totals(state)) };
  }
  return {
    ledger: { ...ledgerOf(state, facts.artifact), fingerprint: undefined },
    text: `Ralph keeps its count of this issue's cost here.\n\n${totals(state)} · [log](${facts.runUrl})`,
  };
}

/** An outcome ends the child's turn, since no paid call follows it. The parent then takes back the unspent share. */
export function noteToParent({ branch, pullRequest, run }: State, { parent, turn, endedTurn }: Membership): ChildNote {
  return { parent, branch, pull: pullRequest?.number, endedTurn: run.outcome && turn ? turn.number : endedTurn };
}

function endingOf(state: State, config: Config, { continuation }: RunFacts, target: string): Ending | undefined {
  const { run, conflict, pushed, pullRequest, shipped } = state;
  if (!run.outcome) return undefined;
  const { status, resetsAt, needsShare, outOfTime } = run.outcome;
  const needsPerson = status === 'BLOCKED' || status === 'STALLED' || status === 'MAX_ITERATIONS';
  const awaitsMerge = status === 'SHIPPED' && pullRequest?.mergeRefusal !== undefined && shipped;
  return {
    status,
    resetsAt,
    needsShare,
    outOfTime,
    children: digestOfChildren(state),
    isContinued: continuation?.isStarted || undefined,
    isOutOfBudget: isOutOfBudget(state, config) || undefined,
    conflictLeftAt: (needsPerson && (conflict ?? run.conflictsWithBase) && pushed) || undefined,
    merge: awaitsMerge
      ? {
          commit: shipped,
          request: fingerprintOfWritten(state.request?.pieces ?? []),
          base: target,
          signOff: config.sign_off,
        }
      : undefined,
  };
}
