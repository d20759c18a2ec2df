/** `npm run demo`: the bundled action and the real `claude` binary, on a stand-in for GitHub. */
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startGitHub } from '../stand-ins/github/index.js';
import { agentBin, startModel } from '../stand-ins/model/index.js';
import { startJob } from '../support/runner.js';
import * as project from './project.js';

const NETWORK_SETTINGS = ['ANTHROPIC_BASE_URL', 'HTTPS_PROXY', 'https_proxy', 'NODE_EXTRA_CA_CERTS'];

const { live } = parseArgs({ options: { live: { type: 'boolean' } } }).values;
if (live && !process.env.ANTHROPIC_API_KEY) {
  console.error('--live calls the real model, and needs your key in ANTHROPIC_API_KEY. It spends at most about $3.');
  process.exit(1);
}

const model = live ? undefined : await startModel(project.script);
const github = await startGitHub({ files: project.files });
const disclosure = live
  ? 'GitHub is a stand-in on this machine. The action, git, the claude binary and the model are real.'
  : 'GitHub and the model are stand-ins on this machine: the answers are scripted and the costs made up. The action, git, the checks and the claude binary are real.';

try {
  console.log(disclosure);
  const issue = github.openIssue(project.issue);
  const first = await showJob(`A maintainer labels the issue "${project.issue.title}"`, issue.labelled());
  const second = await showJob(
    'The maintainer edits the issue. A new job starts, on a fresh checkout',
    issue.edited(project.editedBody),
  );

  for (const pull of github.pullRequests) {
    heading(`Pull request ${pull.number}${pull.draft ? ' (draft)' : ''}: ${pull.title}`);
    console.log(
      pull.body
        .replace(/^<!--.*-->$/gm, '')
        .replace(/\n{3,}/g, '\n\n')
        .trim(),
    );
    heading(`slug.js on ${pull.head}`);
    console.log(github.fileAt(pull.head, 'slug.js'));
  }
  console.log(`\n${disclosure}`);
  process.exitCode = [first, second].every(({ final_status }) => final_status === 'SHIPPED') ? 0 : 1;
} finally {
  await github.close();
  await model?.close();
}

function heading(text) {
  console.log(`\n=== ${text} ===\n`);
}

async function showJob(title, event) {
  heading(title);
  const network = Object.fromEntries(NETWORK_SETTINGS.map((name) => [name, process.env[name]]));
  const job = await startJob(github, event, {
    inputs: {
      anthropic_api_key: live ? process.env.ANTHROPIC_API_KEY : 'demo-key-that-opens-nothing',
      max_cost_usd: 3,
    },
    env: { ...(live ? network : model.env), ...(!process.stdout.isTTY && { NO_COLOR: '1' }) },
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
