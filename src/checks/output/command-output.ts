import { Tail } from '../../process/tail.js';

const HEAD_LENGTH = 2_000_000;
const TAIL_LENGTH = 2_000_000;
// Holding a line takes memory however short it is.
const LINE_OVERHEAD = 16;

export interface CommandOutput {
  add(line: string): void;
  text(): string;
}

/** The start and the end of a command's output. Only whole lines are dropped, so that no secret is cut in two. */
export function collectOutput(): CommandOutput {
  const head: string[] = [];
  let headLength = 0;
  const tail = new Tail(TAIL_LENGTH);
  let tailLines = 0;

  return {
    add(line) {
      if (headLength < HEAD_LENGTH) {
        head.push(line);
        headLength += line.length + LINE_OVERHEAD;
      } else {
        tail.add(line);
        tailLines += 1;
      }
    },
    text() {
      const end = tail.text();
      const isCut = end.length === TAIL_LENGTH;
      const kept = end.split('\n').slice(isCut ? 1 : 0, -1);
      const gap = isCut ? [`[${tailLines - kept.length} lines left out]`] : [];
      return head.concat(gap, kept).join('\n');
    },
  };
}
