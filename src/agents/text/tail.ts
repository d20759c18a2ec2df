export const MAX_ANSWER_CHARS = 1024 * 1024;
export const MAX_ERROR_CHARS = 2000;
const MAX_MESSAGE_CHARS = 16_000;

export function endOf(text: string, maxChars = MAX_MESSAGE_CHARS): string {
  return text.trim().slice(-maxChars);
}

/** The end of an output of any length, in bounded memory. */
export class Tail {
  private older: string[] = [];
  private newer: string[] = [];
  private newerChars = 0;

  constructor(private readonly maxChars: number) {}

  add(line: string): void {
    this.newer.push(line);
    this.newerChars += line.length + 1;
    if (this.newerChars < this.maxChars) return;
    // Dropping a whole generation at a time copies nothing, however much is printed.
    this.older = this.newer;
    this.newer = [];
    this.newerChars = 0;
  }

  text(): string {
    return endOf([...this.older, ...this.newer].join('\n'), this.maxChars);
  }
}
