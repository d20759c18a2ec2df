import type { Evidence } from '../loop/gates/evidence.js';
import { listed } from './figures.js';

const ON_BASE = {
  fail: 'The checks fail on the base with only the changed tests applied, and pass with the change',
  pass: 'The checks also pass on the base with only the changed tests applied, so those tests do not show that the change is needed',
  inconclusive: 'Running the changed tests on the base gave no clear result',
};

/** What the tests prove, in the same words for the reviewer and for people. `quote` makes a path safe to show. */
export function findingLines(evidence: Evidence, quote: (text: string) => string): string[] {
  const line = (finding: string, names: string[]) =>
    names.length > 0 ? `${finding}: ${listed(names.map(quote))}` : [];
  return [
    line(evidence.onBase ? ON_BASE[evidence.onBase] : 'Tests added or changed', evidence.tests),
    line('Tests deleted', evidence.deletedTests),
    line('Tests skipped or singled out', evidence.skippedTests),
    line('Check scripts or configuration changed', evidence.checkConfig),
  ].flat();
}
