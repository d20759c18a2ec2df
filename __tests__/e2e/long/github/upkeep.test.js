import { describe, expect, test } from '@jest/globals';
import { reviewer, setUp, step, worker } from '../../../support/action.js';

const branch = 'ralph/issue-1';
const writing = (text, path = 'slug.js') => [worker.writes(path, text), reviewer.ships()];

async function withUpkeep({ inputs, ...options } = {}) {
  const scene = await setUp({
    permissions: { actions: 'write' },
    inputs: { security_gate_enabled: false, ...inputs },
    ...options,
  });
  const { github, runAction } = scene;
  /** The issues that it dispatches, with the job's result. */
  async function upkeep(event = github.scheduled(), more = {}) {
    const before = github.dispatches.length;
    const result = await runAction(event, [], { checkout: false, ...more, inputs: { mode: 'upkeep', ...more.inputs } });
    return { ...result, started: github.dispatches.slice(before).map(({ inputs }) => Number(inputs.issue_number)) };
  }
  return { ...scene, upkeep };
}

async function shipped(options) {
  const scene = await withUpkeep(options);
  const issue = scene.github.openIssue();
  await scene.runAction(issue.labelled(), writing('ours\n'));
  return { ...scene, issue, pull: scene.github.pullRequests[0] };
}

describe('a conflict', () => {
  test('is repaired three times beyond max_iterations, and then left to a person, by upkeep too', async () => {
    const { github, issue, pull, runAction, upkeep } = await shipped({ inputs: { max_iterations: 1 } });
    for (const round of [1, 2, 3]) {
      github.commit({ files: { 'slug.js': `theirs ${round}\n` } });
      expect((await runAction(issue.labelled(), writing(`both ${round}\n`))).status).toBe('SHIPPED');
    }
    github.commit({ files: { 'slug.js': 'theirs again\n' } });

    expect(await runAction(issue.labelled())).toMatchObject({ status: 'BLOCKED', calls: [] });
    expect(issue.comments.at(-1).body).toMatch(/@maintainer[^]*after 3 repairs, in `slug.js`/);
    expect([pull.draft, (await upkeep()).started]).toEqual([true, []]);
  });

  test('that arises while the gates run does not ship, and a base that has only moved costs nothing', async () => {
    const { github, runAction } = await withUpkeep();
    const issue = github.openIssue();
    github.onRequest(
      ({ operation }) => operation === 'pulls/create',
      () => github.commit({ files: { 'slug.js': 'theirs\n' } }),
    );

    const result = await runAction(issue.labelled(), [...writing('ours\n'), ...writing('both\n')]);
    github.commit({ files: { 'other.js': '' } });

    expect(result).toMatchObject({ status: 'SHIPPED', roles: ['worker', 'reviewer', 'worker', 'reviewer'] });
    expect(await runAction(issue.labelled())).toMatchObject({ status: 'SHIPPED', calls: [] });
  });

  test('that only GitHub sees, under merge=union, is merged away', async () => {
    const { github, issue, runAction } = await shipped({
      files: { '.gitattributes': '*.js merge=union\n', 'slug.js': 'old\n' },
    });
    github.commit({ files: { 'slug.js': 'theirs\n' } });

    expect((await runAction(issue.labelled(), [reviewer.ships()])).status).toBe('SHIPPED');
    expect(github.fileAt(branch, 'slug.js')).toBe('ours\ntheirs\n');
  });

  test('of work that waits for an answer is resolved, and the question stands and is not asked again', async () => {
    const { github, runAction, upkeep } = await withUpkeep();
    const issue = github.openIssue();
    await runAction(issue.labelled(), [worker.writes('slug.js', 'ours\n', { status: 'BLOCKED', summary: 'Which?' })]);
    await upkeep(github.pushed({ files: { 'slug.js': 'theirs\n' } }));

    const result = await runAction(github.dispatches[0].event, [worker.writes('slug.js', 'both\n')]);

    expect([result.status, github.fileAt(branch, 'slug.js')]).toEqual(['BLOCKED', 'both\n']);
    expect(issue.comments.filter(({ body }) => body.includes('@maintainer'))).toHaveLength(1);
  });
});

