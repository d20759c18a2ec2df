import { PASS, type Gate } from '../gates/gate.js';

/** Ralph merges the base wherever it may, so only a person can resolve a conflict that remains. */
export const noConflict: Gate = ({ state: { run } }) => {
  if (!run.conflictsWithBase) return PASS;
  const cause = run.unmerged
    ? "the token may not push the base's changes to workflow files"
    : 'a rule of the repository forbids merge commits on the branch';
  return {
    kind: 'block',
    reason: `The branch conflicts with the base, and Ralph cannot merge that in, since ${cause}. Update the branch yourself, then run Ralph again.`,
  };
};
