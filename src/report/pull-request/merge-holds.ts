/** Why shipped work needs a person's review, and so is not merged by `squash-merge`. */
import type { Config } from '../../config/config.js';
import { bounded } from '../../loop/findings/index.js';
import { evidenceOf } from '../../loop/gates/evidence.js';
import type { State } from '../../loop/state.js';
import { finalRound } from '../sections.js';

/** The reason in plain text, or undefined if the work may be merged. */
export function reasonNotToMerge(state: State, config: Config): string | undefined {
  const round = finalRound(state, config);
  const evidence = round && evidenceOf(round);
  if (!evidence?.unshown) {
    return 'It was reviewed by an earlier release of Ralph, which kept no record of what the review left out.';
  }

  const findings: [string, string[]][] = [
    ['Source did not fit the review', evidence.unshown.source],
    ["Some of the worker's files are not committed", bounded(state.uncommitted?.map(({ path }) => path) ?? [])],
    ['Tests were deleted', evidence.deletedTests],
    ['Tests were skipped or singled out', evidence.skippedTests],
    ['Tests were too long to search for deleted or skipped cases', evidence.unsearched ?? []],
    ["The checks' own scripts or configuration changed", evidence.checkConfig],
  ];
  const reasons = findings
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `${what}: ${names.join(', ')}.`);
  return reasons.join(' ') || undefined;
}
