/** What a new run keeps of the stored state and the ledger. */
import type { Config } from '../../config/config.js';
import { hasPassed } from '../check-results.js';
import type { EventOf } from '../events.js';
import { trialsOf } from '../gates/evidence.js';
import { caughtUp, type Ledger } from '../spend/ledger.js';
import { deadlineOf } from '../spend/limits.js';
import { higher, spendIfCutOff } from '../spend/spend.js';
import {
  hasUnpushedWork,
  isSuccess,
  newRun,
  newState,
  type Watermarks,
  type CheckRecord,
  type State,
} from '../state.js';
import { shippedBy, withoutLogPaths } from './run-end.js';

/** Drops the request, feedback and results. The iteration count, the spend and the branch are facts, and stay. */
export function startedOver(state: State): State {
  return {
    ...newState(state),
    iteration: state.iteration,
    promptPermissions: state.promptPermissions,
    watermarks: state.watermarks,
    spend: state.spend,
    head: state.head,
    pushed: state.pushed,
    shipped: state.shipped,
    answers: state.answers,
    family: state.family,
    unsaved: state.unsaved,
    conflict: state.conflict,
    pullRequest: state.pullRequest,
    run: state.run,
    confinement: state.confinement,
  };
}

export function started(stored: State, event: EventOf<'started'>, config: Config): State {
  const { ledger } = event;
  const ledgerKnowsMore =
    ledger !== undefined && (ledger.spend.calls > stored.spend.calls || ledger.iteration > stored.iteration);
  const known = ledgerKnowsMore ? caughtUp(stored, ledger) : stored;
  const state = withoutLogPaths(event.fresh ? startedOver(known) : known);
  // A run that ended before it checked anything out has left no work behind, whatever the state remembers.
  const holdsHead = event.sameCheckout && stored.run.checkout !== 'none' && stored.run.checkout !== 'unneeded';
  const hasWorkToSave = holdsHead && (state.unsaved !== undefined || hasUnpushedWork(state));
  return {
    ...state,
    iteration: Math.max(state.iteration, ledger?.iteration ?? 0),
    spend: ledgerKnowsMore
      ? higher(stored.metered ? spendIfCutOff(stored) : stored.spend, ledger.spend)
      : spendIfCutOff(stored),
    callOpen: false,
    confinement: undefined,
    // Children read their shares from the ledger, so only the shares in the ledger have been granted.
    family: ledger?.family ?? state.family,
    watermarks: watermarksOf(state, ledger),
    // The first release stored only the outcome.
    shipped: ledger?.shipped ?? state.shipped ?? shippedBy(stored.run.outcome, stored),
    unsaved: event.sameCheckout ? state.unsaved : undefined,
    // A claim about uncommitted edits is void in another checkout, which does not have them.
    claim: state.unsaved?.counted && !event.sameCheckout ? undefined : state.claim,
    base: reusableBase(state),
    checks: reusableChecks(state, config),
    run: {
      ...newRun(event.startedAt, deadlineOf(event.startedAt, config)),
      now: stored.run.now,
      dispatchedLimit: event.dispatchedLimit,
      answersOnly: event.answersOnly,
      checkout: hasWorkToSave ? 'stale' : 'none',
    },
  };
}

function watermarksOf({ watermarks: own, request, run }: State, ledger: Ledger | undefined): Watermarks {
  const noted = ledger?.watermarks;
  return {
    approvedAt: Math.max(own.approvedAt, noted?.approvedAt ?? 0),
    // Commands that the stored state has not seen are carried out again. With no stored state, the ledger decides.
    commandsAt: request?.pieces.length ? own.commandsAt : (noted?.commandsAt ?? 0),
    workAskedAt: noted?.workAskedAt ?? own.workAskedAt,
    asker: noted?.asker ?? own.asker,
    // `startedAt` is 0 in a state that no run has stored.
    firstReleaseUntil: own.firstReleaseUntil ?? noted?.firstReleaseUntil ?? run.startedAt,
  };
}

/**
 * The check results that the next run reuses. A failure may have come from the machine, which a person may since have
 * fixed, so only the failures that the evidence uses are kept: those are of the base, and cannot let anything ship.
 */
function reusableChecks(state: State, config: Config): CheckRecord[] {
  const { head, inspection } = state;
  const trials = head && inspection ? trialsOf({ state, config, head }, inspection).map(({ record }) => record) : [];
  // A result from a tree that agents shared may depend on their files. Work that has shipped is not judged again.
  const isSound = (each: CheckRecord) => each.isolated === true || isSuccess(state.run.outcome);
  return state.checks.filter((each) => isSound(each) && (hasPassed(each) || trials.includes(each)));
}

/** A failing base is tried again after `BLOCKED` or `ERROR`: a person may have fixed the machine meanwhile. */
function reusableBase({ base, run }: State): State['base'] {
  if (!base) return undefined;
  const hadTrouble = base.droppedSetup.length > 0 || !base.checks.every(hasPassed);
  const askedForHelp = run.outcome?.status === 'BLOCKED' || run.outcome?.status === 'ERROR';
  return base.obstacle !== undefined || (hadTrouble && askedForHelp) ? { ...base, isDoubted: true } : base;
}
