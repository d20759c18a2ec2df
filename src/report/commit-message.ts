/** A commit's whole message: its subject, its body, and one block of trailers. */
import type { SubjectStyle } from '../config/subject-style.js';
import { plain } from '../text/markdown.js';
import { clipAtWord, oneLine } from '../text/shorten.js';
import { MAX_SUBJECT_CHARS, styled } from './titles.js';

export interface MessageOptions {
  /** Ralph's own. One without a value is left out. */
  trailers: Record<string, string | undefined>;
  /** `exact` leaves the subject as it is, for a repository that has a rule of its own for messages. */
  style: SubjectStyle | 'exact' | undefined;
  /** `Name <address>`, for the DCO trailer. */
  signOff: string | undefined;
}

const TRAILER = /^[a-z][a-z\d-]*: +\S.*(?:\n[ \t]+\S.*)*$/i;
/** Conventional Commits puts it among the trailers, and git takes no block that holds it. */
const BREAKING_CHANGE = /^BREAKING CHANGE: /;
const ADDRESS = /(<[^\s<>@]+@[\w.-]+>)/;

export function commitMessage(message: string, { trailers, style, signOff }: MessageOptions): string {
  const [first = '', ...rest] = plainButForAddresses(message).trim().split('\n');
  const whole = style === 'exact' ? first : styled(first, style);
  const subject = style === 'exact' ? whole : clipAtWord(whole, MAX_SUBJECT_CHARS);
  const { body, given } = splitTrailers(rest.join('\n').trim());
  const block = [
    // The iteration count is read back from these, so only Ralph writes them.
    ...given.filter((line) => !/^Ralph-/i.test(line)),
    ...Object.entries(trailers).flatMap(([name, value]) => (value ? `${name}: ${oneLine(plain(value))}` : [])),
    ...(signOff ? [signOffLine(signOff)] : []),
  ];
  const paragraphs = [subject, subject !== whole && whole, body, [...new Set(block)].join('\n')];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

export const signOffLine = (identity: string) => `Signed-off-by: ${identity}`;

/** A bot's address, such as `1+name[bot]@…`, would otherwise be taken for a mention and broken. */
function plainButForAddresses(message: string): string {
  const parts = message.split(ADDRESS);
  return parts.map((part, index) => (index % 2 === 1 ? part.replaceAll('\0', '') : plain(part))).join('');
}

function splitTrailers(text: string): { body: string; given: string[] } {
  const start = text.search(/(?<=^|\n\n)(?:(?!\n\n)[^])*$/);
  const entries = text.slice(start).split(/\n(?![ \t])/);
  if (!entries.every((entry) => TRAILER.test(entry) || BREAKING_CHANGE.test(entry))) return { body: text, given: [] };
  const breaking = entries.filter((entry) => BREAKING_CHANGE.test(entry));
  return {
    body: (text.slice(0, start) + breaking.join('\n')).trim(),
    given: entries.filter((entry) => !breaking.includes(entry)),
  };
}
