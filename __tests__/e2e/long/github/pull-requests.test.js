import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { GIT_ENV } from '../../../stand-ins/github/model/repository.js';
import { nodeId } from '../../../stand-ins/github/rest/shapes.js';
import { reviewer, setUp, worker, writing } from '../../../support/action.js';

const branch = 'ralph/issue-1';
const shipping = (path = 'slug.js') => [worker.writes(path), reviewer.ships()];
const repliesIn = (thread) => thread.comments.slice(1).map(({ body }) => body);

test("a pull request is followed through a review, a person's commit and red CI to a squash merge", async () => {
  const { github, runAction } = await setUp({
    files: { '.github/pull_request_template.md': '## Summary\n\n## Testing\n\n- [ ] Docs\n\nFixes #\n' },
    protectedBranches: ['main'],
    inputs: { merge_strategy: 'squash-merge', checks: 'test -f slug.js' },
  });
  const issue = github.openIssue({ title: 'Add slugify' });

  const shipped = await runAction(issue.labelled(), [worker.writes('slug.js', 'one\ntwo\nthree\n'), reviewer.ships()]);
  const [pull] = github.pullRequests;
  expect(shipped.outputs).toMatchObject({ final_status: 'SHIPPED', pr_url: pull.url });
  expect(pull).toMatchObject({ title: 'feat: add slugify', state: 'open', draft: false });
  expect(pull.body).toMatch(/^## Summary[^]*Wrote slug\.js[^]*## Testing[^]*test -f slug\.js` \| passed[^]*Closes #1/);
  expect(issue.statusComment.body).toMatch(/stays open.*approving review[^]*CI has not started/);

  pull.retitled('feat: slugs for titles');
  pull.edited(`${pull.body.replace('[ ] Docs', '[x] Docs')}\n\nDeploy on Monday.`);
  const review = pull.reviewed({
    threads: [
      { path: 'slug.js', line: 1, body: 'Already settled.', resolved: true },
      { path: 'slug.js', line: 2, body: 'Strip accents.' },
      { path: 'slug.js', line: 3, body: 'Use a library.' },
    ],
  });
  const [settled, accents, library] = pull.threads;
  const threads = [
    { id: nodeId(accents), fixed: true, reply: 'They are stripped now.' },
    { id: nodeId(library), fixed: false, reply: 'Three lines need none.' },
  ];
  const fixed = await runAction(review, [worker.writes('accents.js', '', { threads }), reviewer.ships()]);
  expect(fixed.prompts.worker[0]).toMatch(/slug\.js:2\n[^]*\+two[^]*Strip accents\.[^]*slug\.js:3[^]*Use a library\./);
  expect(fixed.prompts.worker[0]).not.toContain('Already settled.');
  expect(repliesIn(accents)).toEqual([expect.stringContaining(`Fixed in ${github.head(branch).slice(0, 7)}`)]);
  expect([accents.resolved, library.resolved]).toEqual([true, false]);

  github.commit({ branch, files: { 'theirs.js': '' }, by: 'developer' });
  const red = github.ciFinished({ branch, log: 'theirs.js is empty' });
  pull.reviewed({ state: 'approved' });
  const repair = [worker.writes('theirs.js'), reviewer.ships(), reviewer.ships()];
  const repaired = await runAction(red, repair);

  expect(repaired.prompts.worker).toEqual([expect.stringContaining('theirs.js is empty')]);
  expect(repaired.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '3', pr_url: github.head('main') });
  expect(github.log('main').map(({ subject }) => subject)).toEqual(['feat: slugs for titles (#2)', 'Initial commit']);
  expect(github.filesAt('main')).toEqual(expect.arrayContaining(['slug.js', 'accents.js', 'theirs.js']));
  expect(pull.body).toMatch(/\[x\] Docs[^]*Deploy on Monday\./);
  expect([settled, library].map(repliesIn)).toEqual([[], [expect.stringContaining('Three lines need none.')]]);
  expect(issue.state).toBe('closed');

  expect(await runAction(red)).toMatchObject({ status: 'SKIPPED', calls: [] });
  expect(github.pullRequests).toHaveLength(1);
});

test('/ralph-review passes on its guidance, and the same event again costs nothing', async () => {
  const { github, runAction } = await setUp();
  await runAction(github.openIssue().labelled(), shipping());
  const [pull] = github.pullRequests;
  const command = pull.commented('/ralph-review\r\nUse dashes.');

  const result = await runAction(command, shipping('dashes.js'));

  expect(result.prompts.worker[0]).toContain('Use dashes.');
  expect(pull.comments[0].reactions).toHaveLength(1);
  expect(await runAction(command)).toMatchObject({ status: 'SHIPPED', calls: [] });
});

