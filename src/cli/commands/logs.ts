import { once } from 'node:events';
import { createReadStream, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { activitiesOf, kindOf } from '../../agents/index.js';
import { parseObject } from '../../agents/text/json.js';
import type { LogLevel } from '../../config/settings.js';
import { UserError } from '../../errors.js';
import { TAGS, type Log } from '../../loop/ports/log.js';
import { splitLines } from '../../process/lines.js';
import { createLog } from '../../report/log/log.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { isFile, locateRun, type Target } from '../runs/run-location.js';
import { Terminal } from '../screen/terminal.js';

export interface LogsOptions {
  logLevel: LogLevel;
  fixture?: string;
}

/** What the `json` level writes for Ralph's own lines, and for an agent's that are not JSON. */
const Wrapped = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('ralph'), tag: z.enum(['section', 'warning', ...TAGS]), text: z.string() }),
]);

export async function logs(
  target: Target,
  file: string | undefined,
  { logLevel, fixture }: LogsOptions,
): Promise<void> {
  const terminal = new Terminal(target.env);
  const input = file === '-' ? process.stdin : createReadStream(await logFile(target, file));
  const shortest = new Map<string, string>();

  const lines = splitLines((line) => {
    // Each line gets a new log, since one log stops showing an agent's stream after some thousand lines.
    render(line, terminal.createLog(logLevel));
    if (fixture === undefined || line.trim() === '') return;
    const kind = kindOf(line);
    if (kind !== 'ralph' && line.length < (shortest.get(kind)?.length ?? Infinity)) shortest.set(kind, line);
  });
  const pipeClosed = new AbortController();
  process.stdout.once('error', () => pipeClosed.abort());
  for await (const chunk of input.setEncoding('utf8')) {
    if (pipeClosed.signal.aborted && fixture === undefined) return;
    lines.write(String(chunk));
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => undefined);
  }
  lines.end();
  if (fixture !== undefined) writeFileSync(fixture, redacted([...shortest.values()], terminal.sanitiser));
}

async function logFile(target: Target, named: string | undefined): Promise<string> {
  if (named !== undefined) {
    if (isFile(named)) return named;
    throw new UserError(`${named} is not a file. Name a saved stream, or - for standard input.`);
  }
  const { paths, name } = await locateRun(target);
  if (isFile(paths.log)) return paths.log;
  throw new UserError(`The run ${name} has no log. Check --name, or name a file, or - for standard input.`);
}

function render(line: string, log: Log): void {
  const wrapped = Wrapped.safeParse(parseObject(line)).data;
  if (wrapped?.type !== 'ralph') {
    const raw = wrapped?.text ?? line;
    log.stream(raw, activitiesOf(raw));
  } else if (wrapped.tag === 'section') log.section(wrapped.text);
  else if (wrapped.tag === 'warning') log.warn(wrapped.text);
  else log.say(wrapped.tag, wrapped.text);
}

/** A fixture is made to be committed. The `json` level masks secrets without breaking a line's JSON. */
function redacted(lines: string[], sanitiser: Sanitiser): string {
  const kept: string[] = [];
  const line = (text: string) => kept.push(`${text}\n`);
  const log = createLog({ sink: { line, warning: line, section: line }, sanitiser, level: 'json', colour: false });
  for (const raw of lines) log.stream(raw, []);
  return kept.join('');
}
