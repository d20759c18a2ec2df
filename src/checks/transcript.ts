const HEAD_LENGTH = 2_000_000;
const TAIL_LENGTH = 1_000_000;
// Holding a line takes memory however short it is.
const LINE_OVERHEAD = 16;

export interface Transcript {
  add(line: string): void;
  text(): string;
}

/** The start and the end of a command's output. Only whole lines are dropped, so that no secret is cut in two. */
export function createTranscript(): Transcript {
  const head = emptyBlock();
  // The tail is two blocks: dropping the older one whole costs nothing, however many lines there are.
  let [older, newer] = [emptyBlock(), emptyBlock()];
  let dropped = 0;

  return {
    add(line) {
      if (newer.length >= TAIL_LENGTH) {
        dropped += older.lines.length;
        [older, newer] = [newer, emptyBlock()];
      }
      const block = head.length < HEAD_LENGTH ? head : newer;
      block.lines.push(line);
      block.length += line.length + LINE_OVERHEAD;
    },
    text() {
      const gap = dropped > 0 ? [`[${dropped} lines left out]`] : [];
      return head.lines.concat(gap, older.lines, newer.lines).join('\n');
    },
  };
}

function emptyBlock(): { lines: string[]; length: number } {
  return { lines: [], length: 0 };
}
