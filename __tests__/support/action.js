/**
 * The words that end-to-end tests are written in. They run the bundle in dist/, as the runner does.
 *
 *   const { github, runAction } = await setUp({ files: { 'README.md': '' } });
 *   const result = await runAction(github.openIssue().labelled(), [worker.writes('a.js'), reviewer.ships()]);
 *
 * Options are those of runner.js. A result also has `calls`, `roles`, `prompts.<role>`, `status` and `context()`.
 */
import { afterEach } from '@jest/globals';
import { startGitHub } from '../stand-ins/github/index.js';
import { actionOn } from './scripted-job.js';

export { answerer, planner, reviewer, security, step, worker, writing } from './script.js';

const open = [];
afterEach(() => Promise.all(open.splice(0).map((server) => server.close())));

/** Has a stand-in closed when the test ends. */
export function closing(server) {
  open.push(server);
  return server;
}

/** `inputs` are the step's for every run, and the rest is for `startGitHub`. */
export async function setUp({ inputs, ...options } = {}) {
  const github = closing(await startGitHub(options));
  return { github, ...actionOn(github, inputs) };
}
