/** Parses a Markdown text into blocks, as GitHub would show them. */
import type { Root } from 'mdast';
import { UserError } from '../../../errors.js';
import { parseBlocks } from '../../../text/markdown-tree.js';

export interface MarkdownDocument {
  lines: string[];
  root: Root;
}

/** Undefined for text that is built to keep a parser busy. */
export function parseMarkdown(plain: string, maxWork: number): MarkdownDocument | undefined {
  // Text pasted from a web page or a word processor has no-break spaces where the syntax wants spaces.
  const root = parseBlocks(plain.replaceAll('\u00A0', ' '), maxWork);
  return root && { lines: plain.split('\n'), root };
}

/** A file is the repository's own, and may be far longer than an issue. So it is given all the time that it takes. */
export function parsePlanFile(plain: string, path: string): MarkdownDocument {
  const document = parseMarkdown(plain, Infinity);
  if (document) return document;
  throw new UserError(`${path}: its lists or quotations are nested too deeply to be read. Flatten them.`);
}
