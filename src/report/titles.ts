/** Commit subjects and pull request titles, in the project's style. */
import type { Config } from '../config/config.js';
import { ANY_PREFIX, CONVENTIONAL_PREFIX, typeWordOf, USUAL_STYLE } from '../config/subject-style.js';
import { textOf } from '../loop/request.js';
import type { State } from '../loop/state.js';
import { plain } from '../text/markdown.js';
import { clipAtWord, oneLine } from '../text/shorten.js';

export const MAX_SUBJECT_CHARS = 100;

const VERBS =
  `add adjust allow apply avoid change check clean convert correct create delete deprecate disable do document
  don't drop enable ensure escape expose extend fix guard handle ignore implement improve include introduce keep let make
  merge move parse pass preserve prevent provide read refuse reject remove rename replace report resolve restore return
  save set show simplify skip speed stop strip support treat trim update upgrade use validate write`.split(/\s+/);
const BUG = /\b(fix(es|ed)?|bug|crash(es)?|broken|fails?|wrong(ly)?|regression)\b/i;
const SYMPTOM =
  /\b(not|never|cannot|\w+n['’]t|\w*error|exception|panics?|throws|hangs|leaks?|drops|loses|ignores|breaks|returns|incorrect(ly)?|invalid|unexpected|missing)\b/i;
/** What an issue form puts before a title. */
const ISSUE_TAG = /^(?:\[(bug|feat(?:ure)?)(?: re\w+)?\]:?|(bug|feature)(?: re\w+)?:) +(?=\S)/i;

/** The reviewer's title, and until there is one the issue's. */
export function pullTitle({ title, request, changeType }: State, config: Pick<Config, 'subjectStyle'>): string {
  const ofIssue = textOf(request, 'title');
  const [, bracketed, tag = bracketed] = ISSUE_TAG.exec(ofIssue) ?? [];
  const type = request?.isBug || tag?.toLowerCase() === 'bug' ? 'fix' : (changeType ?? (tag && 'feat'));
  return clipAtWord(styled(title ?? ofIssue.replace(ISSUE_TAG, ''), config.subjectStyle, type), MAX_SUBJECT_CHARS);
}

/** The text as a subject in the project's style, not shortened. `type` is used if one is needed and missing. */
export function styled(text: string, style = USUAL_STYLE, type?: string): string {
  const subject = oneLine(plain(text)) || 'update';
  const [prefix, givenType = '', scope] = CONVENTIONAL_PREFIX.exec(subject) ?? [];
  const cased = (words: string) => withInitial(words, style.isCapitalised);
  if (style.form !== 'plain' && style.types.includes(typeWordOf(subject) ?? '') && !prefix) return subject;

  if (style.form === 'conventional') {
    return prefix
      ? givenType.toLowerCase() + subject.slice(givenType.length)
      : `${type ?? guessedType(subject)}: ${cased(subject)}`;
  }
  if (!prefix) return ANY_PREFIX.test(subject) ? subject : cased(subject);
  if (style.form === 'prefixed' && style.types.includes(givenType.toLowerCase())) return subject;

  const words = subject.slice(prefix.length);
  // Without its type, "fix: crash on start" would read as the opposite.
  const needsVerb = /^revert$/i.test(givenType) || (/^fix$/i.test(givenType) && !startsWithVerb(words));
  const sentence = cased(needsVerb ? `${givenType.toLowerCase()} ${withInitial(words, false)}` : words);
  const hasAreas = style.form === 'prefixed' && style.examples.some((example) => /^[\w./-]+: /.test(example));
  return hasAreas && scope ? `${scope}: ${sentence}` : sentence;
}

/** An unclear subject gets `chore`, since a release tool would announce a `feat` or a `fix`. */
function guessedType(subject: string): string {
  if (BUG.test(subject)) return 'fix';
  if (startsWithVerb(subject)) return 'feat';
  return SYMPTOM.test(subject) ? 'fix' : 'chore';
}

function startsWithVerb(words: string): boolean {
  return VERBS.includes(words.toLowerCase().replace(/ .*/, ''));
}

/** An acronym, and a name from the code such as `parseInt` or `slug.js`, keep their case. */
function withInitial(words: string, isCapital: boolean): string {
  return words.replace(/^\p{L}(?=[\p{Ll}'-]+(?:[,:]? |$))/u, (initial) =>
    isCapital ? initial.toUpperCase() : initial.toLowerCase(),
  );
}
