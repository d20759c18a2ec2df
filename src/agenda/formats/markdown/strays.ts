/** Finds lines that look like a task's box, but that Markdown does not parse as one. */
import type { Nodes } from 'mdast';
import { CONTINUE, SKIP, visit } from 'unist-util-visit';
import { lineOf, numbersIn, rangeOf } from '../lines.js';
import type { MarkdownDocument } from './document.js';

export const MISTYPED = 'its box is mistyped';
const MISTYPED_BOX = /^\s*(?:[-*+]|\d+[.)])(?:\s*\[(?:\s{2,})?\]|\[[ xX]\])\s+(?<title>\S.*)/;
const OPEN_BOX = /^[\s>]*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[[ ~/-]\]|[☐⬜])\s+(?<title>\S.*)/u;
const ROW_WITH_BOX = /^(?=.*\|\s*(?:- )?(?:\[ \]|[☐⬜]))(?<title>.*)/u;

interface Stray {
  line: number;
  title: string;
  reason: string;
}

/** Includes the lines of real boxes, which the caller knows. Fenced code and comments are not meant as tasks. */
export function straysIn({ root, lines }: MarkdownDocument): Stray[] {
  const strays: Stray[] = [];
  function search(node: Nodes, pattern: RegExp, reason: string): void {
    for (const line of numbersIn(rangeOf(node))) {
      const title = pattern.exec(lineOf(lines, line))?.groups?.title;
      if (title) strays.push({ line, title: title.trim(), reason });
    }
  }

  visit(root, (node) => {
    if (node.type === 'blockquote') {
      search(node, OPEN_BOX, 'it is quoted');
    } else if (node.type === 'table') {
      search(node, ROW_WITH_BOX, 'it is in a table');
    } else if (node.type === 'paragraph') {
      search(node, MISTYPED_BOX, MISTYPED);
      search(node, OPEN_BOX, 'it is not a list item with a box');
    } else if (node.type === 'code' && !/```|~~~/.test(lineOf(lines, rangeOf(node).first))) {
      search(node, OPEN_BOX, 'it is indented so far that it is code');
    } else if (node.type === 'html' && !node.value.trimStart().startsWith('<!--')) {
      search(node, OPEN_BOX, 'no blank line parts it from the HTML above it');
    } else {
      return CONTINUE;
    }
    return SKIP;
  });
  return strays;
}
