/** The log of one instance. At the `normal` level the screen shows only its warnings. */
import { appendFileSync } from 'node:fs';
import type { Log } from '../../loop/ports/log.js';
import { createLog } from '../../report/log/log.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import type { Evaluation } from './evaluation.js';

/** Validation and grading give no `file`, since their output quotes the hidden tests and a later agent could read it. */
export function instanceLog({ terminal, warnOnce }: Evaluation, file?: string): Log {
  const inFile = file === undefined ? undefined : fileLog(file, terminal.sanitiser);
  const logs = () => [inFile, terminal.level === 'normal' ? undefined : terminal.log];
  return {
    say: (...args) => logs().forEach((log) => log?.say(...args)),
    stream: (...args) => logs().forEach((log) => log?.stream(...args)),
    section: (title) => logs().forEach((log) => log?.section(title)),
    warn(text) {
      inFile?.warn(text);
      warnOnce(text);
    },
  };
}

function fileLog(file: string, sanitiser: Sanitiser): Log {
  const line = (text: string) => appendFileSync(file, `${text}\n`);
  return createLog({ sink: { line, warning: line, section: line }, sanitiser, level: 'json', colour: false });
}
