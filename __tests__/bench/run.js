/** `npm run bench [measure…]`: the figures of docs/performance.md. It fails if one misses its target. */
import { availableParallelism } from 'node:os';
import { MEASURES } from './measures.js';

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !(name in MEASURES));
if (unknown.length > 0) {
  throw new Error(`No measure ${unknown.join(', ')}. There are: ${Object.keys(MEASURES).join(', ')}`);
}

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} cores\n`);
console.log('| Measure | Figure | At most |\n| --- | --- | --- |');
for (const name of asked.length > 0 ? asked : Object.keys(MEASURES)) {
  for (const [what, figure, target] of await MEASURES[name]()) {
    const missed = figure > target;
    console.log(`| ${what} | ${Number(figure.toFixed(1))} | ${target ?? ''}${missed ? ' MISSED' : ''} |`);
    if (missed) process.exitCode = 1;
  }
}
