/** What the repository's own workflows made of a commit. */
import { stripVTControlCharacters } from 'node:util';
import type { Ci } from '../loop/state.js';
import { clipTail } from '../report/markdown.js';
import type { Sanitiser } from '../report/sanitiser.js';
import { statusOf, type GitHub } from './client.js';

export interface CiOptions {
  github: GitHub;
  baseBranch: string;
  /** Ralph's own workflow is not CI. */
  ownWorkflow: string | undefined;
  sanitiser: Sanitiser;
}

type Run = Awaited<ReturnType<GitHub['api']['actions']['getWorkflowRun']>>['data'];

const MAX_FAILURES = 5;
const LOG_TAIL_CHARS = 500_000;
const EXCERPT = { lines: 60, chars: 2200 };

const hasFailed = ({ conclusion }: { conclusion?: string | null }) =>
  conclusion === 'failure' || conclusion === 'timed_out';

/** Undefined if the token may not read workflow runs. */
export async function readCi(options: CiOptions, commit: string): Promise<Ci | undefined> {
  const runs = await latestRuns(options, { head_sha: commit });
  if (!runs) return undefined;

  const failed = runs.filter(hasFailed);
  const onBase =
    failed.length > 0 ? await latestRuns(options, { branch: options.baseBranch, status: 'completed' }) : [];
  const failures: Ci['failures'] = [];
  for (const run of failed) {
    const baseRun = onBase?.find((each) => each.path === run.path && hasFailed(each) && !isFromFork(each));
    const known = new Set(baseRun ? (await failedJobs(options.github, baseRun)).map((job) => job.name) : []);
    for (const { id, name } of await failedJobs(options.github, run)) {
      if (known.has(name) || failures.length >= MAX_FAILURES) continue;
      failures.push({ name: options.sanitiser.redact(name), excerpt: await excerptOf(options, id) });
    }
  }
  return { commit, status: statusOfRuns(runs), failures };
}

function statusOfRuns(runs: Run[]): Ci['status'] {
  if (runs.some(hasFailed)) return 'failed';
  if (runs.some((run) => [run.status, run.conclusion].includes('action_required'))) return 'awaiting-approval';
  if (runs.some((run) => run.status !== 'completed')) return 'running';
  return runs.some((run) => run.conclusion === 'success') ? 'passed' : 'none';
}

const isFromFork = (run: Run) => run.head_repository.id !== run.repository.id;

/** The newest run of each workflow. */
async function latestRuns({ github, ownWorkflow }: CiOptions, filter: object): Promise<Run[] | undefined> {
  try {
    const { data } = await github.api.actions.listWorkflowRunsForRepo({ ...github.repo, ...filter, per_page: 100 });
    const oldestFirst = data.workflow_runs.filter((run) => run.path !== ownWorkflow).sort((a, b) => a.id - b.id);
    return [...new Map(oldestFirst.map((run) => [run.path, run])).values()];
  } catch (error) {
    if (statusOf(error) === 403 || statusOf(error) === 404) return undefined;
    throw error;
  }
}

async function failedJobs({ api, repo }: GitHub, run: Run): Promise<{ id: number; name: string }[]> {
  const jobs = await api.paginate(api.actions.listJobsForWorkflowRun, { ...repo, run_id: run.id, per_page: 100 });
  return jobs.filter(hasFailed).map(({ id, name, steps }) => {
    const parts = [run.name ?? run.path, name, ...(steps?.find(hasFailed)?.name.split('\n', 1) ?? [])];
    return { id, name: parts.join(' / ') };
  });
}

async function excerptOf({ github, sanitiser }: CiOptions, job: number): Promise<string> {
  let log = '';
  try {
    const request = { parseSuccessResponseBody: false };
    const { data } = await github.api.actions.downloadJobLogsForWorkflowRun({ ...github.repo, job_id: job, request });
    if (!(data instanceof ReadableStream)) return 'The log is empty.';
    for await (const text of data.pipeThrough(new TextDecoderStream())) log = (log + text).slice(-LOG_TAIL_CHARS);
  } catch {
    return 'The log could not be downloaded.';
  }

  const lines = sanitiser
    .redact(stripVTControlCharacters(log))
    .split(/\r?\n/)
    .map((line) => line.replace(/^\ufeff?\d{4}-\S+Z /, ''));
  const end = lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || lines.length;
  const stepStart = lines.slice(0, end).findLastIndex((line) => line.startsWith('##[group]Run '));
  return clipTail(lines.slice(Math.max(0, stepStart, end - EXCERPT.lines), end).join('\n'), EXCERPT.chars);
}
