/** What an evaluation shows while it runs: a line for each finished step and, on a terminal, a live one below. */
import { clip, oneLine } from '../../text/shorten.js';
import type { Terminal } from '../screen/terminal.js';

const MAX_LINE_CHARS = 300;

export interface Progress {
  /** Replaces the live line. A function is asked again every second. */
  show(text: string | (() => string)): void;
  say(text: string): void;
  end(): void;
}

export function startProgress(terminal: Terminal): Progress {
  const safe = (text: string) => clip(oneLine(terminal.sanitiser.logLine(text)), MAX_LINE_CHARS);
  let live = () => 'starting';
  const end = terminal.showLive(() => safe(live()));
  process.on('exit', end);
  return {
    show(text) {
      live = typeof text === 'string' ? () => text : text;
      terminal.redraw();
    },
    say: (text) => terminal.log.say('ralph', safe(text)),
    end,
  };
}
