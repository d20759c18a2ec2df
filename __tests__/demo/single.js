/** One issue: a red check, a refusal and a ship, and then an edit that resumes the work. */
import { setTimeout as sleep } from 'node:timers/promises';

import { startGitHub } from '../stand-ins/github/index.js';
import { agentBin, startModel } from '../stand-ins/model/index.js';
import { startJob } from '../support/runner.js';
import * as project from './project.js';
import { DEMO_KEY, heading, SCRIPTED, showPull } from './show.js';

const NETWORK_SETTINGS = ['ANTHROPIC_BASE_URL', 'HTTPS_PROXY', 'https_proxy', 'NODE_EXTRA_CA_CERTS'];

const LIVE = 'GitHub is a stand-in on this machine. The action, git, the claude binary and the model are real.';

/** Gives whether both jobs shipped, and the pull request if there is one. With `live`, the model is the real one. */
export async function singleIssue(live) {
  const model = live ? undefined : await startModel(project.script);
  const github = await startGitHub({ files: project.files });
  const disclosure = live ? LIVE : SCRIPTED;
  try {
    console.log(disclosure);
    const issue = github.openIssue(project.issue);
    const first = await showJob(`A maintainer labels the issue "${project.issue.title}"`, issue.labelled(), {
      github,
      model,
    });
    const second = await showJob(
      'The maintainer edits the issue. A new job starts, on a fresh checkout',
      issue.edited(project.editedBody),
      { github, model },
    );

    for (const pull of github.pullRequests) {
      showPull(pull);
      heading(`slug.js on ${pull.head}`);
      console.log(github.fileAt(pull.head, 'slug.js'));
    }
    console.log(`\n${disclosure}`);
    const [pull] = github.pullRequests;
    return {
      hasShipped: [first, second].every(({ final_status }) => final_status === 'SHIPPED'),
      pull: pull && withFiles(pull, github),
    };
  } finally {
    await github.close();
    await model?.close();
  }
}

/** With each of the project's files as it is on the base and on the branch. */
function withFiles({ number, title, body, state, draft, head, base }, github) {
  const files = Object.entries(project.files).map(([path, before]) => ({
    path,
    before,
    after: github.fileAt(head, path),
  }));
  return { number, title, body, state, draft, head, base, files };
}

async function showJob(title, event, { github, model }) {
  heading(title);
  const network = Object.fromEntries(NETWORK_SETTINGS.map((name) => [name, process.env[name]]));
  const job = await startJob(github, event, {
    inputs: {
      anthropic_api_key: model ? DEMO_KEY : process.env.ANTHROPIC_API_KEY,
      max_cost_usd: 3,
    },
    env: { ...(model?.env ?? network), ...(!process.stdout.isTTY && { NO_COLOR: '1' }) },
    path: [agentBin('claude')],
  });

  let shown = 0;
  let result;
  while (!result) {
    result = await Promise.race([job.done, sleep(100)]);
    const lines = job.log.split('\n').slice(0, -1);
    for (const line of lines.slice(shown)) showLine(line);
    shown = lines.length;
  }
  return result.outputs;
}

/** As the runner would show it, which above all means not showing what `add-mask` names. */
function showLine(line) {
  const [, command, text] = /^::([\w-]+)[^:]*::(.*)/.exec(line) ?? [];
  if (!command) console.log(`  ${line}`);
  else if (command === 'group') console.log(text);
  else if (command === 'warning') console.log(`  Warning: ${text.replaceAll('%0A', ' ')}`);
}
