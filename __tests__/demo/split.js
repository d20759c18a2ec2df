/** A feature in three sub-issues. Two run side by side, pass alone and fail together. */
import { startGitHub } from '../stand-ins/github/index.js';
import { agentBin, answer, startModel } from '../stand-ins/model/index.js';
import { scheduler } from '../support/scheduler.js';
import { create, edit } from './file-tools.js';
import { DEMO_KEY, heading, SCRIPTED, showMarkdown, showPull } from './show.js';

const FILES = {
  'package.json': `${JSON.stringify({ name: 'reports', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'formats/text.js': "export default { flag: '-t', render: (rows) => rows.join('\\n') };\n",
  'formats.test.js': `import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import test from 'node:test';

test('each format has a flag of its own', async () => {
  const formats = await Promise.all(readdirSync('formats').map((name) => import(\`./formats/\${name}\`)));
  const flags = formats.map((format) => format.default.flag);
  assert.deepEqual(flags, [...new Set(flags)]);
});
`,
};

const PLAN = {
  summary: 'Each format is a file in `formats/`. The two need nothing of each other, and the help text needs both.',
  items: [
    {
      id: 'csv',
      title: 'Add a CSV format',
      body: 'Add `formats/csv.js`. Done when it joins cells with commas.',
      after: [],
    },
    {
      id: 'columns',
      title: 'Add a format with columns',
      body: 'Add `formats/columns.js`. Done when it pads cells.',
      after: [],
    },
    { id: 'help', title: 'List the formats', body: 'Done when `HELP.md` names every flag.', after: ['csv', 'columns'] },
  ],
};

const format = (row) => `export default { flag: '-c', render: (rows) => rows.map((row) => ${row}).join('\\n') };\n`;
const works = (steps, summary, commit_message) => [
  ...steps,
  answer({ status: 'COMPLETE', summary, caveats: '', commit_message }),
];
const ships = (feedback, pr_title) => [
  [answer({ verdict: 'SHIP', feedback, pr_title })],
  [answer({ verdict: 'PASS' })],
];
const adds = (path, text, what) => [
  works(create(path, text), `Added ${what}.`, `feat: add ${what}`),
  ...ships(`Adds ${what}.`),
];

/** What the model answers on each issue. */
const SCRIPTS = {
  1: [
    [answer(PLAN)],
    works(
      edit('formats/columns.js', "'-c'", "'-w'"),
      'Both new formats took `-c`. Columns now has `-w`.',
      'fix: give columns a flag of its own',
    ),
    ...ships(
      'Reports can now be printed as CSV (`-c`) or in columns (`-w`).',
      'feat: print reports as CSV or in columns',
    ),
  ],
  2: adds('formats/csv.js', format("row.join(',')"), 'a CSV format'),
  3: adds('formats/columns.js', format("row.map((cell) => cell.padEnd(12)).join('')"), 'a format with columns'),
  4: adds('HELP.md', '`-t` prints text, `-c` CSV, and `-w` columns.\n', 'a list of the formats'),
};

/** An indented line continues the one above it, as the excerpt of a failure does. */
const WORTH_SHOWING =
  /^\[(PASS|FAIL)\]|^ {2}|^\[file\] (wrote|edited)|^\[git\] Merging|^\[ralph\] (Started|Sub-issues|Worker:|The planner|[A-Z]{5,} \()/;

/** Gives whether the whole feature shipped. */
export async function splitIssue() {
  const models = {};
  for (const [issue, script] of Object.entries(SCRIPTS)) models[issue] = await startModel(script);
  const github = await startGitHub({ files: FILES, permissions: { actions: 'write' } });
  const actions = scheduler(
    github,
    {},
    {
      inputs: { agent: 'claude', anthropic_api_key: DEMO_KEY, max_cost_usd: 10 },
      path: [agentBin('claude')],
      envFor: (issue) => models[issue].env,
      onStart(job, issue) {
        void job.done.then(({ log }) => {
          const lines = log.split('\n').filter((line) => WORTH_SHOWING.test(line));
          // A job that only finds that there is nothing to do has no such lines.
          if (lines.length > 0) console.log([`A job on #${issue}`, ...lines].join('\n  '));
        });
      },
    },
  );

  try {
    console.log(SCRIPTED);
    const issue = github.openIssue({ title: 'Print reports as CSV or in columns' });
    heading(`A maintainer writes "/ralph plan" on the issue "${issue.title}"`);
    await actions.settle(issue.commented('/ralph plan'));
    heading("Ralph's comment");
    showMarkdown(issue.comments.at(-1).body);

    heading('The maintainer writes "/ralph split". Each job is shown as it ends');
    await actions.settle(issue.commented('/ralph split'));
    for (const pull of github.pullRequests.filter(({ base }) => base === 'main')) showPull(pull);
    console.log(`\n${SCRIPTED}`);
    return { hasShipped: actions.lastOn(1).status === 'SHIPPED' };
  } finally {
    await github.close();
    for (const model of Object.values(models)) await model.close();
  }
}
