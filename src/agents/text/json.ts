import { isMapping } from '../../config/files/mapping.js';

export type JsonObject = Record<string, unknown>;

/** Output made of unmatched braces would take quadratic time, so the search reads only so many characters. */
const MAX_CHARS_SEARCHED = 20_000_000;

const OPENS_OBJECT = /^\{\s*["']/;

/** The object that the whole text spells, if it spells one. */
export function parseObject(text: string): JsonObject | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isMapping(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The last JSON object in a text that may also hold prose, logs and other objects. */
export function lastObjectIn(text: string): JsonObject | undefined {
  let allowance = MAX_CHARS_SEARCHED;
  let end = text.lastIndexOf('}');
  while (end > 0 && allowance > 0) {
    const { start, matched } = openingBrace(text, end);
    const object = matched ? parseObject(text.slice(start, end + 1)) : undefined;
    // What a malformed or unfinished object holds is not an answer: it may be quoting someone else's verdict.
    if (object) return isInsideObject(text, start) ? undefined : object;

    const malformed = matched && OPENS_OBJECT.test(text.slice(start, end));
    allowance -= end - start;
    end = text.lastIndexOf('}', (malformed ? start : end) - 1);
  }
  return undefined;
}

/** Whether a value that starts at `at` belongs to an object that was opened earlier. */
function isInsideObject(text: string, at: number): boolean {
  const before = text.slice(0, at).trimEnd();
  const followsKey = before.endsWith(':') && before.slice(0, -1).trimEnd().endsWith('"');
  if (!followsKey && !before.endsWith('[') && !before.endsWith(',')) return false;
  const { start, matched } = openingBrace(text, at);
  return matched && OPENS_OBJECT.test(text.slice(start, at));
}

/** Walks back from `end`, over strings, to the brace that is open there or to where the search ends. */
function openingBrace(text: string, end: number): { start: number; matched: boolean } {
  let depth = 1;
  let inString = false;
  for (let at = end - 1; at >= 0; at--) {
    const char = text[at];
    if (char === '"' && !isEscaped(text, at)) inString = !inString;
    else if (inString && char === '\n') return { start: at, matched: false };
    else if (!inString && char === '}') depth++;
    else if (!inString && char === '{' && --depth === 0) return { start: at, matched: true };
  }
  return { start: 0, matched: false };
}

function isEscaped(text: string, at: number): boolean {
  let backslashes = 0;
  while (text[at - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 1;
}
