/** What the log says about each event. */
import type { PlannerResult } from '../../agenda/proposal/schema.js';
import type { Config } from '../../config/config.js';
import { hasPassed, isOptional, lookUp } from '../../loop/check-results.js';
import { CI_GATE } from '../../loop/ci/gate.js';
import type { Assignment } from '../../loop/effects.js';
import type { Event, EventOf } from '../../loop/events.js';
import type { Log } from '../../loop/ports/log.js';
import type { Pushed } from '../../loop/ports/workspace.js';
import { ROLES } from '../../loop/roles/index.js';
import { iterationsAllowed, iterationsUsed } from '../../loop/spend/limits.js';
import type { CheckRecord, State } from '../../loop/state.js';
import { counted, duration, listed, short } from '../../text/figures.js';
import { clip } from '../../text/shorten.js';
import { shortFailure } from './short-failure.js';

const MAX_SUMMARY_CHARS = 600;

export function narrate(event: Event, state: State, config: Config, log: Log): void {
  if (event.type === 'worked') return worked(event, state, log);

  // On GitHub the worker's summary is held back until the work is pushed. It comes before whatever follows that.
  const summary = state.run.summary === 'now' && state.history.at(-1)?.summary;
  const isSaving = event.type === 'committed' || event.type === 'pushed';
  if (isSaving) narrateEvent(event, state, config, log);
  if (summary) log.say('ralph', `Worker: ${clip(summary, MAX_SUMMARY_CHARS)}`);
  if (!isSaving) narrateEvent(event, state, config, log);
}

