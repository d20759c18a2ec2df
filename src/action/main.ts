/** The action's entry point. Most events are not for Ralph, so nothing more is loaded until one is. */
import { appendFileSync } from 'node:fs';
import { readEvent } from './event.js';
import { NO_OUTPUTS } from './outputs.js';

const { payload, trigger } = readEvent(process.env);

if (typeof trigger === 'string') {
  const outputs = Object.entries({ ...NO_OUTPUTS, final_status: 'SKIPPED' });
  const lines = outputs.map(([name, value]) => `${name}<<END\n${value}\nEND\n`);
  if (process.env.GITHUB_OUTPUT) appendFileSync(process.env.GITHUB_OUTPUT, lines.join(''));
  console.log(`[ralph] SKIPPED: ${trigger}`);
} else {
  const { main } = await import('./job.js');
  await main(process.env, payload, trigger);
}
