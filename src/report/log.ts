/** The one renderer of the log, for both hosts. */
import picocolors from 'picocolors';
import type { LogLevel } from '../config/settings.js';
import type { Activity, Log, Tag } from '../loop/ports/log.js';
import type { Sanitiser } from './sanitiser.js';
import { clip, oneLine } from './shorten.js';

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

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
const UNSAFE_IN_JSON = /#(?=\p{DI}*\[)|[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu;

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
    // Shortening first could cut a secret in two, and neither half would be recognised.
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

/** An agent's line as it came, but for secrets. One that is not JSON, or could not stay JSON, is wrapped. */
function jsonLine(raw: string, sanitiser: Sanitiser): string {
  if (isJson(raw)) {
    // String by string, so that a mask never takes a quote or half an escape with it.
    const redacted = raw.replace(JSON_STRING, (literal) => {
      const value = String(JSON.parse(literal));
      const safe = sanitiser.redact(value);
      return safe === value ? literal : JSON.stringify(safe);
    });
    if (!sanitiser.holdsSecret(redacted)) return inert(redacted);
  }
  return jsonRecord({ type: 'text' }, raw, sanitiser);
}

function jsonRecord(fields: Record<string, string>, text: string, sanitiser: Sanitiser): string {
  return inert(JSON.stringify({ ...fields, text: sanitiser.redact(text) }));
}

/** JSON cannot begin with `::`. What else a runner or a terminal would act on is escaped, which keeps its value. */
function inert(json: string): string {
  return json
    .replace(/[\r\n]/g, ' ')
    .replace(UNSAFE_IN_JSON, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
