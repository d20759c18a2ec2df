/** The job that the benchmark measures: an agent that takes no time, and a reviewer who refuses until the last turn. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startGitHub } from '../stand-ins/github/index.js';
import { actionOn } from '../support/scripted-job.js';

/** Shell built-ins only, so that each call is one process. */
export function instantAgent(iterations) {
  return `case $RALPH_ROLE in
    worker) echo $RALPH_ITERATION > work.txt; echo '{"status":"COMPLETE","summary":"Changed the number in work.txt."}' ;;
    security) echo '{"verdict":"PASS"}' ;;
    *) [ $RALPH_ITERATION = ${iterations} ] && echo '{"verdict":"SHIP"}' || echo '{"verdict":"REVISE","feedback":"Again."}' ;;
  esac`;
}

export async function onGitHub(use) {
  // Checking each message against GitHub's schemas is the stand-in's work, and not Ralph's.
  const github = await startGitHub({ validate: false });
  try {
    return await use({ github, ...actionOn(github, { checks: 'true' }) });
  } finally {
    await github.close();
  }
}

export function expectStatus(result, status) {
  if (result.status !== status) throw new Error(`Expected ${status}, and the job logged:\n${result.log.slice(-3000)}`);
  return result;
}

/** `seconds` runs from the start of `main` to the end of `post`. */
export function ship(iterations, options = {}) {
  return onGitHub(async ({ github, startAction }) => {
    const inputs = { agent_command: instantAgent(iterations), max_iterations: iterations, ...options.inputs };
    const job = await startAction(github.openIssue().labelled(), [], { ...options, inputs });
    const startedAt = performance.now();
    const result = expectStatus(await job.done, 'SHIPPED');
    return {
      seconds: (performance.now() - startedAt) / 1000,
      requests: [...github.requests],
      audit: readFileSync(join(result.checkout, '.ralph', 'audit.log'), 'utf8'),
    };
  });
}

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}
