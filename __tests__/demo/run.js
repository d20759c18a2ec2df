/** `npm run demo [split]`: the bundled action and the real `claude` binary, on a stand-in for GitHub. */
import { parseArgs } from 'node:util';
import { refuse } from './show.js';
import { singleIssue } from './single.js';
import { splitIssue } from './split.js';

const { values, positionals } = parseArgs({ options: { live: { type: 'boolean' } }, allowPositionals: true });
const story = positionals.join(' ');
if (!['', 'split'].includes(story)) refuse(`There is no demo "${story}". Give no name, or split.`);
if (values.live && story) refuse('The split demo follows a script. Leave out --live.');
if (values.live && !process.env.ANTHROPIC_API_KEY) {
  refuse('--live calls the real model, and needs your key in ANTHROPIC_API_KEY. It spends at most about $3.');
}

const { hasShipped } = story ? await splitIssue() : await singleIssue(values.live);
process.exitCode = hasShipped ? 0 : 1;
