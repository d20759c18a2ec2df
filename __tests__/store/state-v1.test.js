/** The fixtures were written by the first release. Every later one must open them, so they are never made anew. */
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseState } from '../../src/store/state-file.js';
import { reviewer, setUp, worker } from '../support/action.js';

const fixture = (name) => readFileSync(new URL(`../fixtures/state-v1/${name}.json`, import.meta.url), 'utf8');

test.each(['request', 'plan', 'hats'])('a state of the %s agenda opens with nothing dropped', (agenda) => {
  const text = fixture(agenda);

  expect(parseState(text)).toEqual({ ...JSON.parse(text), agenda });
});

test('a job resumes from one, with its count, spend and history', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 3 } });
  const issue = github.openIssue({ title: 'Add slugify', body: 'Turn a title into a slug.' });
  // Not the commit that the state knows, so it goes to the gates first.
  github.commit({ branch: 'ralph/issue-1', files: { 'slug.js': '', 'slug.test.js': '' } });
  github.addArtifact({ name: 'ralph-context-issue-1', files: { 'state.json': fixture('request') } });

  const result = await runAction(issue.labelled(), [
    reviewer.revises('Collapse dashes'),
    worker.writes('dashes.js'),
    reviewer.ships(),
  ]);

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '3', cost_usd: '0.8' });
  expect(result.log).toContain('Iteration 3 (3 of 3)');
  expect(result.prompts.worker).toEqual([expect.stringContaining('Wrote slug.test.js.')]);
});
