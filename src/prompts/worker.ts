import type { Config } from '../config/config.js';
import { baseOf, checksOf, redOnBase } from '../loop/check-results.js';
import type { Assignment } from '../loop/effects.js';
import { brokenOnBase } from '../loop/gates/checks.js';
import type { Subject } from '../loop/gates/gate.js';
import { PUSH_GATE } from '../loop/gates/withheld.js';
import { uncommittedNotices } from '../loop/messages/uncommitted.js';
import type { AnswerFormat } from '../loop/roles/answer-format.js';
import { patternText } from '../loop/rules/push.js';
import type { State } from '../loop/state.js';
import { counted, listed } from '../text/figures.js';
import { clip } from '../text/shorten.js';
import { block, BUDGET, bullets, latestWithin, paragraphs, toneOf } from './blocks.js';
import { requestText, threadsText } from './request.js';
import { subjectStyleText } from './subject-style.js';
import { surroundingsText, type Surroundings } from './surroundings.js';

const ROLE = `You are the worker in Ralph, an unattended loop that turns a request into a pull request. Do the work by editing files in the current directory.

- For a bug, reproduce it first, best with a test that fails. Cover new behaviour with tests.
- Follow the project's conventions, and change only what the request needs.
- Before you finish, run the checks that bear on your change. Never weaken, skip or delete a test or a check to get it to pass.
- After your turn Ralph commits what you changed, runs all the checks on a clean copy and has the diff reviewed. Leave committing, pushing, branches and Ralph's files in .ralph/ to Ralph.
- If you cannot do the work properly without a decision, a credential or a missing fact, ask. A question is better than a faked result.
- If nothing needs changing, change nothing and say why.
- Your summary is published for the project's maintainers. Keep it short and true, and put no secret in it.`;

/** What a worker's prompt holds besides the state. */
export interface Turn {
  assignment: Assignment;
  format: AnswerFormat;
  surroundings: Surroundings;
  /** What the request links to. */
  background: string;
  minutes: number;
  /** How many iterations the request may use after this one. */
  iterationsLeft: number;
}

/** What changes least comes first, so that a provider can cache it from one iteration to the next. */
export function workerPrompt(turn: Turn, state: State, config: Config): string {
  const { format } = turn;
  const threads = threadsText(state.request);
  const subject = state.head && { state, config, head: state.head };
  return paragraphs(
    ROLE,
    format.instructions,
    format.instructions !== undefined && subjectStyleText('commit_message', config),
    surroundingsText(turn.surroundings, state, config),
    bullets('These checks must pass:', [...(subject ? checksOf(subject) : config.checks), ...config.final_checks]),
    bullets('Always:', config.guardrails ?? []),
    toneOf(config.worker_tone),
    block('request', requestText(state.request)),
    turn.background,
    threads,
    threads && format.threadInstructions,
    changes(state),
    turn.assignment.brief,
    subject && redBase(subject),
    earlierWork(state),
    latestNews(turn, state, config),
  );
}

/** The prompt for a worker that continues its conversation, and so needs only what is new. */
export function repairPrompt(turn: Turn, state: State, config: Config): string {
  return paragraphs(
    'You are the worker still. Repair your change, and answer in the same way as before. Processes that you started have ended, and a formatter or a merge may have changed files.',
    latestNews(turn, state, config),
  );
}

function latestNews({ minutes, iterationsLeft }: Turn, state: State, config: Config): string {
  return paragraphs(
    clip(bullets('Ralph reports:', situation(state, config)), BUDGET.feedback),
    messageRule(state),
    feedback(state),
    `This turn is cut off after ${counted(minutes, 'minute')}, with ${counted(iterationsLeft, 'iteration')} left after it.`,
  );
}

/** Only the first worker on a base is told that it is red. Later ones get the checks' own feedback. */
function redBase(subject: Subject): string {
  const base = baseOf(subject);
  const reports = redOnBase(subject).map(({ report }) => report);
  if (base?.iteration !== subject.state.iteration || reports.length === 0) return '';
  return paragraphs(
    'The base is red: these checks fail before any change is made.',
    block('base-failure', clip(reports.join('\n\n'), BUDGET.feedback)),
    'The request may be about this failure. If its cause is the environment, such as a missing service, variable or path, do not work around it: answer BLOCKED and ask for what is missing.',
  );
}

function changes({ request, iteration }: State): string {
  const changed = block('changes', clip(request?.changes.join('\n') ?? '', BUDGET.feedback));
  return iteration > 0 && changed ? `The request has changed since work on it began:\n${changed}` : '';
}

export function earlierWork({ history }: State): string {
  const summaries = history
    .slice(-100)
    .filter(({ summary }) => summary)
    .map(({ iteration, summary }) => `Iteration ${iteration}: ${summary}`);
  return block('earlier-work', latestWithin(summaries, BUDGET.summaries, 'summaries').join('\n'));
}

function situation(state: State, config: Config): string[] {
  const { conflict, head } = state;
  const merge =
    conflict && `A merge left conflict markers in ${listed(conflict.files, 50)}. Resolve them before all else.`;
  return [
    ...(merge ? [merge] : []),
    ...state.notices,
    ...obstacles(state, head ? brokenOnBase({ state, config, head }) : []),
  ];
}

/** Problems that the diff does not show: a red base, withheld changes and uncommitted files. For the reviewer too. */
export function obstacles({ withheld, uncommitted }: State, brokenChecks: string[]): string[] {
  return [
    ...brokenChecks.map((command) => `The check "${command}" fails on the base branch too, without this change.`),
    ...withheld.map(
      ({ path }) => `The change to ${path} cannot be pushed. It is kept as a patch for a person to apply.`,
    ),
    ...uncommittedNotices(uncommitted).map(
      (notice) => `${notice}. The checks and the pull request have only what is committed.`,
    ),
  ];
}

function messageRule({ messageRule, feedback, run }: State): string {
  const patterns = run.rules?.onBranch.filter(({ type }) => type === 'commit_message_pattern').map(patternText) ?? [];
  if (!messageRule) return bullets("By the repository's rules, your `commit_message`:", patterns);
  if (feedback?.gate === PUSH_GATE) return '';
  return `Your \`commit_message\` must meet the rule for which GitHub refused an earlier one:\n${block('refusal', messageRule.reason)}`;
}

function feedback({ feedback }: State): string {
  if (!feedback) return '';
  return `The last attempt was refused by the ${feedback.gate} gate:\n${block('feedback', clip(feedback.text, BUDGET.feedback))}`;
}
