/** Each measure gives rows of `[what, figure, target]`, where the target is the most that is allowed. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createScratch } from '../support/scratch.js';
import { reviewer, worker } from '../support/script.js';
import { family } from './family.js';
import { hour } from './hour.js';
import { input } from './input.js';
import { isolation } from './isolation.js';
import { expectStatus, instantAgent, median, onGitHub, ship } from './story.js';

const scratch = createScratch();

const calls = () =>
  onGitHub(async ({ github, runAction }) => {
    const event = github.openIssue().labelled();
    const first = expectStatus(await runAction(event, [worker.writes('a.js'), reviewer.ships()]), 'SHIPPED');
    const again = expectStatus(await runAction(event), 'SHIPPED');
    const idle = Array(10)
      .fill([worker.changesNothing(), reviewer.revises('Nothing was done.')])
      .flat();
    const stalled = expectStatus(await runAction(github.openIssue().labelled(), idle), 'STALLED');
    const before = github.requests.length;
    expectStatus(await runAction(github.openIssue().labelled({ label: 'bug' })), 'SKIPPED');
    const choreCalls = first.roles.length - new Set(first.roles).size;
    return [
      ['Agent calls beyond one each for worker, review and security', choreCalls, 0],
      [
        'Prompt bytes to ship in one iteration',
        Buffer.byteLength(first.calls.map(({ prompt }) => prompt).join('')),
        7000,
      ],
      ['Agent calls for a repeated event', again.calls.length, 0],
      ['Agent calls for a worker that changes nothing', stalled.calls.length, 3],
      ['API requests for an event that is not for Ralph', github.requests.length - before, 0],
    ];
  });

/** What one more iteration adds to a count. */
const further = async (count) => ((await count(11)) - (await count(1))) / 10;

const tasks = (items) => `## Tasks\n${Array.from({ length: items }, (_, index) => `- [ ] Step ${index}\n`).join('')}`;

async function requests() {
  const isApi = ({ kind, path }) => ['rest', 'graphql'].includes(kind) && !path.includes('/artifacts');
  const count = async (iterations, options) => (await ship(iterations, options)).requests.filter(isApi).length;
  const refusedBy = (refuser) => (iterations) => count(iterations, { agent: { refuser } });
  const planned = (items) => count(items, { agent: { refuser: 'nobody' }, issue: { body: tasks(items) } });
  return [
    ['API requests for one iteration', await count(1), 35],
    ['API requests for each further iteration that the reviewer refuses', await further(refusedBy('reviewer')), 7],
    ['The same when the security gate refuses it', await further(refusedBy('security')), 7],
    ['The same when it finishes an item of a plan', await further(planned), 7],
  ];
}

async function growth() {
  const { audit } = await ship(510);
  const starts = audit.match(/^\S+(?=\tBEGAN\t.*activity=working)/gm).map((text) => Date.parse(text));
  const around = (iteration) =>
    median(starts.slice(iteration - 5, iteration + 4).map((at, index) => starts[iteration - 4 + index] - at));
  return [['Iteration 500 over iteration 10', around(500) / around(10), 2]];
}

async function plan() {
  const secondsFor = async (items) => {
    const options = { agent: { refuser: 'nobody' }, files: { 'PLAN.md': tasks(items) }, inputs: { plan: 'PLAN.md' } };
    return (await ship(items, options)).seconds;
  };
  const [short, long] = [await secondsFor(30), await secondsFor(300)];
  return [
    ['Seconds for a plan file of 30 items', short],
    ['A plan file of 300 items over one of 30', long / short, 12],
  ];
}

async function memory() {
  const flood = `[ $RALPH_ROLE = worker ] && yes ${'x'.repeat(99)} | head -c 1073741824; echo; ${instantAgent(1)}`;
  const crowded = (github) => {
    const issue = github.openIssue({ body: 'Make it work. '.repeat(5000).slice(0, 65_000) });
    for (let number = 1; number <= 3000; number++) {
      const by = number % 2 ? 'maintainer' : 'stranger';
      github.world.issues.comment(issue, `Comment ${number}. ${'It **still** does `not` work. '.repeat(33)}`, by);
    }
    return issue;
  };
  return [
    ['Peak MB: 65,000 characters and 3,000 comments of 1,000', await peakMegabytes(crowded, instantAgent(1)), 300],
    ['Peak MB: an agent that prints 1 GB', await peakMegabytes((github) => github.openIssue(), flood), 300],
  ];
}

const peakMegabytes = (openIssue, agent_command) =>
  onGitHub(async ({ github, runAction }) => {
    const folder = scratch.folder('memory');
    const [preload, peaks] = [join(folder, 'peak.cjs'), join(folder, 'peaks')];
    const note = `require('node:fs').appendFileSync(${JSON.stringify(peaks)}, process.resourceUsage().maxRSS + ' ')`;
    writeFileSync(preload, `process.on('exit', () => ${note});`);
    const options = { inputs: { agent_command }, env: { NODE_OPTIONS: `--require ${preload}` } };
    expectStatus(await runAction(openIssue(github).labelled(), [], options), 'SHIPPED');
    return (Math.max(...readFileSync(peaks, 'utf8').split(' ').map(Number)) * 1024) / 1e6;
  });

export const MEASURES = { calls, input, isolation, requests, hour, family, growth, plan, memory };
