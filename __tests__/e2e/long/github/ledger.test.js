/** The ledger in the status comment: people's edits, a locked issue, and two jobs on one issue. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { reviewer, setUp, worker, writing } from '../../../support/action.js';
import { fastClock } from '../../../support/fast-clock.js';
import { quote } from '../../../support/script.js';
import { fileAppears } from '../../../support/waiting.js';

const BLIND = { permissions: { actions: 'none' } };
const ships = (file = 'a.js') => [worker.writes(file), reviewer.ships()];

/** A job whose worker has begun, and goes on when `resume` is called. */
async function pausedInWorker({ github, startAction }, event, options, file = 'a.js') {
  const folder = github.scratch.folder('signals');
  const [begun, resumed] = [join(folder, 'begun'), join(folder, 'resumed')];
  const wait = `touch ${quote(begun)}; until [ -e ${quote(resumed)} ]; do sleep 0.05; done`;
  const job = await startAction(event, [worker.runs(`${wait}; ${writing(file)}`), reviewer.ships()], options);
  await fileAppears(begun, job.done);
  return Object.assign(Object.create(job), {
    resume() {
      writeFileSync(resumed, '');
      return job.done;
    },
  });
}

/** Holds back requests until two have come, so that neither job has seen the other's. */
function meetAt(github, operation) {
  const arrived = [];
  const meet = () =>
    new Promise((resolve) => {
      if (arrived.push(resolve) === 2) arrived.forEach((release) => release());
    });
  return github.onRequest(operation, meet, { times: 2 });
}

test('the cap holds after a line is typed above the marker, and after the ledger is deleted', async () => {
  const { github, runAction } = await setUp({ inputs: { max_cost_usd: 1, persist_context: false } });
  const issue = github.openIssue();
  await runAction(issue.labelled(), [worker.writes('a.js', 'a', { cost_usd: 1.25 })]);

  for (const edit of [(body) => `Why so dear?\r\n${body}`, (body) => body.replace(/<!-- ralph-ledger.*\n/, '')]) {
    issue.commentEdited(issue.statusComment, edit(issue.statusComment.body), { by: 'maintainer' });
    const again = await runAction(issue.labelled());

    expect(again).toMatchObject({ status: 'BUDGET', calls: [], outputs: { cost_usd: '1.25', iterations: '1' } });
    expect(issue.comments.map(({ body }) => /status|answer/.exec(body)[0])).toEqual(['status', 'answer']);
  }
});

test('no call is paid for on a locked issue, also when it is locked during the run', async () => {
  const scene = await setUp();
  const { github, runAction } = scene;
  const issue = github.openIssue();
  issue.locked();

  const locked = await runAction(issue.labelled(), ships());
  expect(locked).toMatchObject({ status: 'ERROR', exitCode: 1, calls: [], outputs: { cost_usd: '0' } });
  expect(locked.summary).toMatch(/issue is locked[^]*Unlock the issue/);

  issue.unlocked();
  const job = await pausedInWorker(scene, issue.labelled());
  issue.locked();
  expect(await job.resume()).toMatchObject({ status: 'ERROR', roles: ['worker'], outputs: { cost_usd: '0.1' } });
  expect(github.filesAt('ralph/issue-1')).toContain('a.js');

  issue.unlocked();
  const unlocked = await runAction(issue.labelled(), [reviewer.ships()]);
  expect(unlocked.outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '0.3' });
});

