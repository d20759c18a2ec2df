/** How a project words the subjects of its commits, going by its recent history. */

export interface SubjectStyle {
  /** `prefixed`: an area or a ticket comes first, as in `net/http: …`, `[core] …` or `ABC-12 …`. */
  form: 'conventional' | 'prefixed' | 'plain';
  /** Whether the words after any prefix start with a capital. */
  isCapitalised: boolean;
  /** The words that stand before a colon, in lower case. */
  types: string[];
  /** Some of the subjects, newest first. Empty if the history gave too little to go by. */
  examples: string[];
}

export const USUAL_STYLE: SubjectStyle = { form: 'conventional', isCapitalised: false, types: [], examples: [] };

export const CONVENTIONAL_PREFIX =
  /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\(([^()\n]+)\))?!?: (?=\S)/i;
export const ANY_PREFIX =
  /^(?:[\w./*@-]+(?:, ?[\w./*@-]+)*(?:\([^()\n]+\))?!?: |(?:\[[^\]\n]+\]:? ?)+|[A-Z][A-Z\d]+-\d+:? |:\w+: |\p{Extended_Pictographic}\S* )/u;

const FEWEST_SUBJECTS = 3;
const MAX_EXAMPLES = 4;
/** Tools write these, whatever style people use. */
const GENERATED =
  /^(?:initial commit|first commit|init$|merge (?:branch|pull|remote|tag)|revert "|bump |(?:release |version )?v?\d+\.\d+\S*$|(?:update|create|delete) \S+\.\w+$|add files via upload|(?:fixup|squash)! )/i;

export function subjectStyleOf(recent: { author: string; subject: string }[]): SubjectStyle {
  const subjects = recent
    .filter(({ author, subject }) => !author.endsWith('[bot]') && subject !== '' && !GENERATED.test(subject))
    .map(({ subject }) => subject.replace(/ \(#\d+\)$/, ''));
  if (subjects.length < FEWEST_SUBJECTS) return USUAL_STYLE;

  const isUsual = (matches: (subject: string) => boolean) => subjects.filter(matches).length * 2 >= subjects.length;
  // `test:` and `build:` are also the names of areas, so only these types tell the two forms apart.
  const hasTypes = subjects.some((subject) => /^(?:feat|fix|chore)[(!:]/i.test(subject));
  const isConventional = hasTypes && isUsual((subject) => CONVENTIONAL_PREFIX.test(subject));
  const form = isConventional ? 'conventional' : isUsual((subject) => !ANY_PREFIX.test(subject)) ? 'plain' : 'prefixed';
  const typical = subjects.filter((subject) => ANY_PREFIX.test(subject) === (form !== 'plain'));
  const judged = isConventional ? typical : subjects;
  const capitalised = judged.filter((subject) => /^\p{Lu}/u.test(subject.replace(ANY_PREFIX, '')));
  return {
    form,
    isCapitalised: capitalised.length * 2 > judged.length,
    types: [...new Set(typical.flatMap((subject) => typeWordOf(subject) ?? []))],
    examples: [...new Set(typical)].slice(0, MAX_EXAMPLES),
  };
}

/** The `deps` of `deps: …` and of `deps(ui)!: …`. */
export function typeWordOf(subject: string): string | undefined {
  return /^(\w+)(?:\([^()\n]+\))?!?: /.exec(subject)?.[1]?.toLowerCase();
}
