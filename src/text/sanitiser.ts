/** Sees all text that leaves: it removes secrets, and keeps log lines from being read as commands. */

export interface Sanitiser {
  /** Masks known secrets, and whatever has the shape of a well-known token or a private key. */
  redact(text: string): string;
  /** Masks known secrets only. For commits, where an example token is legitimate. */
  redactKnown(text: string): string;
  /** Whether `redactKnown` would mask anything. */
  holdsSecret(text: string): boolean;
  /** Redacted, free of terminal controls, and no workflow command on any of its lines. */
  logLine(text: string): string;
  /** Makes more secrets known. Those that `pass_env` names are known only once the settings file is read. */
  addKnown(secrets: string[]): void;
  /** From now on `redact` masks these too. `redactKnown` does not, since a guess must not rewrite source code. */
  learn(suspected: string[]): void;
}

type Span = [start: number, end: number];

const MASK = '***';
/** Shorter values occur in ordinary text by chance. */
export const MIN_SECRET_LENGTH = 8;
const MIN_LINE_LENGTH = 16;
const PEM_ARMOUR = /^-----[A-Z ]+-----$/;
const LINE_BREAK = /\r\n?|[\n\u0085\u2028\u2029]/;

// Each shape either cannot fail after a bounded prefix or cannot start inside itself, which keeps the search linear.
const WORD_START = String.raw`(?<=^|[^\w-]|\\[nrt])`;
const KEY_LABEL = '[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----';
const TOKEN_SHAPES = new RegExp(
  [
    String.raw`gh[pousr]_[A-Za-z0-9]{30,}`,
    String.raw`github_pat_\w{30,}`,
    String.raw`glpat-[\w-]{20,}`,
    String.raw`npm_[A-Za-z0-9]{36,}`,
    String.raw`pypi-AgE[\w-]{50,}`,
    String.raw`xox[abeprs]-[A-Za-z0-9-]{20,}`,
    String.raw`[rs]k_live_[A-Za-z0-9]{20,}`,
    String.raw`${WORD_START}sk-(?:(?:ant|proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,})`,
    String.raw`${WORD_START}A[KS]IA[A-Z0-9]{16}\b`,
    String.raw`${WORD_START}AIza[\w-]{35,}`,
    String.raw`${WORD_START}(?:ghs_\d+_)?eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`,
    String.raw`-----BEGIN ${KEY_LABEL}(?:(?!-----)[^]){0,20000}-----END ${KEY_LABEL}`,
    // A key whose end was cut off.
    String.raw`-----BEGIN ${KEY_LABEL}(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{16,})+`,
  ].join('|'),
  'g',
);

// eslint-disable-next-line no-control-regex -- ESC starts the sequences that this removes
const TERMINAL_CONTROLS = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[^\P{Cc}\t]|\p{Bidi_Control}/gu;
// The runner skips invisible characters when it looks for a command, so they neither hide one nor serve to break one.
const COMMAND_START = /^[\p{White_Space}\p{DI}]*:(?=\p{DI}*:)|#\p{DI}*#(?=\p{DI}*\[)/gu;

export function createSanitiser(secrets: string[]): Sanitiser {
  let known = spellingsOf(secrets);
  let learned: string[] = [];
  const spansOf = (values: string[], text: string) => values.flatMap((value) => occurrences(text, value));
  const redact = (text: string) => mask(text, [...spansOf([...known, ...learned], text), ...shapedSpans(text)]);

  function logLine(text: string): string {
    const redacted = redact(text);
    const printable = redacted
      .split(LINE_BREAK)
      .map((line) => line.replace(TERMINAL_CONTROLS, ''))
      .join('\n');
    // Taking out a colour code can join the halves of a secret.
    return (printable === redacted ? redacted : redact(printable))
      .split('\n')
      .map((line) => line.replace(COMMAND_START, '$& '))
      .join('\n');
  }

  return {
    redact,
    redactKnown: (text) => mask(text, spansOf(known, text)),
    holdsSecret: (text) => known.some((value) => text.includes(value)),
    logLine,
    addKnown(more) {
      known = [...new Set([...known, ...spellingsOf(more)])];
    },
    learn(suspected) {
      learned = [...new Set([...learned, ...spellingsOf(suspected)])];
    },
  };
}

function spellingsOf(secrets: string[]): string[] {
  return [...new Set(secrets.flatMap(partsOf).flatMap(encodingsOf))];
}

function partsOf(secret: string): string[] {
  const whole = secret.trim();
  if (whole.length < MIN_SECRET_LENGTH) return [];
  const lines = whole.split(LINE_BREAK).map((line) => line.trim());
  return [whole, ...lines.filter((line) => line.length >= MIN_LINE_LENGTH && !PEM_ARMOUR.test(line))];
}

function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const json = JSON.stringify(value).slice(1, -1);
  // The round trip through bytes replaces a lone surrogate, on which encodeURIComponent throws.
  const url = [encodeURIComponent(bytes.toString()), new URLSearchParams({ '': value }).toString().slice(1)];
  const base64 = [0, 1, 2].map((offset) => base64At(offset, bytes));
  return [
    value,
    json,
    json.replaceAll('/', '\\/'),
    ...url,
    ...url.map((encoded) => encoded.replace(/%../g, (escape) => escape.toLowerCase())),
    ...base64,
    ...base64.map((encoded) => encoded.replaceAll('+', '-').replaceAll('/', '_')),
    bytes.toString('base64'),
    bytes.toString('base64url'),
    // The base64 command breaks its output into lines of 76.
    ...(base64At(0, bytes).match(/.{16,76}/g) ?? []),
  ];
}

/** The base64 digits that depend on these bytes alone, when `offset` other bytes come before them. */
function base64At(offset: number, bytes: Buffer): string {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
  return encoded.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6));
}

function occurrences(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, at + value.length)) {
    spans.push([at, at + value.length]);
  }
  return spans;
}

function shapedSpans(text: string): Span[] {
  return Array.from(text.matchAll(TOKEN_SHAPES), (match) => [match.index, match.index + match[0].length]);
}

/** Overlapping spans become one mask: replacing one secret at a time would leave the rest of the other. */
function mask(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
