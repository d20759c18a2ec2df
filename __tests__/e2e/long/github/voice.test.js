import { expect, test } from '@jest/globals';
import { reviewer, setUp, worker } from '../../../support/action.js';

const TEMPLATE =
  '## Description\n<!-- What? -->\n\n## Motivation\n<!-- Why? -->\n\n## Testing\n\n## Checklist\n- [ ] Docs\n';

test("a shallow checkout's commits and pull request follow the base's history and template", async () => {
  const { github, runAction } = await setUp({ files: { '.github/pull_request_template.md': TEMPLATE } });
  for (const message of ['Read dates', 'Trim names (#7)', 'Drop Node 16']) {
    github.commit({ files: { a: message }, message });
  }
  const steps = [
    worker.writes('slug.js', '1', {
      commit_message: 'feat: add slugify',
      summary: 'Added it.',
      caveats: 'Not tried on Windows.',
    }),
    reviewer.revises('Lint'),
    worker.writes('slug.js', '2', { summary: 'Fixed the lint. Emoji are still dropped.' }),
    reviewer.ships({
      pr_title: 'feat: add slugs',
      feedback: 'Adds slugs.',
      pr_sections: [{ heading: 'motivation', text: 'Links broke, @stranger.' }],
    }),
  ];

  const result = await runAction(github.openIssue().labelled(), steps);

  const [{ title, body }] = github.pullRequests;
  expect([title, ...github.log('main..ralph/issue-1').map(({ subject }) => subject)]).toEqual([
    'Add slugs',
    'Iteration 2',
    'Add slugify',
  ]);
  expect(result.prompts.worker[0]).toContain('<subjects>\nDrop Node 16\nTrim names\nRead dates\n');
  expect(result.prompts.reviewer[0]).toContain('<headings>\nMotivation\n</headings>');
  expect(body).toMatch(
    /Description[^]*Adds slugs\.[^]*Not tried on Windows\.[^]*still dropped\.[^]*Motivation[^]*Links broke[^]*Testing[^]*\[ \] Docs/,
  );
  expect(body).not.toMatch(/Added it|<details>|@stranger/);
});

test('the draft for an issue that is labelled as a bug is a fix', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue({ title: 'Support digits', labels: ['type: bug'] });
  await runAction(issue.labelled(), [worker.writes('slug.js', '', { status: 'BLOCKED' })]);
  expect(github.pullRequests[0].title).toBe('fix: support digits');
});

test('a follow-up that changes nothing leaves the description, and a later review blanks no section', async () => {
  const { github, runAction } = await setUp({ files: { '.github/pull_request_template.md': TEMPLATE } });
  const issue = github.openIssue();
  const pr_sections = [{ heading: 'Motivation', text: 'Links broke.' }];
  await runAction(issue.labelled(), [worker.writes('a.js'), reviewer.ships({ feedback: 'Adds slugs.', pr_sections })]);
  const [pull] = github.pullRequests;

  await runAction(issue.commented('Digits too?'), [worker.changesNothing(), reviewer.ships({ feedback: 'Covered.' })]);
  expect(pull.body).toMatch(/Adds slugs\.[^]*Links broke\./);

  await runAction(issue.commented('And emoji'), [worker.writes('b.js'), reviewer.ships({ feedback: 'With emoji.' })]);
  expect(pull.body).toMatch(/With emoji\.[^]*Links broke\./);
});

test("a squash merge keeps a breaking change's mark, its footer and a co-author", async () => {
  const { github, runAction } = await setUp({ inputs: { merge_strategy: 'squash-merge' } });
  const coAuthor = 'Co-authored-by: developer <developer@example.com>';
  const commit_message = `feat!: drop v1\n\nBREAKING CHANGE: v1 is gone\nRefs #9\n${coAuthor}`;

  await runAction(github.openIssue().labelled(), [
    worker.writes('a.js', '1', { commit_message }),
    reviewer.ships({ pr_title: 'feat: drop v1' }),
  ]);

  expect(github.log('main')[0].message.trim()).toBe(
    `feat!: drop v1 (#2)\n\nCloses #1\n\nBREAKING CHANGE: v1 is gone\n\n${coAuthor}`,
  );
});
