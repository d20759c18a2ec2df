/** The one renderer of the log, for both hosts. */
import picocolors from 'picocolors';
import type { LogLevel } from '../../config/settings.js';
import type { Activity, Log, Tag } from '../../loop/ports/log.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { clip, oneLine } from '../../text/shorten.js';
import { jsonLine, jsonRecord } from './json-log.js';

/** Where a host puts finished text. At the `json` level only `line` is used. */
export interface LogSink {
  line(text: string): void;
  warning(text: string): void;
  section(title: string): void;
}

export interface LogOptions {
  sink: LogSink;
  sanitiser: Sanitiser;
  level: LogLevel;
  colour: boolean;
}

export interface SteerableLog extends Log {
  setLevel(level: LogLevel): void;
}

const COLOURS = {
  file: 'blue',
  tool: 'cyan',
  grep: 'magenta',
  git: 'yellow',
  event: 'magenta',
  PASS: 'green',
  FAIL: 'red',
  ralph: 'bold',
  think: 'gray',
  other: 'dim',
} as const satisfies Record<Tag, string>;

const HIDDEN: Record<LogLevel, Tag[]> = { normal: ['think', 'other'], think: ['other'], verbose: [], json: [] };

const MAX_ACTIVITY_CHARS = 240;
/** What an agent may stream in one section, so that a runaway one cannot fill a disk or bury Ralph's own lines. */
const MAX_STREAMED = { activities: 5000, jsonChars: 20_000_000 };

export function createLog({ sink, sanitiser, level: initialLevel, colour }: LogOptions): SteerableLog {
  const palette = picocolors.createColors(colour);
  let level = initialLevel;
  let streamed = { activities: 0, jsonChars: 0, cut: false };

  const shows = (tag: Tag) => !HIDDEN[level].includes(tag);
  const label = (tag: Tag) => palette[COLOURS[tag]](`[${tag}]`);
  const safeLine = (text: string) => oneLine(sanitiser.logLine(text));
  const record = (tag: string, text: string) => sink.line(jsonRecord({ type: 'ralph', tag }, text, sanitiser));

  function say(tag: Tag, text: string): void {
    if (!shows(tag)) return;
    if (level === 'json') record(tag, text);
    else print(tag, text);
  }

  function print(tag: Tag, text: string): void {
    const [first = '', ...rest] = sanitiser.logLine(text).trimEnd().split('\n');
    sink.line(`${label(tag)} ${first}`);
    for (const line of rest) sink.line(`  ${line}`);
  }

  function cut(): void {
    if (!streamed.cut) say('ralph', "The agent's output is too long; the rest of it is left out of this section.");
    streamed.cut = true;
  }

  function streamJson(raw: string): void {
    if (streamed.jsonChars >= MAX_STREAMED.jsonChars) {
      cut();
      return;
    }
    const line = jsonLine(raw, sanitiser);
    streamed.jsonChars += line.length;
    sink.line(line);
  }

  function streamActivity({ tag, text }: Activity): void {
    if (!shows(tag)) return;
    if (streamed.activities >= MAX_STREAMED.activities) {
      cut();
      return;
    }
    streamed.activities += 1;
    // Redacting comes first, since a secret that shortening has cut in two is not recognised.
    sink.line(`${label(tag)} ${clip(safeLine(text), MAX_ACTIVITY_CHARS)}`);
  }

  return {
    say,
    stream(raw, activities) {
      if (activities.length === 0 && raw.trim() === '') return;
      if (level === 'json') streamJson(raw);
      else if (activities.length === 0) streamActivity({ tag: 'other', text: raw });
      else activities.forEach(streamActivity);
    },
    warn(text) {
      if (level === 'json') record('warning', text);
      else sink.warning(sanitiser.logLine(text));
    },
    section(title) {
      streamed = { activities: 0, jsonChars: 0, cut: false };
      if (level === 'json') record('section', title);
      else sink.section(safeLine(title));
    },
    setLevel(next) {
      level = next;
    },
  };
}
