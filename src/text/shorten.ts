/** Makes text fit. */

const ELLIPSIS = '…';

/** The start of a text, in at most `maxChars` with the mark. Redact before clipping, and escape after. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 1 ? '' : text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, '') + ELLIPSIS;
}

/** Like `clip`, and between two words where that loses little. */
export function clipAtWord(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : clip(text, maxChars).replace(/[ ,;:]+\S{0,20}…$/, ELLIPSIS);
}

/** The end of a text, as `clip` gives the start. */
export function clipTail(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 1 ? '' : ELLIPSIS + text.slice(text.length - maxChars + 1).replace(/^[\udc00-\udfff]/, '');
}

/** Both ends of a text, with a line between them that says how much is left out. An instruction often comes last. */
export function clipMiddle(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const mark = (count: number) => `\n[${count} characters left out]\n`;
  const half = Math.floor((maxChars - mark(text.length).length) / 2);
  const [start, end] = [clip(text, half), clipTail(text, half)];
  return start + mark(text.length - start.length - end.length + 2 * ELLIPSIS.length) + end;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
