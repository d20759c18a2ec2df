/** Puts anyone's text into comments, pull requests and summaries, where it must stay text. */
import { visit } from 'unist-util-visit';
import { listed } from './figures.js';
import { type Edit, parse, rewrite, spanOf } from './markdown-tree.js';
import { clip, oneLine } from './shorten.js';

/** A zero-width space: people read past it, and GitHub's patterns do not. */
const BREAK = '\u200b';
/** GitHub's parser counts no further than this in a fence, and no further than 80 in inline code. */
const MAX_FENCE = 255;
const MAX_SHORT_CODE_CHARS = 200;
const LONG_BACKTICK_RUN = /`{40}(?=`)/g;

const CONTROLS = /[^\P{Cc}\t\n]|\p{Bidi_Control}|\ufeff/gu;
/** An `@` that GitHub reads as a mention. The `@` in an email address is none, but one right after an address is. */
const MENTION = /@(?<=(?:^|[^a-z0-9]|@[\w.-]+)@)(?=[a-z0-9])/gi;
const KEYWORD = '(?<![a-z0-9])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)';
const ISSUE = String.raw`#\d|gh\\?-\d|[a-z0-9][^\s#]{0,150}(?:#|/(?:issues|pull)/)\d`;
const CLOSING_IN_PLAIN_TEXT = new RegExp(String.raw`${KEYWORD}(?![a-z0-9])[\s:]*(?=${ISSUE})`, 'gi');
/** In Markdown, emphasis may stand between the keyword and the issue, and any link may lead to an issue. */
const CLOSING_IN_MARKDOWN = new RegExp(String.raw`${KEYWORD}(?![a-z0-9])(?=[^a-z0-9]*(?:\[|${ISSUE}))`, 'gi');
const SKIP_CI_TAG = /\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi;
const SKIP_CI_TRAILER = /\b(skip)-(checks[ \t]*:)/gi;

