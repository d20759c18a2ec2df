/** The keywords that make an Org heading a task. A file may define several sets of its own. */

export interface KeywordSet {
  open: string[];
  finished: string[];
}

const STANDARD: KeywordSet = { open: ['TODO'], finished: ['DONE'] };

/** The parser must be told the keywords, so they are looked up before it runs. */
export function keywordSets(text: string): KeywordSet[] {
  const definitions = text.match(/(?<=^[ \t]*#\+(?:SEQ_|TYP_)?TODO:).*\S/gim);
  return definitions?.map(keywordSet) ?? [STANDARD];
}

function keywordSet(definition: string): KeywordSet {
  // What follows a keyword in brackets is its shortcut in Emacs.
  const words: string[] = definition.replace(/\(\S*?\)/g, '').match(/\||[^\s|]+/g) ?? [];
  const bar = words.indexOf('|');
  return bar < 0
    ? { open: words.slice(0, -1), finished: words.slice(-1) }
    : { open: words.slice(0, bar), finished: words.slice(bar + 1).filter((word) => word !== '|') };
}

export function isFinished(sets: KeywordSet[], keyword: string): boolean {
  return sets.some(({ finished }) => finished.includes(keyword));
}

/** The keyword that puts a task on one side of the bar, from the task's own set if that has one. */
export function keywordFor(sets: KeywordSet[], current: string, side: keyof KeywordSet): string {
  const own = sets.find(({ open, finished }) => open.includes(current) || finished.includes(current));
  if (own?.[side].includes(current)) return current;
  return own?.[side][0] ?? sets.flatMap((set) => set[side])[0] ?? current;
}
