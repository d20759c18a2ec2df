/** The workflows that people copy, and the repository's own, as GitHub's parser and evaluator see them. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { triggerOf } from '../src/action/intake/trigger.js';
import { WORKFLOW } from '../src/cli/commands/init/workflow.js';
import { startGitHub } from './stand-ins/github/index.js';
import { errorsIn, evaluate } from './support/workflow-parser.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

const ACTION = parse(read('action.yml'));
const README = /```yaml\n(name: Ralph\n[^]*?)```/.exec(read('README.md'))[1];
const FULL = read('docs/examples/full-workflow.yml');
const OWN_FOLDER = '.github/workflows';
const OWN = existsSync(join(ROOT, OWN_FOLDER)) ? readdirSync(join(ROOT, OWN_FOLDER)) : [];

let github;
let events;

beforeAll(async () => {
  github = await startGitHub();
  events = everyKindOfEvent();
});
afterAll(() => github.close());

const contextsOf = ({ name, payload }) => ({
  github: { event_name: name, event: payload },
  inputs: payload.inputs ?? {},
});
const interpolate = (text, contexts) => text.replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, contexts));

/** Whether the event gets past `on:` and the job's `if:`. The job is the first, unless one is named. */
function startsJob(workflow, event, job) {
  const { on, jobs } = parse(workflow);
  if (!(event.name in on)) return false;
  const { types, branches } = on[event.name];
  if (types && !types.includes(event.payload.action)) return false;
  const branch = event.payload.workflow_run?.head_branch ?? event.payload.ref?.replace('refs/heads/', '');
  if (branches && !picomatch.isMatch(branch, branches)) return false;
  return evaluate(`!!(${(jobs[job] ?? Object.values(jobs)[0]).if})`, contextsOf(event)) === 'true';
}

function everyKindOfEvent() {
  const [issue, closed] = [github.openIssue(), github.openIssue({ labels: ['ralph'] })];
  const other = github.openIssue();
  const branch = 'ralph/issue-1';
  const pull = github.openPullRequest({ branch });
  const theirs = github.openPullRequest();
  closed.closed();
  return {
    onIssues: {
      'the label': issue.labelled(),
      'the label in capitals': github.openIssue().labelled({ label: 'RALPH' }),
      'an edit': issue.edited('Use dashes'),
      'a comment': issue.commented('Use dashes'),
      'a command on an unlabelled issue': other.commented('/ralph reset'),
    },
    dispatches: {
      'a dispatch': github.dispatched({ issue_number: 1 }),
      'a continuation': github.dispatched({ issue_number: 1, continuation: 1 }),
    },
    further: {
      'a reopening': issue.reopened(),
      'the review command': pull.commented('/ralph-review\r\nUse dashes'),
      'a command on the pull request': pull.commented('/ralph stop'),
      'a request for changes': pull.reviewed({ threads: [{ path: 'contribution.txt', body: 'Why?' }] }),
      'a question in a thread': pull.commentedInThread(pull.threads[0], '/ralph ask Why?'),
      'a command on a closed issue': closed.commented('/ralph Go on'),
      'the command in a review': theirs.reviewed({ state: 'commented', body: '/ralph-review' }),
      'the label on a pull request': theirs.labelled(),
      'the command on a labelled pull request': theirs.commented('/ralph-review'),
      'red CI': github.ciFinished({ branch }),
      'CI that timed out': github.ciFinished({ branch, conclusion: 'timed_out' }),
    },
    unrelated: {
      'another label': issue.labelled({ label: 'bug' }),
      "Ralph's own comment": issue.commented('<!-- ralph-comment-status -->\nSee /ralph stop'),
      'an edit of another issue': other.edited('Use dashes'),
      'a comment on another issue': other.commented('Use dashes'),
      'a comment on a closed issue': closed.commented('Thanks'),
      'a remark on a pull request': pull.commented('Looks good'),
      'a remark on a labelled pull request': theirs.commented('Looks good'),
      'another label on a pull request': pull.labelled({ label: 'bug' }),
      'a remark in a thread': pull.commentedInThread(pull.threads[0], 'I see'),
      'a push to the base': github.pushed({ files: { a: '' } }),
      'the schedule': github.scheduled(),
      'an approval': pull.reviewed({ state: 'approved' }),
      "a request for changes to someone else's work": theirs.reviewed(),
      'green CI': github.ciFinished({ branch, conclusion: 'success' }),
      'red CI on the base': github.ciFinished(),
    },
  };
}

const namesOf = (group, isListed) => Object.keys(group).filter((name) => isListed(group[name]));

