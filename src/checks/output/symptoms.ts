/** What a failure consists of, in a form that is the same from one run to the next, so that two can be compared. */
import { digest } from '../../loop/digest.js';
import { SUCCESS } from './excerpt.js';

export interface Symptom {
  id: string;
  /** The number of the line of output that shows it, from 0. */
  line: number;
}

const MAX_SYMPTOMS = 400;
const MAX_LINE_CHARS = 500;

const REPORTS_FAILURE =
  /fail|error|exception|panic|not ok|assert|expected|warn|broken|missing|mismatch|would reformat|^Diff in |^\s*([✕✖✗×●✘]|E {3}|\d+\) )|^\S+\.\w+:\d+(:\d+)?:/i;
/** Lines in which npm, make and the like report any failure, and which so tell nothing about its cause. */
const FROM_RUNNER =
  /^\s*(npm (error|ERR!|warn)|g?make(\[\d+\])?: |.?ELIFECYCLE|error (Command failed|script )|error: (script|Recipe) |task: |[>$] )/i;
/** These name a place in the code, or a test that has only begun. Either may hold any word. */
const IS_CONTEXT =
  /^\s*(at |=== (RUN|PAUSE|CONT)|--- (PASS|SKIP)|▶|\(pass\)|>?\s*\d+ \||\[INFO\]|(Compiling|Downloaded|Downloading|Checking) )|\.py [.FEsxX]+ *(\[ *\d+%\])?$/;
const FAILURE_COUNT =
  /(\d+) (?:tests? )?(?:failed|failing|failures?|errors?|problems?|fail)\b|\b(?:fail|failures:|errors:) (\d+)\b/gi;
const SUMMARY = /\d+ (passed|passing|total)\b|\bTests run:/;

export function symptomsOf(output: string, ending: string): Symptom[] {
  const lines = output
    .split('\n')
    .map((text, line) => ({ text: text.slice(0, MAX_LINE_CHARS), line }))
    .filter(({ text }) => text.trim() !== '' && !FROM_RUNNER.test(text));
  const failures = lines.filter(
    ({ text }) => REPORTS_FAILURE.test(text) && !SUCCESS.test(text) && !IS_CONTEXT.test(text),
  );

  // Output in no known form is compared whole.
  const seen = new Map<string, number>();
  const symptoms = (failures.length > 0 ? failures : lines).flatMap(({ text, line }) =>
    normalisedForms(text).map((form) => {
      // Repeats are numbered, so that a second failure with the same words counts as new.
      seen.set(form, (seen.get(form) ?? 0) + 1);
      return { id: idOf(form, seen.get(form)), line };
    }),
  );
  const rest = symptoms.splice(MAX_SYMPTOMS);
  const ofRest = rest.slice(0, 1).map(({ line }) => ({ id: idOf(rest.map(({ id }) => id).sort()), line }));
  return [...symptoms, ...ofRest, { id: idOf(ending), line: 0 }];
}

const idOf = (...parts: unknown[]) => digest(...parts).slice(0, 8);

/** A count of failures stands for that many, so that fewer than before is nothing new. */
function normalisedForms(text: string): string[] {
  const counts = [...text.matchAll(FAILURE_COUNT)].map(([, before, after]) => Number(before ?? after));
  if (counts.length === 0 && !SUMMARY.test(text)) return [withoutVolatileParts(text)];
  return Array<string>(Math.min(MAX_SYMPTOMS, Math.max(0, ...counts))).fill('a counted failure');
}

/** Without times, addresses, temporary names and line numbers. A digit that is part of a name stays. */
function withoutVolatileParts(text: string): string {
  return text
    .replace(/\S*\/(tmp|temp|_temp)[/-]\S*/gi, '')
    .replace(/\b(0x[0-9a-f]+|(?=[a-f]*\d)[0-9a-f]{7,})\b/gi, '')
    .replace(/\(?\d[\d.]* ?(ms|s|sec|seconds)\b\)?/g, '')
    .replace(/(?<![A-Za-z_\d])\d+/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
