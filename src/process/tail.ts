const BATCH_CHARS = 16_384;
const BYTES_PER_CHAR = 2;

/**
 * The end of an output of any length. It is kept in one buffer that is written over and over: lines held as strings
 * outlive the young generation, and a flood of them swells the heap to many times what is kept.
 */
export class Tail {
  private batch = '';
  private buffer: Buffer | undefined;
  private used = 0;

  constructor(private readonly maxChars: number) {}

  add(line: string): void {
    this.batch += `${line}\n`;
    if (this.batch.length >= BATCH_CHARS) this.store();
  }

  /** The last `maxChars` characters, with a line ending after each line. The first line may have lost its start. */
  text(): string {
    const stored = this.buffer?.toString('utf16le', 0, this.used) ?? '';
    return (stored + this.batch).slice(-this.maxChars);
  }

  private store(): void {
    const maxBytes = this.maxChars * BYTES_PER_CHAR;
    const text = this.batch.slice(-this.maxChars);
    this.batch = '';
    // Twice the size, so that what is kept moves to the front only now and then.
    this.buffer ??= Buffer.allocUnsafe(2 * maxBytes);
    if (this.used + text.length * BYTES_PER_CHAR > this.buffer.length) {
      this.used = this.buffer.copy(this.buffer, 0, this.used - maxBytes, this.used);
    }
    this.used += this.buffer.write(text, this.used, 'utf16le');
  }
}
