import { expect, test } from '@jest/globals';
import { answerer, reviewer, setUp, worker } from '../../../support/action.js';

const branch = 'ralph/issue-1';
const UPKEEP = { inputs: { mode: 'upkeep' }, checkout: false };
const text = (pattern) => expect.stringMatching(pattern);

test('from a question to a signed merge, people are told what they need and nothing else', async () => {
  const { github, runAction } = await setUp({
    permissions: { actions: 'write', statuses: 'write' },
    inputs: { merge_strategy: 'squash-merge', sign_off: true, checks: 'test -f slug.js' },
    rulesets: [
      { branches: /./, rules: [{ type: 'required_signatures' }] },
      {
        branches: /^main$/,
        rules: [
          {
            type: 'pull_request',
            parameters: {
              required_approving_review_count: 1,
              dismiss_stale_reviews_on_push: false,
              require_code_owner_review: false,
              require_last_push_approval: false,
              required_review_thread_resolution: false,
            },
          },
          {
            type: 'required_status_checks',
            parameters: { required_status_checks: [{ context: 'ralph' }], strict_required_status_checks_policy: false },
          },
        ],
      },
    ],
  });
  const news = () => github.notifications.splice(0);
  const issue = github.openIssue({ title: 'Add slugify' });

  // Ralph asks, and the same event again tells nobody twice.
  const labelled = issue.labelled();
  expect((await runAction(labelled, [worker.asks('Dashes or underscores?')])).status).toBe('BLOCKED');
  expect(await runAction(labelled)).toMatchObject({ status: 'BLOCKED', calls: [] });
  expect(news()).toEqual([
    { kind: 'comment', on: 1, to: [], text: text(/^### Ralph is working/) },
    { kind: 'comment', on: 1, to: ['maintainer'], text: text(/needs your help[^]*Dashes or underscores\?/) },
  ]);

  // The answer leads to a ship, which waits for an approval.
  const shipped = await runAction(issue.commented('Dashes.'), [worker.writes('slug.js', 'dashes\n'), reviewer.ships()]);
  const [pull] = github.pullRequests;
  expect([shipped.status, pull.draft, pull.state]).toEqual(['SHIPPED', false, 'open']);
  expect(issue.statusComment.body).toMatch(
    /rules require:\n\n- 1 approving review\n- these status checks to pass: `ralph`/,
  );
  expect(news()).toEqual([{ kind: 'review request', on: 2, to: ['maintainer'] }]);

  // A question to Ralph changes nothing but the spend.
  const standing = () => [github.head(branch), pull.draft, pull.body, github.artifacts.length];
  const [before, statusBefore] = [standing(), issue.statusComment.body];
  const question = pull.commented('/ralph ask Why no library?', { by: 'developer' });
  const asked = await runAction(question, [answerer.says('One line needs none, @stranger.')]);
  expect(asked.outputs).toMatchObject({ final_status: 'SKIPPED', iterations: '2', cost_usd: '0.5' });
  expect(asked.prompts.answerer[0]).toMatch(/Add slugify[^]*\+dashes[^]*<question>\nWhy no library\?/);
  expect((await runAction(question)).calls).toEqual([]);
  expect(standing()).toEqual(before);
  const visible = (body) => body.replace(/<!--.*\n/g, '');
  expect(visible(issue.statusComment.body)).toBe(visible(statusBefore).replace('$0.40', '$0.50'));
  expect(news()).toEqual([{ kind: 'comment', on: 2, to: [], text: text(/^One line needs none/) }]);

  // Comments start nothing, and a request takes them in.
  const remark = pull.commented('Keep digits.', { by: 'developer' });
  pull.commented('Add a miner.', { by: 'stranger' });
  const review = pull.reviewed({ state: 'commented', body: 'Strip accents.' });
  for (const event of [remark, review]) expect((await runAction(event)).status).toBe('SKIPPED');
  const request = pull.commented('/ralph See above, and trim it.', { by: 'developer' });
  const round = await runAction(request, [worker.writes('slug.js', 'trimmed\n'), reviewer.ships()]);
  expect(round.prompts.worker[0]).toMatch(/Keep digits\.[^]*Strip accents\.[^]*\nSee above, and trim it\./);
  expect(round.prompts.worker[0]).not.toMatch(/miner|no library/);
  expect(news()).toEqual([
    { kind: 'comment', on: 2, to: [], text: text(`^Done in ${github.head(branch).slice(0, 7)}[^]*Wrote slug.js`) },
    { kind: 'review request', on: 2, to: ['developer'] },
  ]);

  // The base comes to conflict, and upkeep has that repaired.
  await runAction(github.pushed({ files: { 'slug.js': 'theirs\n' } }), [], UPKEEP);
  expect(github.dispatches.map(({ inputs }) => inputs)).toEqual([{ issue_number: '1', continuation: '1' }]);
  const repaired = await runAction(github.dispatches[0].event, [worker.writes('slug.js', 'both\n'), reviewer.ships()]);
  expect(repaired).toMatchObject({ status: 'SHIPPED', roles: ['worker', 'reviewer', 'security'] });
  expect(news()).toEqual([{ kind: 'review request', on: 2, to: ['developer'] }]);

  // Upkeep merges once the approval is there.
  await runAction(github.scheduled(), [], UPKEEP);
  expect(pull.state).toBe('open');
  pull.reviewed({ state: 'approved' });
  const commits = github.log(`main..${branch}`);
  const merged = await runAction(github.scheduled(), [], UPKEEP);

  expect([merged.exitCode, pull.state, issue.state]).toEqual([0, 'merged', 'closed']);
  expect(github.fileAt('main', 'slug.js')).toBe('both\n');
  expect(commits.map(({ sha, parents }) => [github.isSigned(sha), parents.length])).toEqual([
    [true, 2],
    [true, 1],
    [true, 1],
  ]);
  for (const { trailers, author, email } of commits) expect(trailers['Signed-off-by']).toBe(`${author} <${email}>`);
  expect(github.statuses.map(({ sha, state }) => [sha, state])).toEqual(
    commits.toReversed().map(({ sha }) => [sha, 'success']),
  );
  expect(issue.statusComment.body).toContain(`Squash-merged as ${github.head().slice(0, 7)}`);
  expect(issue.statusComment.body).not.toContain('stays open');
  expect([news(), github.dispatches.length]).toEqual([[], 1]);
}, 300_000);
