/** The sections of a Markdown text. */
import type { RootContent } from 'mdast';
import { lineOf, rangeOf, type LineRange } from '../lines.js';
import { isNote } from '../notes.js';
import type { MarkdownDocument } from './document.js';

const LABEL = /^\s*(?:[^:]{1,60}:[*_\s]*|(?:\*\*|__)[^*_]{1,60}(?:\*\*|__)\s*)$/;

/** A heading with all that is below it, subsections included. Or a label, such as "Progress:", with its list. */
export interface Section extends LineRange {
  /** As it is written, without emphasis. */
  title: string;
  /** Its words in lower case. Numbers, emoji, images, tags and the addresses of links do not count. */
  name: string;
  /** Infinity for a label. */
  depth: number;
  /** The last line of the heading itself. */
  headEnd: number;
}

export const isLabel = ({ depth }: Section) => depth === Infinity;

/** In the order of the text, so those around a line come outermost first. */
export function sectionsOf({ root, lines }: MarkdownDocument): Section[] {
  const sections: Section[] = [];
  let open: Section[] = [];
  for (const [index, node] of root.children.entries()) {
    const started = sectionAt(node, root.children[index + 1], lines);
    if (node.type !== 'list') open = open.filter(({ depth }) => depth < (started?.depth ?? Infinity));
    if (started) {
      sections.push(started);
      open.push(started);
    }
    for (const section of open) section.last = rangeOf(node).last;
  }
  return sections;
}

function sectionAt(node: RootContent, next: RootContent | undefined, lines: string[]): Section | undefined {
  const { first, last } = rangeOf(node);
  // Ralph's note becomes a heading where a rule follows it.
  if (node.type === 'heading' && !isNote(lineOf(lines, first))) {
    const written = lineOf(lines, first).replace(/^\s*#+\s|\s#+\s*$/g, '');
    return { ...named(written), depth: node.depth, first, last, headEnd: last };
  }
  if (node.type !== 'paragraph' || next?.type !== 'list' || !LABEL.test(lineOf(lines, last))) return undefined;
  return { ...named(lineOf(lines, last)), depth: Infinity, first: last, last, headEnd: last };
}

function named(written: string): Pick<Section, 'title' | 'name'> {
  const words = written.replace(/!\[[^[\]]*\]\([^()]*\)|\]\([^()]*\)|\]\[[^[\]]*\]|<[^<>]*>|:\w+:/g, '');
  return {
    title: written.replaceAll('**', '').trim(),
    name: words
      .replace(/\P{L}+/gu, ' ')
      .trim()
      .toLowerCase(),
  };
}

export function contains({ first, last }: LineRange, line: number): boolean {
  return first <= line && line <= last;
}
