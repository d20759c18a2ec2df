/** The action's outputs. action.yml is generated from this list. */
export const OUTPUTS = {
  final_status:
    'SHIPPED, NO_CHANGE, MAX_ITERATIONS, BUDGET, STALLED, PAUSED, BLOCKED, STOPPED, SKIPPED or ERROR. Empty when `mode: route` has found an issue, and after upkeep.',
  iterations: "Iterations over the issue's life.",
  cost_usd: "Dollars spent over the issue's life, or `unknown` if no call had a price.",
  pr_url: "The pull request's address, or the commit's SHA after a squash merge.",
  pr_number: "The pull request's number.",
  issue_number: 'The issue that Ralph works on. Empty if the event is not for Ralph.',
  branch: "Ralph's branch.",
  artifact_id: 'The artifact that holds the context.',
};

export type Outputs = Record<keyof typeof OUTPUTS, string | number>;
