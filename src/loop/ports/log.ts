export const TAGS = ['file', 'tool', 'grep', 'git', 'event', 'PASS', 'FAIL', 'ralph', 'think', 'other'] as const;
export type Tag = (typeof TAGS)[number];

/** One thing that happened. `think` and `other` show only at the higher log levels. */
export interface Activity {
  tag: Tag;
  text: string;
}

/** Text may be anyone's: the log redacts it and keeps it from being read as a command. */
export interface Log {
  say(tag: Tag, text: string): void;
  /** One line of an agent's output, and what it means. */
  stream(raw: string, activities: Activity[]): void;
  warn(text: string): void;
  /** Ends the current section, if any, and starts another. */
  section(title: string): void;
}
