/** The keywords that make an Org heading a task. A file may define several sets of its own. */

interface KeywordSet {
  open: string[];
  finished: string[];
}

const STANDARD: KeywordSet = { open: ['TODO'], finished: ['DONE'] };

// People define these in their editor's settings, so a file need not declare them.
const USUAL_OPEN = [
  'TODO',
  'NEXT',
  'STARTED',
  'STRT',
  'DOING',
  'IN-PROGRESS',
  'IN_PROGRESS',
  'INPROGRESS',
  'WIP',
  'PROJ',
  'WAITING',
  'WAIT',
  'HOLD',
  'BLOCKED',
  'FIXME',
];
const USUAL_SET_ASIDE = ['CANCELLED', 'CANCELED', 'KILL', 'WONTFIX', 'DEFERRED', 'SOMEDAY', 'MAYBE', 'IDEA'];

export interface Keywords {
  sets: KeywordSet[];
  /** Those that Org itself knows in this file: the declared ones, or else TODO and DONE. */
  known: string[];
  /** Undeclared keywords that say that a task is not to be done. */
  setAside: string[];
}

/** The parser must be told the keywords, so they are looked up before it runs. */
export function keywordsOf(text: string): Keywords {
  const declared = text.match(/(?<=^[ \t]*#\+(?:SEQ_|TYP_)?TODO:).*\S/gim)?.map(keywordSet);
  const known = wordsIn(declared ?? [STANDARD]);
  const sets = declared ?? [{ open: USUAL_OPEN, finished: STANDARD.finished }];
  return { sets, known, setAside: USUAL_SET_ASIDE.filter((word) => !known.includes(word)) };
}

export function wordsIn(sets: KeywordSet[]): string[] {
  return sets.flatMap(({ open, finished }) => [...open, ...finished]);
}

export function isUsuallyOpen(word: string): boolean {
  return USUAL_OPEN.includes(word);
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
