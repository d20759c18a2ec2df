import { listed } from '../../text/figures.js';
import type { Evidence, Proof } from '../gates/evidence.js';

const PROOFS: Record<Proof['kind'], (checks: string) => string> = {
  needed: (checks) =>
    `The checks fail on the base with only the changed tests applied, and pass with the change (${checks})`,
  unneeded: () =>
    'The checks also pass on the base with only the changed tests applied, so those tests do not show that the change is needed',
  untried: (checks) =>
    `The checks (${checks}) also pass on the base with only the changed tests applied. The final checks, which may be the ones to run these tests, were not tried there`,
  broken: (checks) =>
    `The checks fail on the base even without the changed tests (${checks}), so that shows nothing about these tests`,
  unclear: () => 'Running the changed tests on the base gave no clear result',
};

/** What the tests prove, in the same words for the reviewer and for people. `quote` makes a name safe to show. */
export function findingLines(evidence: Evidence, quote: (text: string) => string): string[] {
  const { proof } = evidence;
  // The findings were shortened when they were stored, and their last entry may count the rest.
  const line = (finding: string, names: string[]) =>
    names.length > 0 ? `${finding}: ${names.map(quote).join(', ')}` : [];
  const aboutTests = proof ? PROOFS[proof.kind](listed(proof.commands.map(quote))) : 'Tests added or changed';
  return [
    evidence.tests.length > 0 ? `${aboutTests}: ${listed(evidence.tests.map(quote))}` : [],
    line('Tests deleted', evidence.deletedTests),
    line('Tests skipped or singled out', evidence.skippedTests),
    line('Not searched for deleted or skipped tests, since the diff is too long', evidence.unsearched ?? []),
    line('Check scripts or configuration changed', evidence.checkConfig),
  ].flat();
}
