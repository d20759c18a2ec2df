/** How a failed command is reported, to the worker and to people. */
import { exactCode, fence } from '../../text/markdown.js';
import type { CommandResult } from '../ports/checks.js';

export function failureReport({ command, ending, excerpt, logPath }: CommandResult): string {
  const how = ending === 'timed-out' ? 'ran past `check_timeout_minutes`' : 'failed';
  return `${exactCode(command)} ${how}${excerpt ? `:\n${fence(excerpt)}\nFull log: ${logPath}` : ', and printed nothing.'}`;
}

/** Removes the log's path, which differs for each attempt and is gone when the run ends. */
export function withoutLogPath(feedback: string): string {
  return feedback.replace(/\n?^Full log: .*$/gm, '');
}
