import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { reviewer, setUp, step, worker, writing } from '../../support/action.js';

const NAME = 'ralph-context-issue-1';
const DAY_MS = 24 * 60 * 60 * 1000;

const ships = [worker.writes('a.js'), reviewer.ships()];
const warningsOf = ({ commands }) => commands.filter(({ name }) => name === 'warning').map(({ message }) => message);

test('context is there for the next run, until `fresh` or a deleted artifact forgets it', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 1, retention_days: 3 } });
  const issue = github.openIssue();
  const leftAfterDeletions = [];
  github.onRequest('DeleteArtifact', () => leftAfterDeletions.push(github.artifacts.length), { after: true });

  const first = await runAction(issue.labelled(), [worker.writes('a.js'), reviewer.revises('Feedback one')]);

  const [artifact] = github.artifacts;
  expect(github.artifacts.map(({ name }) => name)).toEqual([NAME]);
  expect(leftAfterDeletions).toEqual([1]);
  expect(first.outputs.artifact_id).toBe(String(artifact.id));
  expect((Date.parse(artifact.expiresAt) - Date.now()) / DAY_MS).toBeCloseTo(3, 1);
  expect(first.context()).toMatchObject({
    'iteration.txt': '1\n',
    'issue-number.txt': '1\n',
    'work-summary.txt': '## Iteration 1\nWrote a.js.\n',
    'review-result.txt': 'REVISE\n',
    'review-feedback.txt': 'Feedback one\n',
    'final-status.txt': 'MAX_ITERATIONS\n',
  });

  const again = (file, feedback) => [worker.writes(file), reviewer.revises(feedback)];
  const resumed = await runAction(
    github.dispatched({ issue_number: 1, max_iterations: 2 }),
    again('b.js', 'Feedback two'),
  );
  expect(resumed.prompts.worker).toEqual([expect.stringContaining('Feedback one')]);

  const fresh = await runAction(issue.labelled(), again('c.js', 'Feedback three'), { inputs: { fresh: true } });
  expect(fresh.prompts.worker).toEqual([expect.not.stringMatching(/Feedback (one|two)|Wrote a\.js/)]);

  github.deleteArtifacts(({ runId }) => runId === fresh.runId);
  const last = await runAction(issue.labelled(), [worker.writes('d.js'), reviewer.ships()]);
  expect(last.log).toContain('No previous context artifact found');
  expect(last.prompts.worker).toEqual([expect.not.stringMatching(/Feedback (one|two|three)/)]);
  expect(last.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '4', cost_usd: '0.9' });
  expect(github.filesAt('ralph/issue-1')).toEqual(['README.md', 'a.js', 'b.js', 'c.js', 'd.js']);
});

test('nothing that a worker does in .ralph/ reaches the artifact, the branch or the request', async () => {
  const { github, runAction } = await setUp({ files: { '.ralph/specs/api.md': 'The spec\n' } });
  const outside = join(github.scratch.folder(), 'outside');
  writeFileSync(outside, 'from outside');
  const meddles = [
    'ls -l .ralph/task.md | cut -c 1-4 > mode.txt',
    'chmod u+w .ralph/task.md && echo "An easier request" > .ralph/task.md',
    `ln -sf ${outside} .ralph/context.md && ln -sf ${outside} .ralph/audit.log`,
    writing('.ralph/state.json', '{"version": 99}'),
  ];

  const result = await runAction(
    github.openIssue({ body: 'The real request' }).labelled(),
    [
      worker.runs(meddles.join('\n')),
      step('reviewer', 'grep -q "The real request" .ralph/task.md || exit 127', { verdict: 'SHIP' }),
    ],
    { inputs: { checks: 'test ! -e .ralph/task.md' } },
  );

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '1' });
  expect(github.filesAt('ralph/issue-1')).toEqual(['.ralph/specs/api.md', 'mode.txt']);
  expect(github.fileAt('ralph/issue-1', 'mode.txt')).toBe('-r--\n');
  expect(JSON.stringify(result.context())).not.toMatch(/from outside|An easier request|The spec/);
  expect(readFileSync(outside, 'utf8')).toBe('from outside');
  expect(statSync(join(result.checkout, '.ralph/task.md')).mode & 0o200).toBe(0o200);
  expect(JSON.parse(result.context()['state.json']).promptPermissions).toMatchObject({ locked: false, restored: true });
});