describe('a second job on the issue', () => {
  test('gives way while the first is in progress, and writes nothing', async () => {
    const scene = await setUp();
    const { github, runAction } = scene;
    const issue = github.openIssue();
    const first = await pausedInWorker(scene, issue.labelled());
    const { body } = issue.statusComment;

    const second = await runAction(issue.labelled(), ships('b.js'));

    expect(second).toMatchObject({ status: 'SKIPPED', exitCode: 0, calls: [] });
    expect(second.summary).toContain(`/actions/runs/${first.runId}`);
    expect(issue.comments).toMatchObject([{ body }]);
    expect((await first.resume()).outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '0.3' });
    expect(github.artifacts.map(({ runId }) => runId)).toEqual([first.runId]);
  });

  test('is not held up by a killed job, be it a re-run, a new run, or one without actions: read', async () => {
    const scene = await setUp({ inputs: { persist_context: false } });
    const issue = scene.github.openIssue();
    const event = issue.labelled();
    async function killed(options) {
      const job = await pausedInWorker(scene, event, options);
      job.die();
      return job.done;
    }

    await killed({ rerunOf: await killed() });
    await killed();
    const last = await scene.runAction(event, ships(), BLIND);

    expect(last.outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '1.8' });
  });

  test('that starts at the same moment leaves one comment and one worker, with or without an earlier run', async () => {
    const { github, runAction } = await setUp();
    const issue = github.openIssue({ labels: ['ralph'] });

    for (const [round, firstWrite] of ['issues/create-comment', 'issues/update-comment'].entries()) {
      const event = issue.edited(`Request ${round}`);
      const meeting = meetAt(github, firstWrite);
      const results = await Promise.all([1, 2].map((job) => runAction(event, ships(`${round}-${job}.js`))));
      const [loser, winner] = results.toSorted((a, b) => a.calls.length - b.calls.length);

      expect(meeting.hits).toBe(2);
      expect([loser.status, loser.calls, winner.status]).toEqual(['SKIPPED', [], 'SHIPPED']);
      expect(issue.comments).toMatchObject([{ body: expect.stringContaining(`/runs/${winner.runId})`) }]);
      expect(github.artifacts.map(({ runId }) => runId)).not.toContain(loser.runId);
    }
  });

  test('without actions: read gives way once the ledger moves, and what it paid is counted', async () => {
    const scene = await setUp();
    const { github } = scene;
    const issue = github.openIssue();
    const first = await pausedInWorker(scene, issue.labelled(), BLIND);
    const second = await pausedInWorker(scene, issue.labelled(), BLIND);

    // Three calls of its own, and the estimate for the second job's.
    expect((await first.resume()).outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '0.8' });
    const { body } = issue.statusComment;

    expect(await second.resume()).toMatchObject({ status: 'SKIPPED', roles: ['worker'] });
    expect(issue.comments).toMatchObject([{ body }]);
    expect(github.artifacts.at(-1).runId).toBe(first.runId);
  });

  test('without actions: read is stopped in the middle of its call, as both jobs watch the issue', async () => {
    const scene = await setUp({ inputs: { persist_context: false } });
    const issue = scene.github.openIssue();
    const options = { ...BLIND, env: fastClock(5) };
    const first = await pausedInWorker(scene, issue.labelled(), options);

    const second = await scene.runAction(issue.labelled(), [worker.hangsAfter('')], options);

    expect([second.status, (await first.resume()).status]).toEqual(['SKIPPED', 'SHIPPED']);
  });

  test('without actions: read keeps the issue if it has finished before the first job looks again', async () => {
    const scene = await setUp();
    const { github, runAction } = scene;
    const issue = github.openIssue();
    const first = await pausedInWorker(scene, issue.labelled(), BLIND);
    const second = await runAction(issue.labelled(), ships(), BLIND);
    const { body } = issue.statusComment;

    expect(await first.resume()).toMatchObject({ status: 'SKIPPED', roles: ['worker'] });
    expect(issue.comments).toMatchObject([{ body: expect.stringContaining('Ralph: SHIPPED') }]);
    expect([issue.statusComment.body, github.artifacts.at(-1).runId]).toEqual([body, second.runId]);
  });

  test('waits for a first one that is only saving its context', async () => {
    const { github, runAction } = await setUp();
    const issue = github.openIssue();
    let second;
    const isLastUpload = ({ operation }) => operation === 'CreateArtifact' && /SHIPPED/.test(issue.statusComment?.body);
    github.onRequest(isLastUpload, async () => {
      second = runAction(issue.commented('Strip accents too'), ships('b.js'));
      await github.waitForRequest('actions/get-workflow-run', { after: true });
    });

    await runAction(issue.labelled(), ships());

    expect((await second).outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '2', cost_usd: '0.6' });
  });

  test('goes on if it is the continuation, though the first run has not yet ended', async () => {
    const { github, runAction } = await setUp({ permissions: { actions: 'write' } });
    const issue = github.openIssue();
    let next;
    const runNext = async () => (next = await runAction(github.dispatches[0].event, ships()));
    github.onRequest('actions/create-workflow-dispatch', runNext, { after: true });

    const first = await runAction(issue.labelled(), [worker.hangsAfter('')], { inputs: { max_runtime_minutes: 0.05 } });

    expect([first.status, next.status]).toEqual(['PAUSED', 'SHIPPED']);
    expect(issue.statusComment.body).toContain('Ralph: SHIPPED');
  });
});
