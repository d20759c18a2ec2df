const EXCERPT_LENGTH = 3000;
const LINE_LENGTH = 400;
const LINES_BEFORE_FAILURE = 2;
const GAP = '[…]';

const FAILURE = [
  /\b(FAIL|FAILED|FAILURE|ERROR|Traceback)\b/,
  /^\s*(not ok\b|[✕✖✗×●] |E {3}|_{3,} \S.* _{3,}$)/,
  /\berror(\[\w+\]| TS\d+)?:|\d+:\d+\s+error\b|\wError\b.*:|^Error:|\bpanic(:|ked at)/,
];
// A test that passes may well have "error" in its name.
export const SUCCESS = /^\s*(ok\b|[✓✔√] |PASS\b|# Subtest:)|\b(ok|PASSED)( +\[ *\d+%\])?$/;

/**
 * The first failure, which is usually the cause, and the end, which is usually the summary. `from` is the number of a
 * line that matters more than that failure. Redact the text first.
 */
export function excerptOf(text: string, from?: number): string {
  const whole = text.trimEnd();
  if (whole.length <= EXCERPT_LENGTH) return whole;

  const lines = whole.split('\n').map((line) => (line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line));
  const failure = from ?? lines.findIndex((line) => FAILURE.some((sign) => sign.test(line)) && !SUCCESS.test(line));
  const start = Math.max(0, failure - LINES_BEFORE_FAILURE);
  const first = failure === -1 ? [] : fitting(lines.slice(start), EXCERPT_LENGTH * 0.6);
  const rest = lines.slice(start + first.length);
  const room = EXCERPT_LENGTH - [GAP, ...first, GAP].join('\n').length;
  const last = fitting(rest.reverse(), room).reverse();

  return [...(start > 0 ? [GAP] : []), ...first, ...(last.length < rest.length ? [GAP] : []), ...last].join('\n');
}

function fitting(lines: string[], room: number): string[] {
  let used = 0;
  const overflow = lines.findIndex((line) => (used += line.length + 1) > room);
  return lines.slice(0, overflow === -1 ? lines.length : overflow);
}
