/** A commit's whole message: its subject, its body, and one block of trailers. */
import { CONVENTIONAL_PREFIX, type SubjectStyle } from '../config/subject-style.js';
import { plain } from '../text/markdown.js';
import { clipAtWord, oneLine } from '../text/shorten.js';
import { MAX_SUBJECT_CHARS, styled } from './titles.js';

export interface MessageOptions {
  /** Ralph's own trailers. One without a value is left out. */
  trailers: Record<string, string | undefined>;
  /** `exact` leaves the subject as it is, for a repository that has a rule of its own for messages. */
  style: SubjectStyle | 'exact' | undefined;
  /** `Name <address>`, for the DCO trailer. */
  signOff: string | undefined;
}

const TRAILER = /^[a-z][a-z\d-]*: +\S.*(?:\n[ \t]+\S.*)*$/i;
/** Conventional Commits puts this footer among the trailers, but git parses no block of trailers that holds it. */
const BREAKING_CHANGE = /^BREAKING[ -]CHANGE: /;
const REFERENCE = /^[a-z-]+ (?:issue )?#\d+$/i;
const MARKED_AS_BREAKING = /^\w+(?:\([^()\n]+\))?!: /;
const ADDRESS = /(<[^\s<>@]+@[\w.-]+>)/;

export function commitMessage(message: string, { trailers, style, signOff }: MessageOptions): string {
  const [first = '', ...rest] = plainButForAddresses(message).trim().split('\n');
  const whole = style === 'exact' ? first : styled(first, style);
  const subject = style === 'exact' ? whole : clipAtWord(whole, MAX_SUBJECT_CHARS);
  const { body, given } = splitTrailers(rest.join('\n').trim());
  const block = [
    // The iteration count is read back from the `Ralph-` trailers, so an agent may not write them.
    ...given.filter((line) => !/^Ralph-/i.test(line)),
    ...Object.entries(trailers).flatMap(([name, value]) => (value ? `${name}: ${oneLine(plain(value))}` : [])),
    ...(signOff ? [signOffLine(signOff)] : []),
  ];
  const paragraphs = [subject, subject !== whole && whole, body, [...new Set(block)].join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

export const signOffLine = (identity: string) => `Signed-off-by: ${identity}`;

/** Release tools read only the squashed commit, so its title gets the `!` if any of the squashed commits had one. */
export function withBreakingMark(title: string, messages: string[]): string {
  const isBreaking = messages.some((message) => MARKED_AS_BREAKING.test(message));
  return isBreaking ? title.replace(CONVENTIONAL_PREFIX, (prefix) => prefix.replace(/!?: $/, '!: ')) : title;
}

/** Keeps what the squashed commits say of breaking changes and of who helped. */
export function squashedBody(issue: number, messages: string[], signOff: string | undefined): string {
  const lines = [
    ...new Set(
      messages.flatMap((message) =>
        plainButForAddresses(message)
          .split(/\r?\n(?![ \t])/)
          .slice(1),
      ),
    ),
  ];
  const trailers = [
    ...lines.filter((line) => /^Co-authored-by: /i.test(line)),
    ...(signOff ? [signOffLine(signOff)] : []),
  ];
  const paragraphs = [`Closes #${issue}`, ...lines.filter((line) => BREAKING_CHANGE.test(line)), trailers.join('\n')];
  return paragraphs.filter(Boolean).join('\n\n');
}

/** A bot's address, such as `1+name[bot]@…`, would otherwise be taken for a mention and broken. */
function plainButForAddresses(message: string): string {
  const parts = message.split(ADDRESS);
  return parts.map((part, index) => (index % 2 === 1 ? part.replaceAll('\0', '') : plain(part))).join('');
}

function splitTrailers(text: string): { body: string; given: string[] } {
  const start = text.search(/(?<=^|\n\n)(?:(?!\n\n)[^])*$/);
  const entries = text.slice(start).split(/\n(?![ \t])/);
  const isFooter = (entry: string) => !TRAILER.test(entry) && (BREAKING_CHANGE.test(entry) || REFERENCE.test(entry));
  if (!entries.every((entry) => TRAILER.test(entry) || isFooter(entry))) return { body: text, given: [] };
  const footers = entries.filter(isFooter);
  return {
    body: (text.slice(0, start) + footers.join('\n')).trim(),
    given: entries.filter((entry) => !isFooter(entry)),
  };
}