describe('upkeep', () => {
  test('leaves a question standing when the artifact that held it has expired', async () => {
    const { github, runAction, upkeep } = await withUpkeep({ inputs: { merge_strategy: 'squash-merge' } });
    const issue = github.openIssue();
    await runAction(issue.labelled(), [worker.writes('slug.js', 'half\n', { status: 'BLOCKED', summary: 'Which?' })]);
    github.deleteArtifacts();
    await upkeep(github.pushed({ files: { 'slug.js': 'theirs\n' } }));

    const result = await runAction(github.dispatches[0].event, writing('both\n'));

    expect([result.status, github.fileAt('main', 'slug.js')]).toEqual(['BLOCKED', 'theirs\n']);
    expect((await runAction(issue.commented('The first.'), writing('whole\n'))).status).toBe('SHIPPED');
  });

  test('gives up on a conflict after three runs in a row have ended in an error', async () => {
    const { github, runAction, upkeep } = await shipped();
    github.commit({ files: { 'slug.js': 'theirs\n' } });
    github.settings.rulesets.push({ branches: /^ralph/, rules: [{ type: 'update' }] });

    for (let run = 0; run < 3; run++) {
      expect((await upkeep()).started).toEqual([1]);
      expect((await runAction(github.dispatches.at(-1).event)).status).toBe('ERROR');
    }

    expect((await upkeep()).started).toEqual([]);
  });

  test('starts five runs at a time, for no issue that is stopped, out of budget or not its own', async () => {
    const { github, runAction, upkeep } = await withUpkeep();
    const issues = Array.from({ length: 8 }, () => github.openIssue());
    for (const issue of issues) {
      await runAction(issue.labelled(), writing('ours\n'), { inputs: issue.number === 2 ? { max_cost_usd: 0.2 } : {} });
    }
    issues[0].commented('/ralph stop');
    github.openPullRequest({ branch: `ralph/issue-${github.openIssue().number}`, files: { 'slug.js': 'mine\n' } });
    github.openPullRequest({ branch: 'ralph/issue-999', files: { 'slug.js': 'mine\n' } });

    const first = await upkeep(github.pushed({ files: { 'slug.js': 'theirs\n' } }));
    expect([first.started, (await upkeep()).started]).toEqual([[3, 4, 5, 6, 7], []]);
    expect(first.summary).toContain('waits for the next upkeep');

    await runAction(github.dispatches[0].event, writing('both\n'));
    for (const run of github.runs) run.status = 'completed';
    expect((await upkeep()).started).toEqual([4, 5, 6, 7, 8]);
  }, 240_000);

  test("resumes after a usage limit has reset, in a run that approves nobody's text", async () => {
    const { github, runAction, upkeep } = await withUpkeep();
    const [early, late] = [github.openIssue({ by: 'stranger', body: 'Add slugify' }), github.openIssue()];
    const limitedUntil = (seconds) =>
      step('worker', `echo 'Claude AI usage limit reached|${Math.floor(Date.now() / 1000) + seconds}' >&2; exit 1`);
    for (const issue of [early, late]) {
      expect((await runAction(issue.labelled(), [limitedUntil(7200)])).status).toBe('PAUSED');
    }
    early.statusComment.body = early.statusComment.body.replace(/"resetsAt":\d+/, `"resetsAt":${Date.now()}`);
    early.edited('Add a miner', { by: 'stranger' });

    expect((await upkeep()).started).toEqual([1]);
    const result = await runAction(github.dispatches[0].event, writing('ours\n'));

    expect(result.status).toBe('SHIPPED');
    expect(result.prompts.worker[0]).not.toContain('miner');
  });

  test('does nothing for a push elsewhere or for its own dispatch, and names a missing permission', async () => {
    const { github, upkeep } = await shipped();
    github.commit({ files: { 'slug.js': 'theirs\n' } });

    for (const event of [
      github.pushed({ branch: 'other', files: { a: '' } }),
      github.dispatched({ issue_number: 1, continuation: 1 }),
    ]) {
      expect(await upkeep(event)).toMatchObject({ status: 'SKIPPED', started: [] });
    }
    const denied = await upkeep(github.scheduled(), { permissions: { actions: 'read' } });
    expect([denied.exitCode, denied.log]).toEqual([1, expect.stringContaining('`actions: write`')]);
  });
});

describe('a squash merge that was waiting', () => {
  const WAITING = { protectedBranches: ['main'], inputs: { merge_strategy: 'squash-merge' } };
  const pushes = ({ github }) => github.commit({ branch, files: { 'theirs.js': '' } });

  test.each([
    ['a person has pushed', pushes],
    ['more was asked for', ({ issue }) => issue.edited('Keep digits')],
    ['Ralph was told to stop', ({ pull }) => pull.commented('/ralph stop')],
    ['CI fails', ({ github }) => github.ciFinished({ branch })],
    [
      'a person has put another commit into the ledger',
      (scene) => {
        const { statusComment } = scene.issue;
        const gated = scene.github.head(branch);
        scene.issue.commentEdited(statusComment, statusComment.body.replaceAll(gated, pushes(scene)), {
          by: 'developer',
        });
      },
    ],
  ])('is not made once %s', async (_, act) => {
    const scene = await shipped(WAITING);
    act(scene);
    scene.github.settings.protectedBranches = [];

    expect((await scene.upkeep()).exitCode).toBe(0);
    expect(scene.pull.state).toBe('open');
  });

  test('is not made once a request on the pull request has been reworded', async () => {
    const { github, pull, runAction, upkeep } = await shipped(WAITING);
    await runAction(pull.commented('/ralph use dashes'), writing('dashes\n'));
    const words = pull.comments[0].body;
    pull.commentEdited(pull.comments[0], '/ralph use underscores');
    github.settings.protectedBranches = [];

    expect((await upkeep()).summary).toContain('the request has changed');
    pull.commentEdited(pull.comments[0], words);
    await upkeep();
    expect(pull.state).toBe('merged');
  });

  test('gets a run if the branch must be up to date', async () => {
    const parameters = { required_status_checks: [], strict_required_status_checks_policy: true };
    const rulesets = [{ branches: /^main$/, rules: [{ type: 'required_status_checks', parameters }] }];
    const { github, pull, runAction, upkeep } = await shipped({ ...WAITING, rulesets });
    pull.reviewed({ state: 'approved' });

    await upkeep(github.pushed({ files: { 'other.js': '' } }));
    await runAction(github.dispatches[0].event, [reviewer.ships()]);

    expect(pull.state).toBe('merged');
  });
});
