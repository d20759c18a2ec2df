import { describe, expect, test } from '@jest/globals';
import { reviewer, setUp, worker } from '../../../support/action.js';

const branch = 'ralph/issue-1';
const shipping = (path = 'slug.js') => [worker.writes(path), reviewer.ships()];
const on = (branches, type, parameters) => ({ branches, rules: [{ type, ...(parameters && { parameters }) }] });
const SIGNED = { rulesets: [on(/./, 'required_signatures')], inputs: { security_gate_enabled: false } };
const signatures = (github) => github.log(`main..${branch}`).map(({ sha }) => github.isSigned(sha));

describe('a rule', () => {
  test.each([
    [/restricts the creation/, on(/./, 'creation')],
    [/restricts updates/, on(/^ralph/, 'update')],
    [
      /must start with `feature\/`.*`branch_prefix`/,
      on(/./, 'branch_name_pattern', { operator: 'starts_with', pattern: 'feature/' }),
    ],
    [
      /must match `@example\\.com\$`.*`commit_author_email`/,
      on(/./, 'commit_author_email_pattern', { operator: 'regex', pattern: '@example\\.com$' }),
    ],
    [/signed commits. Set `sign_commits`/, on(/./, 'required_signatures'), { inputs: { sign_commits: false } }],
    [/signed commits.*is a person's/, on(/./, 'required_signatures'), { token: 'personal' }],
  ])('that would refuse the push ends the run before any call: %s', async (cause, ruleset, options = {}) => {
    const { github, runAction } = await setUp({ rulesets: [ruleset] });
    const issue = github.openIssue();

    expect(await runAction(issue.labelled(), [], options)).toMatchObject({ status: 'ERROR', calls: [] });
    expect(issue.statusComment.body).toMatch(cause);
  });

  test('that the token may bypass, that is met, or that cannot be read stops nothing', async () => {
    const rulesets = [
      { ...on(/./, 'creation'), bypass: true },
      on(/./, 'branch_name_pattern', { operator: 'contains', pattern: 'wip', negate: true }),
      on(/./, 'committer_email_pattern', { operator: 'regex', pattern: '(?i)\\A.*\\z' }),
      on(/./, 'commit_message_pattern', { operator: 'starts_with', pattern: 'feat' }),
    ];
    const { github, runAction } = await setUp({ rulesets });
    const result = await runAction(github.openIssue().labelled(), shipping());
    expect([result.status, result.prompts.worker[0]]).toEqual([
      'SHIPPED',
      expect.stringContaining('must start with `feat`'),
    ]);

    github.faults.fail(({ operation }) => operation === 'repos/get-branch-rules', { status: 403, times: 2 });
    expect((await runAction(github.openIssue().labelled(), shipping())).status).toBe('SHIPPED');
  });

  test('against merge commits keeps the base out of the branch, and leaves a conflict to a person', async () => {
    const { github, runAction } = await setUp({ rulesets: [on(/./, 'required_linear_history')] });
    const issue = github.openIssue();
    await runAction(issue.labelled(), shipping());
    github.commit({ files: { 'other.js': '' } });
    expect((await runAction(issue.commented('More'), shipping('b.js'))).status).toBe('SHIPPED');

    github.commit({ files: { 'slug.js': 'theirs\n' } });
    expect(await runAction(issue.labelled())).toMatchObject({ status: 'BLOCKED', calls: [] });
    expect(issue.statusComment.body).toContain('forbids merge commits on the branch. Update the branch');
  });
});

describe('signing', () => {
  test('keeps modes, links, bytes, deletions and submodules, and the gates judge the pushed commit', async () => {
    const files = {
      'gone.txt': 'x',
      turns: 'a file',
      'folder/only.txt': 'x',
      'run.sh': 'true\n',
      lib: { mode: '160000', content: 'a'.repeat(40) },
    };
    const { github, runAction } = await setUp({ ...SIGNED, files });
    const edits = `rm -r gone.txt turns folder; mkdir turns; echo in > turns/é.txt; echo file > folder; chmod +x run.sh
      ln -s run.sh link; printf '\\377\\000\\r\\n' > data.bin; : > empty
      for n in $(seq 120); do printf '\\357\\273\\277%s\\r\\n' $n > turns/$n.txt; done`;
    const checks = 'git rev-parse HEAD';

    const result = await runAction(github.openIssue().labelled(), [worker.runs(edits), reviewer.ships()], {
      inputs: { checks },
    });

    const listing = github.world.repository.git(['ls-tree', '--format=%(objectmode) %(path)', branch]).split('\n');
    expect(listing).toEqual([
      '100644 data.bin',
      '100644 empty',
      '100644 folder',
      '160000 lib',
      '120000 link',
      '100755 run.sh',
      '040000 turns',
    ]);
    expect(github.fileAt(branch, 'turns/120.txt')).toBe('\ufeff120\r\n');
    expect([result.status, signatures(github)]).toEqual(['SHIPPED', [true]]);
    expect(result.prompts.reviewer[0]).toContain(`$ ${checks}\n${github.head(branch)}`);
    expect(JSON.parse(result.context()['state.json']).history[0].commit).toBe(github.head(branch));
  });

  test("follows a plan's items and a worker's own commits, where only the base's protection asks for it", async () => {
    const { github, runAction } = await setUp({ branchProtection: { main: { requiresSignatures: true } } });
    const issue = github.openIssue({ body: '## Plan\n- [ ] One\n- [ ] Two' });
    const commits = worker.runs(
      'echo 1 > a.js; git add a.js; git -c user.name=w -c user.email=w@example.com commit -qm "feat: a"; echo 2 > b.js',
    );
    const steps = [commits, reviewer.ships(), ...shipping('c.js'), reviewer.ships()];

    const result = await runAction(issue.labelled(), steps);

    expect([result.status, signatures(github)]).toEqual(['SHIPPED', [true, true, true]]);
    expect(result.prompts.reviewer[1]).not.toContain('a.js');
    expect(await runAction(issue.commented('Thanks'), [worker.changesNothing(), reviewer.ships()])).toMatchObject({
      status: 'SHIPPED',
    });
  });

  test('makes each commit once when an answer is lost, and also for the work of a cancelled job', async () => {
    const { github, startAction } = await setUp(SIGNED);
    github.faults.loseResponse(({ operation }) => operation === 'git/create-ref');
    const steps = [worker.writes('a.js'), reviewer.revises('More'), worker.hangsAfter('echo half > b.js')];
    const job = await startAction(github.openIssue().labelled(), steps, { inputs: { log_level: 'verbose' } });
    await job.waitForLog(/agent is waiting/);
    await job.cancel();
    await job.done;

    expect([github.filesAt(branch), signatures(github)]).toEqual([
      ['README.md', 'a.js', 'b.js'],
      [true, true],
    ]);
  });

  test('merges a commit that a person pushes meanwhile, and leaves that commit as it is', async () => {
    const { github, runAction } = await setUp(SIGNED);
    const issue = github.openIssue();
    await runAction(issue.labelled(), shipping());
    let theirs;
    github.onRequest(
      ({ operation }) => operation === 'git/update-ref',
      () => (theirs = github.commit({ branch, files: { 'theirs.js': '' } })),
    );

    expect((await runAction(issue.commented('More'), shipping('b.js'))).status).toBe('SHIPPED');
    expect(github.filesAt(branch)).toEqual(['README.md', 'b.js', 'slug.js', 'theirs.js']);
    expect(github.log(`main..${branch}`).filter(({ sha }) => !github.isSigned(sha))).toMatchObject([{ sha: theirs }]);
  });

  test('gives a refused file back to the worker, and withholds a workflow file', async () => {
    const { github, runAction } = await setUp({ ...SIGNED, pushRules: { extensions: ['.exe'] } });
    const first = worker.runs('echo a > a.js; echo x > x.exe');
    const second = worker.runs(
      'rm x.exe; mkdir -p .github/workflows; echo "on: push" > .github/workflows/ci.yml; echo b > b.js',
    );

    const result = await runAction(github.openIssue().labelled(), [first, second, reviewer.ships()]);

    expect(result.prompts.worker[1]).toContain('File extension is restricted');
    expect([result.status, github.filesAt(branch), signatures(github)]).toEqual([
      'BLOCKED',
      ['README.md', 'a.js', 'b.js'],
      [true, true],
    ]);
  });

  test('that is required and does not happen is an error, and the work is kept for the next run', async () => {
    const { github, runAction } = await setUp({ signsCommits: false, inputs: { sign_commits: true } });
    const issue = github.openIssue();
    expect((await runAction(issue.labelled(), shipping())).status).toBe('ERROR');
    expect([issue.statusComment.body, github.branches]).toEqual([expect.stringContaining('did not sign'), ['main']]);

    github.settings.signsCommits = true;
    expect(await runAction(issue.labelled(), [reviewer.ships()])).toMatchObject({
      status: 'SHIPPED',
      roles: ['reviewer', 'security'],
    });
    expect(signatures(github)).toEqual([true]);
  });
});

test("sign_off without signing names Ralph's author, on a merge and in place of a worker's own commit", async () => {
  const { github, runAction } = await setUp({
    inputs: { sign_off: true, commit_author_name: 'Ralph', commit_author_email: 'r@example.com' },
  });
  const issue = github.openIssue();
  await runAction(issue.labelled(), shipping());
  github.commit({ files: { 'other.js': '' } });
  const commits = worker.runs(
    'echo 1 > a.js; git add a.js; git -c user.name=w -c user.email=w@example.com commit -qm "feat: a"',
  );
  await runAction(issue.commented('More'), [commits, reviewer.ships()]);

  expect(github.log(`main..${branch}`).map(({ author, trailers }) => [author, trailers['Signed-off-by']])).toEqual(
    Array(3).fill(['Ralph', 'Ralph <r@example.com>']),
  );
});