/** What could start HTML, code or a link definition, and entities, which could spell a mention or a closing keyword. */
const ACTIVE_SYNTAX = /\\[^\w\s]|[<`]|\](?=:)|&(?!(?:amp|lt|gt|quot|#96|#93);)(?=#?\w{1,32};)/g;
/** These are escaped as entities, since a backslash would become part of a bare URL that stands just before it. */
const ENTITIES: Record<string, string> = { '<': '&lt;', '&': '&amp;', '`': '&#96;', ']': '&#93;' };
/** Code at the start of a word, where no address or escape can take its first backtick. */
const SIMPLE_CODE = /(?<=(?:^| )[("'*]{0,3})`([^`]+)`(?!`)/;
const BLOCK_START = /^(?:(?:#+|[*+-]|\d+[.)])(?: |$)|>|~~~|[ *_=-]+$|\[[ x]\])/i;

/**
 * Ordinary Markdown that mentions nobody, closes no issue, holds no HTML, loads no image and leaves nothing open.
 * Set it between blank lines, unindented.
 */
export function prose(text: string): string {
  const source = printable(text)
    .replace(/<!(?=--\s*\/?ralph)/gi, `<!${BREAK}`)
    .trim();
  const defused = defuseAroundCode(source);
  // Escaping can change what is code, so the result is believed only if a second pass finds nothing to do.
  const settled = defused !== undefined && (defused === source || defuseAroundCode(defused) === defused);
  return settled ? defused : fence(source);
}

/** Like `prose`, on one line that is safe in a table cell or a list item. A link shows its address. */
export function inline(text: string): string {
  const line = oneLine(printable(text))
    .split(SIMPLE_CODE)
    .map((part, index) => (index % 2 === 1 ? code(part) : escapePipes(defuse(part).replaceAll('](', `]${BREAK}(`))))
    .join('');
  // A trailing backslash would escape whatever the caller puts next.
  return line.replace(BLOCK_START, `${BREAK}$&`).replace(/\\$/, `\\${BREAK}`);
}

/** The words of a line that `inline` has made safe, as they were. They are not safe to post. */
export function unescaped(line: string): string {
  const characters = new Map(Object.entries(ENTITIES).map(([character, entity]) => [entity, character]));
  return line
    .replaceAll(BREAK, '')
    .replaceAll('\\|', '|')
    .replace(/&#?\w+;/g, (entity) => characters.get(entity) ?? entity);
}

/** Inline code on one line. A `|` is escaped for a table, and shows its backslash anywhere else. */
export function code(text: string): string {
  return exactCode(printable(text).replaceAll('\\|', `\\${BREAK}|`).replaceAll('|', '\\|'));
}

/** Like `code`, for a path or a command of any length. */
export function shortCode(text: string): string {
  return code(clip(text, MAX_SHORT_CODE_CHARS));
}

/** Like `code`, with each `|` as it is, so that a command can be copied. Not for a table. */
export function exactCode(text: string): string {
  const content = oneLine(printable(text)).replace(LONG_BACKTICK_RUN, `$&${BREAK}`);
  if (content === '') return '';
  const ticks = '`'.repeat(longestRun(content, /`+/g) + 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

/** A code block that holds exactly this text, with a final newline if it had none. Start it on a line of its own. */
export function fence(text: string, language = ''): string {
  const backticks = longestRun(text, /`+/g);
  const tildes = longestRun(text, /~+/g);
  if (Math.min(backticks, tildes) >= MAX_FENCE) return fence(text.replace(LONG_BACKTICK_RUN, `$&${BREAK}`), language);
  const bar = backticks < MAX_FENCE ? '`'.repeat(Math.max(3, backticks + 1)) : '~'.repeat(Math.max(3, tildes + 1));
  const content = text === '' || text.endsWith('\n') ? text : `${text}\n`;
  return `${bar}${/^[\w+#.-]+$/.test(language) ? language : ''}\n${content}${bar}`;
}

/** For titles and commit messages, which are not Markdown. Harmless text comes back unchanged. */
export function plain(text: string): string {
  return printable(text)
    .replace(MENTION, `@${BREAK}`)
    .replace(CLOSING_IN_PLAIN_TEXT, (keyword) => `${keyword}${/\s$/.test(keyword) ? '' : ' '}issue `)
    .replace(SKIP_CI_TAG, '($1)')
    .replace(SKIP_CI_TRAILER, '$1 $2');
}

export function isPlain(text: string): boolean {
  return plain(text) === text;
}

/** Cells are Markdown already: pass anyone else's text through `inline` or `code`. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text = '') => escapePipes(text.replace(/[\r\n]+/g, ' '));
  const row = (cells: readonly string[]) => `| ${header.map((_, column) => cell(cells[column])).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(row).join('\n');
}

/** Leaves the Markdown as it looks, but unable to close an issue. */
export function withoutClosing(markdown: string): string {
  return markdown.replace(CLOSING_IN_MARKDOWN, (keyword) => keyword.slice(0, 1) + BREAK + keyword.slice(1));
}

function defuseAroundCode(source: string): string | undefined {
  if (!/`|~~~|^(?: {4}| {0,3}\t)/m.test(source)) return defuse(source);
  // Read as it will be once HTML, images and definitions are escaped.
  const tree = parse(source, ['htmlFlow', 'htmlText', 'autolink', 'labelStartImage', 'definition']);
  if (!tree) return undefined;

  const kept: Edit[] = [];
  visit(tree, (node, _, parent) => {
    if (node.type !== 'code' && node.type !== 'inlineCode') return;
    const { start, end } = spanOf(node);
    const text = source.slice(start, end);
    if (node.type === 'inlineCode') {
      // On a second line, a tag would start a block of HTML.
      if (!/\n|`{40}/.test(text)) kept.push({ start, end, text });
    } else if (parent === tree) {
      const rest = text.endsWith('\n') ? '\n' : '';
      const fenced = fence(node.value && `${node.value}\n`, node.lang ?? '');
      kept.push({ start: source.lastIndexOf('\n', start) + 1, end, text: fenced + rest });
    } else if (/^[`~]{3,80}(?![`~])/.test(text)) {
      // In a list or a quote, an open fence ends with its container.
      kept.push({ start, end, text });
    }
  });
  return rewrite(source, kept, defuse);
}

function defuse(markdown: string): string {
  return withoutClosing(markdown.replace(/<(https?:\/\/[^\s<>]+)>/g, '$1'))
    .replace(ACTIVE_SYNTAX, (syntax) => ENTITIES[syntax.slice(-1)] ?? syntax)
    .replaceAll('![', `!${BREAK}[`)
    .replace(/\/@(?<=https?:\/\/[\w./-]{1,200}@)/g, '/%40')
    .replace(MENTION, `@${BREAK}`);
}

const escapePipes = (markdown: string) => markdown.replace(/\\[^]|\|/g, (syntax) => (syntax === '|' ? '\\|' : syntax));
const printable = (text: string) => text.replace(/\r\n?/g, '\n').replace(CONTROLS, '');

function longestRun(text: string, runs: RegExp): number {
  return (text.match(runs) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

const MAX_NAMES = 30;
const MAX_NAME_CHARS = 200;

/** Names as code, in a list of bounded length. */
export function codeList(names: string[]): string {
  const shown = names.map((name) => code(clip(name, MAX_NAME_CHARS)));
  return listed(shown, MAX_NAMES);
}
