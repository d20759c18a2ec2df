/** The screen: plain lines, and on a terminal one live line below them. */
import { appendFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import picocolors from 'picocolors';
import type { LogLevel } from '../../config/settings.js';
import type { HostEnvironment } from '../../process/launcher.js';
import { createLog, type LogSink, type SteerableLog } from '../../report/log/log.js';
import { createSanitiser, type Sanitiser } from '../../text/sanitiser.js';
import { knownSecrets } from '../../wiring/secrets.js';

const ERASE_LINE = '\r\x1b[K';
const REDRAW_MS = 1000;

export type Palette = ReturnType<typeof picocolors.createColors>;

export function print(...lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

export class Terminal {
  readonly secrets: string[];
  readonly sanitiser: Sanitiser;
  readonly palette: Palette;
  readonly log: SteerableLog;
  level: LogLevel = 'normal';
  logStream: NodeJS.WriteStream = process.stdout;
  private readonly logs: SteerableLog[];
  private live: (() => string) | undefined;
  private isDrawn = false;

  constructor(env: HostEnvironment, moreSecrets: string[] = []) {
    this.secrets = [...knownSecrets({}, env), ...moreSecrets];
    this.sanitiser = createSanitiser(this.secrets);
    this.palette = picocolors.createColors(isatty(process.stdout.fd) && !env.NO_COLOR && env.TERM !== 'dumb');

    const onScreen = this.createLog(this.level);
    this.logs = [onScreen];
    this.log = {
      say: (...args) => this.logs.forEach((log) => log.say(...args)),
      stream: (...args) => this.logs.forEach((log) => log.stream(...args)),
      warn: (text) => this.logs.forEach((log) => log.warn(text)),
      section: (title) => this.logs.forEach((log) => log.section(title)),
      setLevel: (level) => {
        this.level = level;
        onScreen.setLevel(level);
      },
    };
  }

  /** A log that writes to the screen alone. */
  createLog(level: LogLevel): SteerableLog {
    const { sanitiser, palette } = this;
    const sink: LogSink = {
      line: (text) => this.write(this.logStream, text),
      warning: (text) => this.write(process.stderr, `${palette.yellow('[warning]')} ${text}`),
      section: (title) => this.write(this.logStream, `\n${palette.bold(title)}`),
    };
    return createLog({ sink, sanitiser, level, colour: palette.isColorSupported });
  }

  /** From now on the log also goes to a file, at the `json` level whatever the screen shows. */
  alsoLogTo(file: string): void {
    const line = (text: string) => appendFileSync(file, `${text}\n`);
    const sink = { line, warning: line, section: line };
    this.logs.push(createLog({ sink, sanitiser: this.sanitiser, level: 'json', colour: false }));
  }

  /** Keeps `text()` on the last line until the returned function is called. */
  showLive(text: () => string): () => void {
    if (!this.palette.isColorSupported) return () => undefined;
    this.live = text;
    const timer = setInterval(() => this.redraw(), REDRAW_MS).unref();
    return () => {
      clearInterval(timer);
      this.live = undefined;
      this.erase();
    };
  }

  redraw(): void {
    this.erase();
    if (!this.live || this.level === 'json') return;
    // A line that wraps cannot be erased. A terminal that does not know its width reports none.
    const text = this.live().slice(0, (process.stdout.columns || 80) - 1);
    process.stdout.write(this.palette.inverse(text));
    this.isDrawn = true;
  }

  private write(stream: NodeJS.WriteStream, text: string): void {
    this.erase();
    stream.write(`${text}\n`);
    this.redraw();
  }

  private erase(): void {
    if (this.isDrawn) process.stdout.write(ERASE_LINE);
    this.isDrawn = false;
  }
}
