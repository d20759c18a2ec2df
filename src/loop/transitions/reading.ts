/** What a read of the live request changes. */
import { chooseAgenda, commandedAgenda } from '../../agenda/index.js';
import type { AgendaName } from '../../agenda/slices.js';
import type { Config } from '../../config/config.js';
import { withCiResult } from '../ci/transitions.js';
import type { EventOf } from '../events.js';
import type { Reading } from '../ports/source.js';
import { withQuestions } from '../questions/transitions.js';
import { requestFrom, type Request } from '../request.js';
import { hasUnpushedWork, withRun, type Run, type State } from '../state.js';
import { newAllowance } from './allowance.js';
import { halted } from './halted.js';
import { startedOver } from './run-start.js';

const NEW_BRANCH =
  'The earlier pull request was merged, and this branch starts from the base. Earlier work that came after the merge is not here: check before you rely on it.';

export function read(before: State, event: EventOf<'read'>, config: Config): State {
  const { reading, thorough, conflictsWithBase, rules } = event;
  const marked = withRun(
    { ...before, watermarks: reading.watermarks ?? before.watermarks },
    {
      reading: thorough ? 'thorough' : 'current',
      awaitsApproval: reading.awaitsApproval ?? false,
      planning: reading.planning,
    },
  );
  const onBranch = reading.branch === marked.branch ? marked : moveTo(reading.branch, marked);
  const state = reading.reset ? startedOver(onBranch) : onBranch;
  if (reading.halt) return halted(state, { outcome: reading.halt });

  const limited = withLimit(withRequest(state, reading, before.run.reading === 'none', config), config);
  const asked = withQuestions(limited, reading.questions);
  const known = thorough ? withRun(withCiResult(asked, reading.ci), { conflictsWithBase, rules }) : asked;
  return withRun(known, { checkout: checkoutAfter(known, reading, conflictsWithBase) });
}

/** The earlier branch was merged, and nothing that was known about it holds for the next. */
function moveTo(branch: string, state: State): State {
  const moved: State = {
    ...newAllowance(state),
    branch,
    head: undefined,
    pushed: null,
    shipped: undefined,
    conflict: undefined,
    pullRequest: undefined,
    title: undefined,
    changeType: undefined,
    feedback: undefined,
    withheld: [],
    uncommitted: undefined,
    notices: [NEW_BRANCH],
  };
  return withRun(moved, { checkout: 'none' });
}

function withRequest(state: State, { pieces, isBug }: Reading, isFirstRead: boolean, config: Config): State {
  const request = { ...requestFrom(pieces, state.request), isBug: isBug || undefined };
  const changed = request.fingerprint !== state.request?.fingerprint;
  const agenda =
    commandedAgenda({ ...state, request }, config) ??
    (changed || isFirstRead ? agendaFor(request, state, config) : state.agenda);
  const current = { ...state, request, agenda };
  if (changed) return newAllowance(current);
  return agenda === state.agenda ? current : { ...current, claim: undefined };
}

function agendaFor(request: Request, state: State, config: Config): AgendaName {
  const chosen = chooseAgenda(request, config);
  // Work that was begun on the whole request is not done again as items, when nobody has changed or set anything.
  const isBegun =
    request.fingerprint === state.request?.fingerprint && state.iteration > 0 && state.agenda === 'request';
  return isBegun && chosen === 'plan' && config.agenda === 'auto' && !config.plan ? state.agenda : chosen;
}

/** A person who changes the limit wants more attempts, so that ends a stall. */
function withLimit(state: State, config: Config): State {
  const dispatchedLimit = state.run.dispatchedLimit ?? state.allowance.dispatchedLimit;
  const lastLimit = dispatchedLimit ?? config.max_iterations;
  const stalls = lastLimit === state.allowance.lastLimit ? state.stalls : 0;
  const allowance = { ...state.allowance, dispatchedLimit, lastLimit };
  return withRun({ ...state, allowance, stalls }, { dispatchedLimit: undefined });
}

function checkoutAfter(state: State, { remoteHead }: Reading, conflictsWithBase = false): Run['checkout'] {
  const { run, pushed } = state;
  if (remoteHead === undefined) return run.checkout;
  if (remoteHead !== pushed) return run.checkout === 'current' ? 'behind' : 'none';
  if (conflictsWithBase && run.checkout !== 'current') return run.checkout === 'unneeded' ? 'none' : run.checkout;
  if (conflictsWithBase && !state.conflict) return 'stale';
  // A sync is needed for an unpushed head, which may be gone, and after a refused merge, which may need the base.
  const isSettled = !hasUnpushedWork(state) && !state.pullRequest?.mergeRefusal;
  return run.checkout === 'none' && isSettled ? 'unneeded' : run.checkout;
}
