/** The line that says how a task stands, such as `- **Status**: [ ] pending`. */
import { BOX, isTick } from './boxes.js';

const FINISHED = 'completed?|done|finished|implemented';
export const DROPPED =
  "skipped|removed|not needed|shelved|discarded|cancell?ed|dropped|deferred|obsolete|out[- ]of[- ]scope|won'?t (?:do|fix)";
const UNFINISHED = 'pending|open|to[- ]?do|not[- ]started|in[-_ ]progress|blocked';

const STATUS_LINE = new RegExp(
  `^(?<label>\\s*(?:[-*+]\\s+)?[*_]*status(?:[*_]*:|:[*_]+)[*_]*\\s*)(?:(?<box>${BOX.source})|(?<sign>\\p{Extended_Pictographic}\\uFE0F?))?\\s*` +
    `(?:(?<word>(?<finished>${FINISHED})|(?<dropped>${DROPPED})|${UNFINISHED})\\b)?(?<rest>.*)`,
  'iu',
);

export interface StatusLine {
  hasBox: boolean;
  isFinished: boolean;
  /** The word that says that the task is not to be done. */
  dropped?: string;
  written(isFinished: boolean): string;
}

/** Undefined for a line like "Status: 404" or "status: paid or refunded", which says what to build. */
export function statusLineIn(line: string): StatusLine | undefined {
  const groups = STATUS_LINE.exec(line)?.groups;
  if (!groups) return undefined;
  const { label = '', box, mark, sign, word, finished, dropped, rest = '' } = groups;
  const isBold = /\*\*|__/.test(label);
  const standsAlone = /^\s*(?:$|[(–—.-])/.test(rest) || (isBold && rest.startsWith(','));
  if (!box && !((word ?? sign) && standsAlone && (isBold || label.includes('S')))) return undefined;
  return {
    hasBox: box !== undefined,
    isFinished: box ? isTick(mark) : finished !== undefined || isTick(sign),
    dropped: dropped?.toLowerCase(),
    written(isFinished) {
      const newBox = box?.replace(/\[[^\\\]]+/, isFinished ? '[x' : '[ ');
      const value = [newBox, isFinished ? 'complete' : 'pending'].filter(Boolean).join(' ');
      return label + value + rest.replace(/^(?=[\p{L}(])/u, ' ');
    },
  };
}
