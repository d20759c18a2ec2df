import { expect, test } from '@jest/globals';
import { findIssue } from '../../../src/action/intake/find-issue.js';
import { triggerOf } from '../../../src/action/intake/trigger.js';
import { onIssue } from '../../github/issue-harness.js';

function admitted({ ralph }, { name, payload }) {
  const trigger = triggerOf(name, payload, { label: 'ralph', reviewCommand: '/ralph-review', branchPrefix: 'ralph/' });
  const settings = { ...ralph.config, issue_number: payload.inputs && Number(payload.inputs.issue_number) };
  return findIssue({
    github: ralph.reader.github,
    people: ralph.people,
    settings,
    trigger,
    actor: payload.sender.login,
  });
}

test.each([
  ['maintainer', true],
  ['developer', true],
  ['ralph-app[bot]', true],
  ['triager', false],
  ['stranger', false],
  ['ghost', false],
  ['automation[bot]', false],
  ['github-actions[bot]', false],
])('the events of %s are admitted: %s', async (by, isAdmitted) => {
  const scene = await onIssue({ settings: { allowed_bots: 'ralph-app[bot]' } });
  const { github, issue, branch } = scene;
  const pull = github.openPullRequest({ branch });
  const events = [
    issue.labelled({ by }),
    issue.edited('Use dashes.', { by }),
    issue.commented('Go on.', { by }),
    pull.reviewed({}, { by }),
    github.dispatched({ issue_number: 1 }, { by }),
  ];

  for (const event of events) {
    expect(await admitted(scene, event)).toEqual(isAdmitted ? 1 : expect.stringContaining('no write access'));
  }
});

test("a dispatch with a number that is no issue's is an error that names the setting", async () => {
  const scene = await onIssue();
  scene.github.openPullRequest();
  const dispatch = (issue_number) => admitted(scene, scene.github.dispatched({ issue_number }));

  await expect(dispatch(2)).rejects.toThrow(/2 is a pull request.*issue_number/);
  await expect(dispatch(99)).rejects.toThrow(/no issue 99.*issue_number/);
});

test("red CI on a branch that is only named like Ralph's is no error", async () => {
  const scene = await onIssue();
  const branch = 'ralph/issue-99';
  scene.github.commit({ branch, files: { 'a.js': '' } });

  expect(await admitted(scene, scene.github.ciFinished({ branch }))).toMatch(/no issue 99/);
});

test("a label on a pull request is explained once, and a stranger's command not at all", async () => {
  const scene = await onIssue();
  const pull = scene.github.openPullRequest();

  await admitted(scene, pull.commented('/ralph-review', { by: 'stranger' }));
  await admitted(scene, pull.labelled());
  await admitted(scene, pull.labelled());

  expect(pull.comments.map(({ author }) => author)).toEqual(['stranger', 'github-actions[bot]']);
});

test("a fork's pull request is declined even if the token may not say so", async () => {
  const scene = await onIssue({ permissions: { 'pull-requests': 'read' } });
  const fork = scene.github.openPullRequest({ branch: scene.branch, fork: true });

  expect(await admitted(scene, fork.reviewed({ body: '/ralph-review' }))).toContain('comes from a fork');
});

test("an ordinary review of someone else's pull request gets no comment", async () => {
  const scene = await onIssue();
  const pull = scene.github.openPullRequest();

  expect(await admitted(scene, pull.reviewed())).toContain("not on one of Ralph's branches");
  expect(pull.comments).toEqual([]);
});
