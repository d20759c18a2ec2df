import { UserError } from './user-error.js';

/** The text as parsers expect it: no byte-order mark, and LF for every line ending. Line numbers stay the same. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/** Refuses a file that would be misread, or take too long to read. */
export function assertReadable(text: string, path: string, maxCharacters: number): void {
  if (text.includes('\0')) {
    throw new UserError(`${path}:1: this is not UTF-8 text (it looks like UTF-16). Save it as UTF-8.`);
  }
  // Decoding has already lost these bytes, and writing the text back would lose them in the file too.
  const undecoded = text.indexOf('\uFFFD');
  if (undecoded >= 0) {
    throw new UserError(`${path}:${lineAt(text, undecoded)}: this line is not UTF-8 text. Save the file as UTF-8.`);
  }
  if (text.length > maxCharacters) {
    throw new UserError(`${path}: ${text.length} characters is over the limit of ${maxCharacters}. Make it shorter.`);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
