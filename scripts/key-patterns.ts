/**
 * Regular expressions for the keys that a run refuses. They match a part of what `nearMiss` does: one for two typos
 * in a key would run to tens of kilobytes.
 */

/** A key of this many letters is taken for any name that starts with it. */
const SHORTEST_START = 7;
const ANY_LETTER = '[a-z]';

/** `max_cost_usd`, `max-cost-usd` and `maxCostUsd`. */
export function spellingsOf(name: string): string {
  return lettersOf(name).join('');
}

/** Those spellings with a letter added, dropped, changed or swapped with the next, or with the end left off. */
export function misspellingsOf(name: string): string {
  const letters = lettersOf(name);

  function from(index: number): string {
    const [letter, next, ...rest] = letters.slice(index);
    if (letter === undefined) return `${ANY_LETTER}?`;
    const choices = [
      letter + from(index + 1),
      `${ANY_LETTER}?(?:${letter})?${next ?? ''}${rest.join('')}`,
      ...(next === undefined ? [] : [`_?${next}${letter}${rest.join('')}`]),
      ...(index >= SHORTEST_START ? [''] : []),
    ];
    return `(?:${choices.join('|')})`;
  }
  return from(0);
}

/** A pattern for each letter. The first of a word may be a capital, and follow a separator. */
function lettersOf(name: string): string[] {
  return name.split('_').flatMap((word) => {
    const [first = '', ...rest] = word.split('');
    return [`[-_]?[${first}${first.toUpperCase()}]`, ...rest];
  });
}
