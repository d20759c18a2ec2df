/** Reads anyone's Markdown in bounded time, and edits its source by the positions in the tree. */
import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

type Extension = ReturnType<typeof gfm>;
type Construct = Extract<NonNullable<Extension['text']>[string], { tokenize: unknown }>;

/** This much work takes the parser a few seconds. A checklist that fills a whole issue needs less. */
const MAX_PARSER_WORK = 50_000_000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[*+-][ \t]|\d{1,9}[.)][ \t])){200}/m;

export interface Edit {
  start: number;
  end: number;
  text: string;
}

const LINKS_AND_TAGS = [
  ...['labelStartLink', 'labelStartImage', 'labelEnd', 'gfmFootnoteCall', 'gfmPotentialFootnoteCall'],
  ...['autolink', 'wwwAutolink', 'protocolAutolink', 'htmlText'],
];

/** The syntax tree without emphasis, or undefined for text that is built to keep a parser busy for minutes. */
export function parse(markdown: string, disable: string[] = []): Root | undefined {
  if (markdown.split(/\s+/).some(isTangledAddress)) return undefined;
  const meter = workMeter(MAX_PARSER_WORK);
  const bracket = meter((events) => events * 10);
  const text = {
    ['['.charCodeAt(0)]: bracket,
    [']'.charCodeAt(0)]: bracket,
    ['<'.charCodeAt(0)]: meter(() => markdown.length / 2),
  };
  return treeOf(markdown, disable, { document: { null: [meter((events) => events)] }, text });
}

/** The tree of headings, lists and code only. Links and tags stay text, so they add nothing to the parser's work. */
export function parseBlocks(markdown: string, maxWork: number): Root | undefined {
  return treeOf(markdown, LINKS_AND_TAGS, { document: { null: [workMeter(maxWork)((events) => events)] } });
}

function treeOf(markdown: string, disable: string[], meters: Extension): Root | undefined {
  if (DEEP_NESTING.test(markdown)) return undefined;
  const unneeded = { disable: { null: ['attention', 'strikethrough', 'emailAutolink', ...disable] } };
  try {
    return fromMarkdown(markdown, {
      extensions: [gfm(), unneeded, meters],
      // The transforms only find more links, and make nodes that have no position.
      mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
    });
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/**
 * The parser looks back over all it has read at each line and bracket, and ahead at each `<`. These constructs match
 * nothing and add up that work. Fenced code costs none, so a long pasted log is still read.
 */
function workMeter(maxWork: number): (cost: (eventsSoFar: number) => number) => Construct {
  let work = 0;
  return (cost) => ({
    tokenize(_effects, _ok, nok) {
      work += cost(this.events.length);
      if (work > maxWork) throw new RangeError('Too intricate to parse');
      return nok;
    },
  });
}

/** A bare address is read to its end again from each start, and from each mark in a run of punctuation. */
function isTangledAddress(word: string): boolean {
  if (word.length < 500 || !/www\.|:\/\//i.test(word)) return false;
  return word.split(/www\./i).length > 50 || /[!-/:-@[-`{-~]{201}/.test(word);
}

export function spanOf({ position }: Nodes): { start: number; end: number } {
  return { start: position?.start.offset ?? 0, end: position?.end.offset ?? 0 };
}

/** Applies edits to a source, and `between` to the rest. An edit that starts inside an earlier one is dropped. */
export function rewrite(source: string, edits: Edit[], between: (text: string) => string): string {
  let result = '';
  let done = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    result += between(source.slice(done, start)) + text;
    done = end;
  }
  return result + between(source.slice(done));
}
