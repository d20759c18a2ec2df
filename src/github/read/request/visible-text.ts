/** What a maintainer sees when GitHub renders a text. They approve only that, so only that may reach a prompt. */
import type { Nodes, Root } from 'mdast';
import { visit } from 'unist-util-visit';
import { type Edit, parse, rewrite, spanOf } from '../../../text/markdown-tree.js';

const TOO_INTRICATE = '(Left out: this text is too intricate for Ralph to tell which parts of it are visible.)';

const INVISIBLE = String.raw`[\p{DI}\ufff9-\ufffb]|[^\P{Cc}\t\n\r]`;
const JOINING_SCRIPTS = 'Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr Tibt';
const JOINING_LETTER = JOINING_SCRIPTS.replace(/(\w+) ?/g, String.raw`\p{scx=$1}`);
const asTags = (name: string) => name.replace(/./g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));
/** Invisible characters that shape the visible one before them. Never a run of them, which could spell a message. */
const SHAPING = [
  String.raw`\u{1f3f4}(?:${['gbeng', 'gbsct', 'gbwls'].map(asTags).join('|')})\u{e007f}`,
  String.raw`(?<=\p{ExtPict})[\ufe0e\ufe0f]|\ufe0f\u20e3`,
  String.raw`(?<=\p{ExtPict}[\ufe0f\p{EMod}]?)\u200d(?=\p{ExtPict})`,
  String.raw`(?<=[${JOINING_LETTER}])(?<!\p{DI})[\u180b-\u180f\u200c\u200d]`,
  String.raw`(?<=\p{sc=Han})\p{Variation_Selector}`,
].join('|');
const HAS_INVISIBLE = new RegExp(INVISIBLE, 'u');
const SHAPING_OR_INVISIBLE = new RegExp(`(${SHAPING})|${INVISIBLE}`, 'gu');

const NUMERIC_ENTITY = /&#(x[\da-f]+|\d+);?/gi;
const INVISIBLE_ENTITY =
  /&(?:zwn?j|lrm|rlm|shy|af|i[ct]|ZeroWidthSpace|NoBreak|ApplyFunction|Invisible(?:Times|Comma)|Negative\w{4,8}Space);/g;

/** Without one of these nothing can be hidden, and most comments have none. */
const MAY_HIDE = [
  /<[a-z!?/]/i, // HTML
  /!\[|\]:|\[\s*\]\(|\]\((?![^\s()<\\]*\))/, // an image, a definition, or a link with no text or with a title
  /(?:^|[\r\n])[^\r\n`~]*[`~]{3,}(?![`~])[ \t]*[^ \t\r\n]+[ \t]+\S/, // words after a fence's language
  /-[ \t]*[|:]|[|:][ \t]*-/, // a table
];
const MAY_HOLD_CODE = /`|~~~| {4}|\t/;

// Each alternative also matches markup that is never closed, which keeps the search linear in the text's length.
const HTML_MARKUP = /<!(?=--)[^]*?(?:-->|$)|<(\/?[a-z][^\s/>]*)((?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)>?|<[!?/][^>]*>?/gi;
const ATTRIBUTE = /\s*([^\s=/]+)(?:\s*=\s*("[^"]*"?|'[^']*'?|\S*))?|\s+/g;
const SHOWN_ATTRIBUTE = /^(?:href|src|width|height|align|open|colspan|rowspan|start)$/i;

/** Drops what the rendered page does not show. Code stays exact; elsewhere CRLF becomes LF. */
export function visibleText(markdown: string): string {
  // The parser does not count a byte order mark in its offsets.
  const source = markdown.replace(/^\ufeff+/, '');
  if (!MAY_HIDE.some((syntax) => syntax.test(source))) {
    const visible = visibleCharacters(source);
    if (visible === source || !MAY_HOLD_CODE.test(source)) return visible;
  }
  const tree = parse(source);
  return tree ? rewrite(source, editsOf(tree, source), visibleCharacters) : TOO_INTRICATE;
}

/** A title is not Markdown: GitHub shows its tags and entities as they are typed. */
export function visibleTitle(text: string): string {
  return withoutInvisible(text).replace(/[\r\n]+/g, ' ');
}

function editsOf(tree: Root, source: string): Edit[] {
  const used = new Set<string>();
  visit(tree, (node) => {
    if (node.type === 'linkReference' || node.type === 'imageReference') used.add(node.identifier);
    if (node.type === 'footnoteReference') used.add(`^${node.identifier}`);
  });
  const edits: Edit[] = [];
  visit(tree, (node) => {
    edits.push(...editsFor(node, source, used));
  });
  return edits;
}

/** A definition takes its label out of `used`, since only the first of that label counts. */
function editsFor(node: Nodes, source: string, used: Set<string>): Edit[] {
  const { start, end } = spanOf(node);
  const becomes = (text: string, from = start) => [{ start: from, end, text: visibleCharacters(text) }];
  switch (node.type) {
    case 'inlineCode':
      return [{ start, end, text: source.slice(start, end) }];
    case 'code': {
      const text = source.slice(start, end);
      // What follows the language on the opening line is not rendered.
      return [{ start, end, text: node.meta ? text.replace(/^([`~]+[ \t]*[^ \t]*)[^\r\n]*/, '$1') : text }];
    }
    case 'html': {
      const html = source.slice(start, end);
      // A browser reads an open comment on past the block that holds it.
      const open = html.lastIndexOf('<!--') > html.lastIndexOf('-->');
      return [{ start, end: open ? source.length : end, text: visibleCharacters(visibleHtml(html)) }];
    }
    case 'image':
      return becomes(`![](${node.url})`);
    case 'imageReference':
      return becomes(`![][${node.label ?? node.identifier}]`);
    case 'link': {
      const last = node.children.at(-1);
      if (!last || /^\[\s*\]/.test(source.slice(start, end))) return becomes('');
      return node.title ? becomes(`](${node.url})`, spanOf(last).end) : [];
    }
    case 'definition':
      if (!used.delete(node.identifier)) return becomes('');
      return node.title ? becomes(`[${node.label ?? node.identifier}]: ${node.url}`) : [];
    case 'footnoteDefinition':
      return used.delete(`^${node.identifier}`) ? [] : becomes('');
    case 'table':
      return node.children
        .flatMap((row) => row.children.slice(node.align?.length))
        .map((surplusCell) => ({ ...spanOf(surplusCell), text: '' }));
    default:
      return [];
  }
}

function visibleHtml(html: string): string {
  return html.replace(HTML_MARKUP, (_, tag: string | undefined, attributes: string | undefined = '') => {
    if (tag === undefined) return '';
    const shown = attributes.replace(
      ATTRIBUTE,
      (attribute, name: string | undefined, value: string | undefined = '') =>
        name === undefined || (SHOWN_ATTRIBUTE.test(name) && !/\s/.test(value)) ? attribute : '',
    );
    return `<${tag}${shown}>`;
  });
}

function visibleCharacters(text: string): string {
  const withoutEntities = text.replace(INVISIBLE_ENTITY, '').replace(NUMERIC_ENTITY, (entity, digits: string) => {
    const codePoint = Number(`0${digits}`);
    return codePoint <= 0x10ffff && HAS_INVISIBLE.test(String.fromCodePoint(codePoint)) ? '' : entity;
  });
  return withoutInvisible(withoutEntities).replaceAll('\r\n', '\n');
}

function withoutInvisible(text: string): string {
  return HAS_INVISIBLE.test(text) ? text.replace(SHAPING_OR_INVISIBLE, '$1') : text;
}
