/** What a heading says about the boxes below it. Each pattern matches a whole name, so "Future-proof it" is work. */
import type { Section } from './sections.js';
import { DROPPED } from './status-line.js';

const oneOf = (...names: string[]) => new RegExp(`^(?:${names.join('|')})$`);

const CRITERIA = oneOf(
  '(?:(?:overall|final|global) )?(?:success|acceptance|exit|completion|done) criteria(?: checklist)?',
  'definition of done(?: dod)?',
  'done when',
  '(?:final )?(?:verification|validation|acceptance) checklist(?: .*)?',
  'success metrics',
);

const LATER_IDEAS = oneOf(
  '(?:(?:possible|potential|optional) )?(?:future|later)(?: (?:work|ideas?|tasks|plans|features|enhancements|improvements|considerations|extensions))?(?: (?:not|out|post|optional|v)\\b.*)?',
  '(?:.* )?for (?:later|the future|a (?:later|future) .*)(?: not .*)?',
  '(?:.* )?(?:out of scope|not in (?:scope|this (?:release|plan|change|pr|version)))(?: .*)?',
  '(?:other |more )?ideas|(?:maybe )?someday(?: maybe)?|maybe later|icebox|parking lot',
  'non goals|nice to haves?|stretch goals?|deferred(?: (?:work|tasks|items))?',
);

const ASIDES: [RegExp, reason: string][] = [
  [LATER_IDEAS, 'it is an idea for later'],
  [oneOf('post (?:completion|merge)(?: .*)?'), 'it is for after the merge'],
  [oneOf('(?:task )?(?:status )?legend'), 'it only explains a mark'],
];

export const isCriteria = ({ name }: Section) => CRITERIA.test(name);

const SAID_DROPPED = new RegExp(
  String.raw`(?:^|\s)[([](?<word>${DROPPED})(?:[,:][^)\]]*| [-–—] [^)\]]*)?[)\]][*_]*$`,
  'i',
);
const STRUCK_OUT = /^(?:[\w.:-]+ ){0,2}~~[^~]+~~(?:\s*[(–—-].*)?$/;

/** Why a task is not to be done, by its own title. */
export function reasonInTitle(title: string): string | undefined {
  const word = SAID_DROPPED.exec(title)?.groups?.word;
  if (word) return `it is marked as ${word.toLowerCase()}`;
  return STRUCK_OUT.test(title) ? 'it is struck out' : undefined;
}

/** Why the tasks of a section are not to be done now. */
export function reasonToLeave({ name }: Section): string | undefined {
  return ASIDES.find(([pattern]) => pattern.test(name))?.[1];
}
