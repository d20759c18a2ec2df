/** What each gate did in each iteration of a run. */
import { CHECKS_GATE } from '../../../loop/gates/checks.js';
import { ROLES } from '../../../loop/roles/index.js';
import { Judge } from '../../../loop/roles/names.js';
import { addDollars } from '../../../loop/spend/spend.js';
import type { GateRun, Iteration } from '../../../loop/state.js';
import type { GateUse } from '../instance.js';

const EVIDENCE_GATE = 'evidence';
const FINAL_CHECKS_GATE = 'final_checks';
const MODEL_GATES = Judge.options.map((role) => ROLES[role].gate);

/** In the order in which they judge. */
export const GATE_NAMES = [CHECKS_GATE, EVIDENCE_GATE, ...MODEL_GATES, FINAL_CHECKS_GATE];

export async function gateUsesOf(
  history: Iteration[],
  finalChecks: string[],
  patchOf: (commit: string | undefined) => Promise<string>,
): Promise<GateUse[]> {
  // The history names a check by its command, and checks differ from one parent to the next.
  function gateOf({ name }: GateRun): string {
    if (MODEL_GATES.includes(name)) return name;
    return finalChecks.includes(name) ? FINAL_CHECKS_GATE : CHECKS_GATE;
  }

  const uses: GateUse[] = [];
  for (const { gates, commit, baseMs } of history) {
    if (baseMs !== undefined) uses.push({ gate: EVIDENCE_GATE, costUsd: 0, ms: baseMs });
    for (const gate of new Set(gates.map(gateOf))) {
      const runs = gates.filter((run) => gateOf(run) === gate);
      const refusal = runs.find(({ passed }) => !passed);
      uses.push({
        gate,
        costUsd: addDollars(...runs.map(({ costUsd }) => costUsd)),
        ms: runs.reduce((total, { duration }) => total + duration, 0),
        refusedPatch: refusal && (await patchOf(refusal.commit ?? commit)),
      });
    }
  }
  return uses;
}
