import type { Activity, Tag } from '../../loop/ports/log.js';

const MAX_CHARS = 200;

/** What the agents' file tools do, by their names in lower case. Codex has one tool, and names the kind of change. */
const FILE_TOOLS = {
  read: ['read', 'read_file', 'view'],
  wrote: ['write', 'write_file', 'create', 'add'],
  edited: ['edit', 'multiedit', 'notebookedit', 'replace', 'update'],
  deleted: ['delete'],
};

/** What one line of a CLI's stream is, and what it means. */
export interface Description {
  kind: string;
  activities: Activity[];
  /** A few characters of a message that follows whole, and so not for the log. */
  isFragment?: boolean;
}

/** One readable line, from text of any shape. */
export function activity(tag: Tag, text: string): Activity {
  const line = text
    .trim()
    .slice(0, MAX_CHARS * 10)
    .replace(/\s+/g, ' ');
  if (line.length <= MAX_CHARS) return { tag, text: line };
  // The log redacts only whole secrets, so the cut never leaves part of a word.
  return { tag, text: `${line.slice(0, line.lastIndexOf(' ', MAX_CHARS) + 1)}…` };
}

/** The line is not shortened here: most log levels never show it, and there may be millions. */
export function unrecognised(line: string): Activity[] {
  return line ? [{ tag: 'other', text: line }] : [];
}

/** Undefined unless the tool is known to read or change the file. */
export function fileActivity(tool: string, path: string): Activity | undefined {
  const [verb] = Object.entries(FILE_TOOLS).find(([, tools]) => tools.includes(tool.toLowerCase())) ?? [];
  return verb && path ? activity('file', `${verb} ${path}`) : undefined;
}

/** Agents name files by absolute paths, and people know them by their paths in the repository. */
export function withRelativePaths(activities: Activity[], root: string): Activity[] {
  return activities.map(({ tag, text }) => ({
    tag,
    text: tag === 'file' || tag === 'grep' ? text.replaceAll(` ${root}/`, ' ') : text,
  }));
}

export function shellActivity(command: string): Activity {
  const proper = command.trim().replace(/^cd \S+ && /, '');
  if (/^ralph emit\s/.test(proper)) return activity('event', proper.slice('ralph emit'.length));
  if (/^git\s/.test(proper)) return activity('git', proper);
  return activity(/^(rg|grep|find|fd)\s/.test(proper) ? 'grep' : 'tool', proper);
}
