/** Finds the `ralph` commands that a text tells an agent to run, and that a hat does not have. */

export const TOOL_COMMANDS = {
  task: ['add', 'ensure', 'list', 'ready', 'show', 'start', 'close', 'fail', 'reopen'],
  memory: ['add', 'list', 'search', 'prime', 'show', 'delete', 'init'],
};

/** Where a shell command can begin. Elsewhere "ralph" is usually a name in a sentence. */
const CALL =
  /(?:^[ \t]*(?:[-*$] |\d+\. )?|[`(]|(?:[;|&:]|\b(?:[Rr]un|[Uu]se|[Cc]all|via|with)) +["']?)ralph((?: +[a-z][a-z-]*){1,3})/gm;

export function missingCommands(text: string): string[] {
  const missing = Array.from(text.matchAll(CALL), ([, words = '']) => missingPart(words.trim().split(/ +/)));
  return [...new Set(missing.flatMap((words) => (words ? `ralph ${words}` : [])))];
}

function missingPart([command = '', group, action]: string[]): string | undefined {
  if (command === 'emit') return undefined;
  if (command !== 'tools') return command;
  if (group === undefined || group === 'to') return undefined;
  if (group !== 'task' && group !== 'memory') return `tools ${group}`;
  return action === undefined || TOOL_COMMANDS[group].includes(action) ? undefined : `tools ${group} ${action}`;
}
