/** Makes text fit. */

const ELLIPSIS = '…';

/** The start of a text, in at most `maxChars` with the mark. Redact before clipping, and escape after. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 1 ? '' : text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '') + ELLIPSIS;
}

/** The end of a text, likewise. */
export function clipTail(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 1 ? '' : ELLIPSIS + text.slice(text.length - maxChars + 1).replace(/^[\udc00-\udfff]/, '');
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
