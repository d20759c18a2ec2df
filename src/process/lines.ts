export const MAX_LINE_LENGTH = 2 * 1024 * 1024;

export interface LineSplitter {
  write(text: string): void;
  /** Passes on a last line that has no line ending. */
  end(): void;
}

/** Unlike `readline`, it never holds more than `MAX_LINE_LENGTH`: the rest of a longer line is dropped. */
export function splitLines(onLine: (line: string) => void): LineSplitter {
  let pending = '';

  function keep(text: string, from: number, to: number) {
    const room = MAX_LINE_LENGTH - pending.length;
    if (room > 0) pending += text.slice(from, Math.min(to, from + room));
  }

  function flush() {
    const line = pending;
    pending = '';
    onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
  }

  return {
    write(text) {
      let from = 0;
      for (let to = text.indexOf('\n'); to !== -1; to = text.indexOf('\n', from)) {
        keep(text, from, to);
        flush();
        from = to + 1;
      }
      keep(text, from, text.length);
    },
    end() {
      if (pending !== '') flush();
    },
  };
}