test('red CI is repaired three times, and not for the base, an old commit or a draft', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 1, security_gate_enabled: false } });
  const issue = github.openIssue();
  await runAction(issue.labelled(), shipping());

  github.ciFinished({ name: 'Flaky' });
  const inherited = github.ciFinished({ name: 'Flaky', branch });
  expect(await runAction(inherited)).toMatchObject({ status: 'SHIPPED', calls: [] });
  expect(issue.statusComment.body).toContain('only where it fails on the base too');

  for (const repair of ['a.js', 'b.js', 'c.js']) {
    expect((await runAction(github.ciFinished({ branch }), shipping(repair))).status).toBe('SHIPPED');
  }
  expect((await runAction(inherited)).status).toBe('SKIPPED');

  const last = github.ciFinished({ branch });
  expect(await runAction(last)).toMatchObject({ status: 'BLOCKED', calls: [] });
  expect(issue.statusComment.body).toContain('CI still fails after 3 repairs');
  expect(github.pullRequests[0].draft).toBe(true);
  expect((await runAction(last)).status).toBe('SKIPPED');
});

test('a workflow change is posted as a patch that applies, and the rest ships once a person has pushed it', async () => {
  const path = '.github/workflows/ci.yml';
  const changed = 'name: CI\n# ```\non: [push, pull_request]\n';
  const { github, runAction } = await setUp({ files: { [path]: 'name: CI\non: push\n' } });
  const issue = github.openIssue();

  const steps = [worker.runs(`${writing(path, changed)}\n${writing('slug.js')}`), reviewer.ships()];
  const blocked = await runAction(issue.labelled(), steps);

  expect(blocked.status).toBe('BLOCKED');
  expect(github.filesAt(branch)).toContain('slug.js');
  expect(github.pullRequests[0].draft).toBe(true);
  const [, , patch] = /^(`{3,})diff\n([^]*?)^\1$/m.exec(issue.comments.at(-2).body);
  execFileSync('git', ['apply'], { cwd: blocked.checkout, input: patch, env: GIT_ENV });
  expect(readFileSync(join(blocked.checkout, path), 'utf8')).toBe(changed);

  github.commit({ branch, files: { 'unrelated.js': '' } });
  const thanked = await runAction(issue.commented('I will apply it tomorrow.'), [
    worker.changesNothing(),
    reviewer.ships(),
  ]);
  expect(thanked.status).toBe('BLOCKED');
  expect(thanked.prompts.worker[0]).toContain(`${path} cannot be pushed`);

  github.commit({ branch, files: { [path]: changed } });
  const result = await runAction(issue.labelled(), [reviewer.ships()]);
  expect(result).toMatchObject({ status: 'SHIPPED', roles: ['reviewer', 'security'] });
});

test('if Actions may not open pull requests, the work is pushed and a pull request opened by hand is used', async () => {
  const { github, runAction } = await setUp({ actionsMayOpenPullRequests: false });
  const issue = github.openIssue();

  const blocked = await runAction(issue.labelled(), shipping());
  expect(blocked).toMatchObject({ status: 'BLOCKED', exitCode: 0 });
  expect(issue.statusComment.body).toMatch(/Allow GitHub Actions to create.*compare\/main\.\.\.ralph\/issue-1/);

  const pull = github.openPullRequest({ branch, title: 'By hand', body: 'My words' });
  expect(await runAction(issue.labelled())).toMatchObject({ status: 'SHIPPED', calls: [] });
  expect(pull).toMatchObject({ title: 'By hand', body: expect.stringMatching(/^My words[^]*Closes #1/) });
});

test("red CI on a person's commit is repaired even if the base has moved", async () => {
  const { github, runAction } = await setUp();
  await runAction(github.openIssue().labelled(), shipping());
  github.commit({ branch, files: { 'broken.js': '' } });
  github.commit({ files: { 'later.js': '' } });

  const result = await runAction(github.ciFinished({ branch, log: 'broken.js is empty' }), [
    worker.runs('test -e later.js && echo mended > broken.js'),
    reviewer.ships(),
  ]);

  expect(result).toMatchObject({ status: 'SHIPPED', roles: ['worker', 'reviewer', 'security'] });
  expect(result.prompts.worker[0]).toContain('broken.js is empty');
  expect(github.fileAt(branch, 'broken.js')).toBe('mended\n');
});

test('work that flaky CI has stalled ships once CI passes', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  await runAction(issue.labelled(), shipping());
  const stalled = await runAction(github.ciFinished({ branch }), [worker.changesNothing(), worker.changesNothing()]);
  expect(stalled.status).toBe('STALLED');

  github.ciFinished({ branch, conclusion: 'success' });

  expect(await runAction(issue.labelled())).toMatchObject({ status: 'SHIPPED', roles: [] });
});

test('a refused merge is tried again on top of the base', async () => {
  const { github, runAction } = await setUp({
    protectedBranches: ['main'],
    inputs: { merge_strategy: 'squash-merge' },
  });
  const issue = github.openIssue();
  await runAction(issue.labelled(), shipping());
  github.commit({ files: { 'slug.js': 'theirs\n' } });
  github.settings.protectedBranches = [];

  const result = await runAction(issue.labelled(), [worker.writes('slug.js', 'both\n'), reviewer.ships()]);

  expect(result.outputs.pr_url).toBe(github.head());
  expect(github.fileAt('main', 'slug.js')).toBe('both\n');
});
