import { fence } from '../../text/markdown.js';
import { PASS, type Gate } from '../gates/gate.js';
import type { State } from '../state.js';

export const CI_GATE = 'CI';
const MAX_REPAIRS = 3;

/** Refuses a head on which the repository's own workflows have failed. It does not wait for them. */
export const ci: Gate = ({ state, head }) => {
  if (state.ci?.commit !== head.commit || state.ci.failures.length === 0) return PASS;

  const { failures } = state.ci;
  if (state.allowance.repairs >= MAX_REPAIRS) {
    const names = failures.map((failure) => failure.name).join(', ');
    return {
      kind: 'block',
      reason: `CI still fails after ${MAX_REPAIRS} repairs (${names}). Push a fix, or comment with a hint to have Ralph try again.`,
    };
  }
  const reports = failures.map((failure) => `${failure.name} failed on this commit:\n${fence(failure.excerpt)}`);
  return { kind: 'refuse', gate: CI_GATE, feedback: reports.join('\n\n') };
};

/** The base is not merged in while CI fails: a merge would replace the failing head before the gate has seen it. */
export function hasCiFailures({ ci }: State): boolean {
  return ci !== undefined && ci.failures.length > 0;
}
