/** What is particular to the Markdown that repositories write for agents: front matter, and `@path` imports. */
import { visit } from 'unist-util-visit';
import { parseBlocks, rewrite, spanOf, type Edit } from '../../text/markdown-tree.js';

const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/**
 * An import follows a space or a piece of Markdown's syntax, and the punctuation after it belongs to the sentence. A
 * backslash keeps a space in the path.
 */
const IMPORT = /(?<=^|[\s*_~[\])>|]|\\\S)@((?:\\ |[^\s\\`*\]<|])+)(?<![.,;:!?)_])/g;
const COMMENT = /<!--.*?-->/gs;
const MAX_PARSER_WORK = 50_000_000;

export function splitFrontMatter(text: string): { frontMatter: string; body: string } {
  const [whole = '', frontMatter = ''] = FRONT_MATTER.exec(text) ?? [];
  return { frontMatter, body: text.slice(whole.length) };
}

/** The paths that a text imports, and the text without comments and with each import as code, which no program follows. */
export function takeImports(text: string): { text: string; imports: string[] } {
  const bodyStart = text.length - splitFrontMatter(text).body.length;
  const kept: Edit[] = [{ start: 0, end: bodyStart, text: text.slice(0, bodyStart) }];
  const tree = parseBlocks(text, MAX_PARSER_WORK);
  if (tree) {
    visit(tree, (node) => {
      const { start, end } = spanOf(node);
      if (node.type === 'code' || node.type === 'inlineCode') kept.push({ start, end, text: text.slice(start, end) });
    });
  }

  const imports: string[] = [];
  const asCode = (mention: string, path: string) => {
    imports.push(path.replaceAll('\\ ', ' ').replace(/#.*/, ''));
    return `\`${mention}\``;
  };
  return { text: rewrite(text, kept, (prose) => prose.replace(COMMENT, '').replace(IMPORT, asCode)), imports };
}
