export const EXECPLAN_GUIDANCE = `The plan is an ExecPlan. Follow .agent/PLANS.md if it exists, and keep the plan's living sections current:
- "Surprises & Discoveries": what you did not expect, with the evidence.
- "Decision Log": each choice that you made, with its reason.
- "Outcomes & Retrospective": after the last item, what was achieved and what is left.
Leave "Progress" as it is. Ralph ticks its items and undoes any other change there.`;

const PLAN = `# Name the change here

This plan follows the rules in \`.agent/PLANS.md\`.

## Purpose / Big Picture

Say what someone can do after this change that they cannot do now.

## Progress

- [ ] Replace this with the first step, small enough for one commit.
  Indented lines belong to their step: say how to tell that it works.
- [ ] Replace this with the next step.

## Surprises & Discoveries

## Decision Log

## Outcomes & Retrospective

## Context and Orientation

Name the files that matter, and explain the terms that a newcomer would not know.

## Validation and Acceptance

Give the commands to run and what they should show.
`;

const RULES = `# Rules for ExecPlans

An ExecPlan describes one piece of work so fully that someone with only the repository and the plan can finish it.
Each step is done in a fresh conversation, so what is not written down is forgotten.

## Writing a plan

- Start from what a user will be able to do, and say how to see it working.
- Name files by their path, and give commands in full.
- List the steps as a checklist under \`Progress\`, in order. Each should leave the checks passing.

## Working on a plan

- Do one step at a time.
- Leave \`Progress\` alone. Ralph ticks a step once its checks and review pass, and adds the time and the commit.
- Record what you did not expect under \`Surprises & Discoveries\`, with the evidence.
- Record each choice under \`Decision Log\`, with its reason.
- After the last step, compare the result with the purpose under \`Outcomes & Retrospective\`.
- Correct any other section that your work has made untrue.
`;

export const EXECPLAN_STARTER = { '.agent/execplans/execplan.md': PLAN, '.agent/PLANS.md': RULES };