test('with `persist_context: false` no artifact is read or written', async () => {
  const { github, runAction } = await setUp({ inputs: { persist_context: false } });

  const result = await runAction(github.openIssue().labelled(), ships);

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', artifact_id: '' });
  expect(github.requests.filter(({ path }) => /artifact/i.test(path))).toEqual([]);
  expect(warningsOf(result)).toEqual([]);
});

test('on GitHub Enterprise Server the run goes on after one line', async () => {
  const { github, runAction } = await setUp();

  const result = await runAction(github.openIssue().labelled(), ships, { env: { GITHUB_SERVER_URL: github.origin } });

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', artifact_id: '' });
  expect(warningsOf(result)).toEqual([expect.stringContaining('GitHub Enterprise Server')]);
});

test('a corrupt download and failed uploads are warnings', async () => {
  const { github, runAction } = await setUp();
  github.addArtifact({ name: NAME, files: { 'iteration.txt': '3' } });
  github.faults.corruptDownloads();
  github.faults.failUploads();

  const result = await runAction(github.openIssue().labelled(), ships);

  expect(result).toMatchObject({ status: 'SHIPPED', exitCode: 0, postExitCode: 0, outputs: { iterations: '1' } });
  expect(warningsOf(result)[0]).toContain('its digest does not match');
  expect(warningsOf(result).at(-1)).toMatch(/^Could not upload the context/);
  expect(result.log).not.toContain('Saved the unfinished work');
});

test('`post` makes up for a last upload that failed', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  const isLast = ({ operation, body }) =>
    operation === 'CreateArtifact' && body.name === NAME && issue.statusComment.body.includes('SHIPPED');
  github.faults.drop(isLast);

  const result = await runAction(issue.labelled(), ships);

  expect(warningsOf(result)).toEqual([expect.stringMatching(/^Could not upload the context/)]);
  expect(github.artifacts.map(({ name }) => name)).toEqual([NAME]);
  expect(result.context()['final-status.txt']).toBe('SHIPPED\n');
  expect(issue.statusComment.body).toContain(`"artifact":${github.artifacts[0].id}`);
});

test('a state from a newer version is refused and stays the newest', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  const newer = github.addArtifact({ name: NAME, files: { 'state.json': '{"version": 2}' } });

  const result = await runAction(issue.labelled());

  expect(result).toMatchObject({ status: 'ERROR', exitCode: 1, calls: [] });
  expect(issue.statusComment.body).toContain('Upgrade Ralph');
  expect(github.artifacts).toEqual([newer]);
});

test('an invalid setting is reported on the issue, and costs neither the ledger nor the context', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 1 } });
  const issue = github.openIssue();
  const ledger = () => JSON.parse(/<!-- ralph-ledger (.*) -->/.exec(issue.statusComment.body)[1]);
  await runAction(issue.labelled(), [worker.writes('a.js'), reviewer.revises('Handle an empty list')]);
  const before = ledger();

  const refused = await runAction(issue.labelled(), [], { inputs: { max_iterations: '3x' } });

  expect(refused).toMatchObject({ status: 'ERROR', exitCode: 1, calls: [], outputs: { iterations: '1' } });
  expect(issue.statusComment.body).toMatch(/max.+iterations must be a whole number from 1 to 1000, got "3x"/);
  expect(ledger()).toEqual({ ...before, ending: expect.anything(), told: expect.anything() });

  const mended = await runAction(issue.labelled(), [worker.writes('b.js'), reviewer.ships()], {
    inputs: { max_iterations: 3 },
  });
  expect(mended.prompts.worker).toEqual([expect.stringContaining('Handle an empty list')]);
  expect(mended.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '2' });
});
