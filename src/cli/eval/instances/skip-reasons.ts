/** Why a change makes no instance, in words. */
import { clipMiddle } from '../../../text/shorten.js';
import type { Rejection, Skipped } from '../instance.js';

const MAX_DETAIL_CHARS = 1500;
const TRY_CHECKS = 'Try `ralph doctor --run-checks`, and set --setup or --checks.';

export const SKIP_REASONS: Record<Rejection['reason'], { words: string; fix?: string }> = {
  no_parent: { words: 'no parent, as at the start of the history or the edge of a shallow clone' },
  not_source_and_tests: { words: 'no change to both source and tests' },
  no_message: { words: 'no message to make a request of' },
  unknown_base: {
    words: 'base_commit is not in this repository',
    fix: 'Fetch it, or name the right repository with --repo.',
  },
  no_checks: { words: 'no checks are set or detected', fix: 'Name the test command with --checks.' },
  cannot_run: { words: 'its setup or checks could not be run' },
  parent_fails: { words: 'the checks fail on the parent', fix: TRY_CHECKS },
  tests_pass: { words: 'the tests pass without the change', fix: 'Make sure that --checks runs those tests.' },
  change_fails: { words: 'the checks fail with the whole change' },
  needs_configuration: { words: "the change fails under the parent's check configuration" },
  flaky: { words: 'the checks gave two results on the same files' },
};

/** One line for each reason, with how many it applies to. `explained` adds the fix and the first failure. */
export function skipLines(skipped: Skipped[], how?: 'explained'): string[] {
  return Object.entries(SKIP_REASONS).flatMap(([reason, { words, fix }]) => {
    const all = skipped.filter((each) => each.reason === reason);
    const [first] = all;
    if (!first) return [];
    const line = `  ${all.length}: ${words}`;
    if (how !== 'explained') return line;
    const example = first.detail ? `${first.id}: ${clipMiddle(first.detail.trim(), MAX_DETAIL_CHARS)}`.split('\n') : [];
    return [fix ? `${line}. ${fix}` : line, ...example.map((each) => `     ${each}`)];
  });
}
