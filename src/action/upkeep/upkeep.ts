/** `mode: upkeep`: looks over all of Ralph's open work, and starts a run wherever one would get further. */
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../errors.js';
import { markedParentOf } from '../../github/family/marks.js';
import { originOfRun } from '../../github/read/workflow-run.js';
import { Halt } from '../../loop/halt.js';
import { counted } from '../../text/figures.js';
import { inline } from '../../text/markdown.js';
import { type ActionContext, findDefaultBranch } from '../action-context.js';
import { DISPATCH_NEEDS, dispatchRun } from '../dispatch.js';
import { createIssueContext, type IssueContext } from '../issue-context.js';
import type { JobResult } from '../runner/result.js';
import { findOpenWork } from './find-work.js';
import { tendIssue, type Finding } from './tend-issue.js';

const MAX_RUNS_AT_A_TIME = 5;

type Tended = Finding & { issue: IssueContext };
type Due = Required<Tended>;

export async function runUpkeep(action: ActionContext): Promise<JobResult> {
  const { log } = action;
  const { numbers, leftOut } = await findOpenWork(action.github, action.settings.trigger_label);
  if (leftOut > 0) log.warn(`Upkeep looks at ${numbers.length} issues at most, and leaves out ${leftOut}.`);

  const dir = mkdtempSync(join(action.tempDir, 'ralph-'));
  try {
    const findings = await tendAll(action, numbers, dir);
    const settled = findings.filter(({ needsRun }) => !needsRun);
    const due = findings.filter((finding): finding is Due => finding.needsRun !== undefined);
    const lines = [...settled.map(({ issue, text }) => `#${issue.number}: ${text}`), ...(await startRuns(action, due))];
    const total = `Upkeep looked at ${counted(numbers.length, 'issue')}.`;
    for (const line of [...lines, total]) log.say('ralph', line);
    return {
      outcome: undefined,
      summary: ['### Ralph: upkeep', '', total, '', ...lines.map((line) => `- ${inline(line)}`), ''].join('\n'),
    };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

async function tendAll(action: ActionContext, numbers: number[], dir: string): Promise<Tended[]> {
  const defaultBranch = await findDefaultBranch(action);
  const findings: Tended[] = [];
  const queue = new Set(numbers);
  for (const number of queue) {
    try {
      const issue = await createIssueContext(action, { number, dir, defaultBranch });
      const finding = await tendIssue(action, issue);
      if (finding) findings.push({ ...finding, issue });
      // A parent is found through a child, since it needs no label and has no pull request until a child has shipped.
      const parent = issue.reader.lastSeen && markedParentOf(issue.reader.lastSeen);
      if (parent !== undefined) queue.add(parent);
    } catch (error) {
      if (error instanceof Halt) throw error;
      action.log.warn(`Could not look after #${number}: ${messageOf(error)}`);
    }
  }
  return findings;
}

/** Whatever has waited longest goes first, so that runs which keep failing do not hold up the others. */
async function startRuns(action: ActionContext, due: Due[]): Promise<string[]> {
  const lines = [];
  let busy: number | undefined;
  const oldestFirst = due.toSorted((a, b) => a.needsRun.lastAt - b.needsRun.lastAt);
  for (const { issue, text, needsRun } of oldestFirst) {
    try {
      const workflow = await workflowOf(action, needsRun.lastRun);
      busy ??= await dispatchedRunsUnderWay(action, workflow);
      const hasRoom = busy < MAX_RUNS_AT_A_TIME;
      if (hasRoom) await dispatchRun(action, issue, workflow);
      busy += 1;
      lines.push(`#${issue.number}: ${text} ${hasRoom ? 'Started a run.' : 'It waits for the next upkeep.'}`);
    } catch (error) {
      if (error instanceof Halt) throw error;
      throw new UserError(`Upkeep could not start a run for #${issue.number}. ${DISPATCH_NEEDS} ${messageOf(error)}`);
    }
  }
  return lines;
}

/** The workflow that last worked on the issue, since only that one restores its context. It may not be upkeep's own. */
async function workflowOf({ github, workflow }: ActionContext, lastRun: string | undefined): Promise<string> {
  const origin = lastRun ? await originOfRun(github, Number(lastRun)) : undefined;
  const path = origin?.path ?? workflow?.path;
  if (!path) throw new Error('The runner does not say which workflow this is.');
  return path;
}

async function dispatchedRunsUnderWay({ github, run }: ActionContext, workflow: string): Promise<number> {
  const query = { ...github.repo, event: 'workflow_dispatch', per_page: 100 };
  const { data } = await github.api.actions.listWorkflowRunsForRepo(query);
  return data.workflow_runs.filter(
    ({ id, path, status }) => path.startsWith(workflow) && status !== 'completed' && String(id) !== run.id,
  ).length;
}