function narrateEvent(event: Event, state: State, config: Config, log: Log): void {
  switch (event.type) {
    case 'began':
      if (event.effect.kind === 'work') log.section(iterationTitle(event.effect.assignment, state, config));
      if (event.effect.kind === 'wait') {
        log.say('ralph', `Trying again in ${duration(state.run.retryAt - state.run.now)}`);
      }
      return;
    case 'background-read':
      for (const each of event.leftOut) log.say('ralph', `Left out of the agents' prompts: ${each}`);
      return;
    case 'synced':
      if (event.child && event.synced.head.commit === event.synced.found && !state.conflict) return;
      if (event.child) log.say('git', `Merging #${event.child.number} at ${short(event.child.commit)}`);
      log.say('git', `On ${state.branch} at ${short(event.synced.head.commit)}`);
      if (state.conflict) log.say('git', `Merge conflict in ${listed(state.conflict.files)}`);
      return;
    case 'base-set-up':
      for (const { command, source } of config.detected ?? []) log.say('ralph', `Check: ${command} (from ${source})`);
      for (const { report } of event.base.droppedSetup) {
        log.say('ralph', `Dropped from setup, since on the base ${shortFailure(report)}`);
      }
      return;
    case 'base-checked':
      return baseChecked(event, config, log);
    case 'committed':
      return committed(event, log);
    case 'chore-done':
      return log.say('git', event.chore === 'revert' ? 'Took the skipped item back' : 'Updated the plan');
    case 'pushed':
      return config.host === 'action' ? log.say('git', pushResult(event.pushed)) : undefined;
    case 'checked':
      return checked(event, state, config, log);
    case 'judged': {
      const { role, passed, feedback } = event.verdict;
      return log.say(passed ? 'PASS' : 'FAIL', `${ROLES[role].gate}${feedback && `: ${clip(feedback, 2000)}`}`);
    }
    case 'refused':
      return event.gate === CI_GATE ? log.say('FAIL', clip(event.feedback, 2000)) : undefined;
    case 'answered':
      return log.say(
        'ralph',
        event.answer.isFailure ? `A question got no answer. ${event.answer.text}` : 'Answered a question',
      );
    case 'planned':
      return log.say('ralph', plannerLine(event.result));
    case 'split':
      return log.say('ralph', `Sub-issues: ${listed(event.children.issues.map(({ number }) => `#${number}`))}`);
    case 'child-started':
      return log.say('ralph', `Started #${event.child}`);
    case 'unanswered':
      return log.say('ralph', 'The gate gave no valid verdict');
    case 'call-failed':
      return log.say('ralph', `The agent call failed, and uses no iteration: ${event.failure.message}`);
    case 'escalated':
      return log.say('ralph', `The worker is stuck, and moves to ${config.escalation_model ?? ''}`);
    case 'published':
      return state.pullRequest && log.say('ralph', `Pull request: ${state.pullRequest.url}`);
    default:
      return;
  }
}

function worked({ report }: EventOf<'worked'>, { run, history }: State, log: Log): void {
  for (const { topic, payload } of report.emitted ?? []) log.say('event', clip(`${topic} ${payload}`, 200));
  const summary = history.at(-1)?.summary ?? '';
  const isHeldBack = summary !== '' && run.summary === 'due';
  if (!isHeldBack) log.say('ralph', `Worker: ${report.status}. ${clip(summary, MAX_SUMMARY_CHARS)}`.trimEnd());
  else if (report.status !== 'COMPLETE') log.say('ralph', `Worker: ${report.status}.`);
}

function plannerLine(result: PlannerResult): string {
  switch (result.kind) {
    case 'plan':
      return `The planner proposes ${counted(result.plan.items.length, 'item')}`;
    case 'question':
      return 'The planner has a question';
    case 'fault':
      return `The planner's answer cannot be used. ${result.fault}`;
  }
}

function iterationTitle({ subject, isConflictRepair }: Assignment, state: State, config: Config): string {
  const attempt = isConflictRepair ? 'a repair' : `${iterationsUsed(state) + 1} of ${iterationsAllowed(state, config)}`;
  return `Iteration ${state.iteration + 1} (${attempt})${subject ? `: ${clip(subject, 100)}` : ''}`;
}

function committed({ committed: { fileCount, head, notices }, byAutofix }: EventOf<'committed'>, log: Log): void {
  for (const notice of notices) log.warn(notice);
  if (byAutofix && fileCount === 0) return;
  log.say(
    'git',
    fileCount > 0
      ? `Committed ${byAutofix ? 'autofix as ' : ''}${short(head.commit)} (${counted(fileCount, 'file')})`
      : 'No file changed',
  );
}

function pushResult(pushed: Pushed): string {
  switch (pushed.kind) {
    case 'pushed':
      return `Pushed ${short(pushed.remoteHead)}${pushed.replaced ? ', made by GitHub' : ''}`;
    case 'behind':
      return 'Someone else has pushed to the branch; merging their commits';
    case 'withheld':
      return 'The token may not push workflow files; keeping that part as a patch';
    case 'unmerged':
      return "The token may not push the base's workflow changes; going on without merging the base";
    case 'outdated':
      return "GitHub refused the new branch, since the base's workflows have changed; merging the base";
    case 'folded': {
      const without = pushed.takenOut.length > 0 ? `, without the changes to ${listed(pushed.takenOut)}` : '';
      return `GitHub refused the push; folding the unpushed commits into one${without}\n${pushed.reason}`;
    }
    case 'held':
      return `GitHub refused the push\n${pushed.reason}`;
  }
}

function baseChecked({ check }: EventOf<'base-checked'>, config: Config, log: Log): void {
  const { command, result, durationMs, report } = check;
  const dropped = result === 'failed' && isOptional(command, config) ? ', so it is dropped' : '';
  log.say('ralph', `On the base, ${command}: ${result} (${duration(durationMs)})${dropped}`);
  if (result === 'failed') log.say('ralph', shortFailure(report));
}

function checked({ check, on }: EventOf<'checked'>, state: State, config: Config, log: Log): void {
  const { command, result, durationMs, report } = check;
  const took = `(${duration(durationMs)})`;
  if (on === 'base') {
    log.say('ralph', `On the base with the changed tests, ${command}: ${resultOnBase(check, state, config)} ${took}`);
  } else if (result === 'passed') log.say('PASS', `${command} ${took}`);
  else if (result === 'flaky') log.say('PASS', `${command} is flaky: it failed, then passed on the same tree ${took}`);
  else log.say('FAIL', shortFailure(report));
}

/** The changed tests are meant to fail on the base. That shows something only if the check passes there without them. */
function resultOnBase({ command, result }: CheckRecord, state: State, config: Config): string {
  const { head } = state;
  const passesAlone = head && hasPassed(lookUp({ state, config, head }, command, 'base').record);
  return result === 'failed' && passesAlone ? 'failed, as it should' : result;
}