test('the parser finds a mistake', async () => {
  expect(await errorsIn(FULL.replace('runs-on', 'run-on'))).not.toEqual([]);
  expect(await errorsIn(FULL.replace('github.event_name', 'gitub.event_name'))).not.toEqual([]);
});

test('the events that these tests expect a job for are ones that Ralph acts on', () => {
  const words = { label: 'ralph', reviewCommand: '/ralph-review', branchPrefix: 'ralph/' };
  const isSkipped = ({ name, payload }) => typeof triggerOf(name, payload, words) === 'string';
  expect(namesOf({ ...events.onIssues, ...events.dispatches, ...events.further }, isSkipped)).toEqual([]);
});

describe.each([
  ['README.md', README],
  ['what ralph init writes', WORKFLOW],
  ['the full workflow', FULL],
  ...OWN.map((name) => [`${OWN_FOLDER}/${name}`, read(`${OWN_FOLDER}/${name}`)]),
])('%s', (_, workflow) => {
  test('is valid', async () => expect(await errorsIn(workflow)).toEqual([]));

  test('gives Ralph only inputs that it declares', () => {
    const steps = Object.values(parse(workflow).jobs).flatMap((job) => job.steps ?? []);
    const given = steps
      .filter(({ uses }) => /^(\.\/$|[\w-]+\/ralph@)/.test(uses))
      .flatMap((step) => Object.keys(step.with));
    expect(Object.keys(ACTION.inputs)).toEqual(expect.arrayContaining(given));
  });
});

describe.each([
  ['README.md', README],
  ['what ralph init writes', WORKFLOW],
  ['the full workflow', FULL],
])('%s', (_, workflow) => {
  test('starts a job for everything that asks for work on an issue', () => {
    expect(namesOf(events.onIssues, (event) => !startsJob(workflow, event))).toEqual([]);
  });

  test('starts none for unrelated events', () => {
    expect(namesOf(events.unrelated, (event) => startsJob(workflow, event))).toEqual([]);
  });
});

describe.each([
  ['what ralph init writes', WORKFLOW],
  ['the full workflow', FULL],
])('%s', (_, workflow) => {
  test('starts a job for a dispatch', () => {
    expect(namesOf(events.dispatches, (event) => !startsJob(workflow, event))).toEqual([]);
  });

  test('declares the inputs that a continuation sends, with no defaults', () => {
    const { inputs } = parse(workflow).on.workflow_dispatch;
    expect(Object.keys(inputs)).toEqual(github.settings.dispatchInputs);
    expect(Object.values(inputs).filter((input) => 'default' in input)).toEqual([]);
  });
});

test("ralph init writes the README's job, with the same permissions and steps", () => {
  const { permissions, steps } = parse(README).jobs.ralph;
  expect(parse(WORKFLOW).jobs.ralph).toMatchObject({ permissions, steps });
});

test("the full workflow's upkeep runs on the schedule and on a push to the base, and on nothing else", () => {
  const all = { ...events.onIssues, ...events.dispatches, ...events.further, ...events.unrelated };
  all["a push to Ralph's branch"] = github.pushed({ branch: 'ralph/issue-1', files: { b: '' } });
  expect(namesOf(all, (event) => startsJob(FULL, event, 'upkeep'))).toEqual(['a push to the base', 'the schedule']);
});

describe('one job works on an issue at a time', () => {
  test.each([
    ['README.md', README],
    ['what ralph init writes', WORKFLOW],
  ])("in %s, where a pull request's events would be in another group and so start no job", (_, workflow) => {
    const { concurrency } = parse(workflow).jobs.ralph;
    const asking = [events.onIssues['the label'], events.onIssues['a comment'], events.dispatches['a dispatch']];
    const groups = asking
      .filter((event) => startsJob(workflow, event))
      .map((event) => interpolate(concurrency, contextsOf(event)));
    const isOnPull = ({ payload }) => payload.pull_request ?? payload.issue?.pull_request;

    expect(new Set(groups)).toEqual(new Set(['ralph-1']));
    expect(namesOf(events.further, (event) => isOnPull(event) && startsJob(workflow, event))).toEqual([]);
  });

  test('in the full workflow, which routes pull requests and CI too', () => {
    const { ralph } = parse(FULL).jobs;
    const routedTo = (issue_number) => ({ needs: { route: { outputs: { issue_number } } } });

    expect(namesOf(events.further, (event) => !startsJob(FULL, event))).toEqual([]);
    expect(['', '7'].map((issue) => evaluate(ralph.if, routedTo(issue)))).toEqual(['false', 'true']);
    expect(interpolate(ralph.concurrency.group, routedTo('7'))).toBe('ralph-7');
    expect(ralph.concurrency.queue).toBe('max');
  });
});
