/** What the repository's own workflows made of a commit. */
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Ci } from '../../loop/ci/schema.js';
import { Halt } from '../../loop/halt.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { clipTail } from '../../text/shorten.js';
import type { GitHub } from '../client.js';
import { hasStatus } from '../requests/status.js';

interface CiOptions {
  github: GitHub;
  baseBranch: string;
  /** Ralph's own workflow is not CI. */
  ownWorkflow: string | undefined;
  sanitiser: Sanitiser;
}

type Run = Awaited<ReturnType<GitHub['api']['actions']['getWorkflowRun']>>['data'];

interface Failure {
  name: string;
  /** Undefined if the run failed though no job did. */
  job: number | undefined;
}

const MAX_FAILURES = 5;
const LOG_TAIL_CHARS = 500_000;
const EXCERPT = { lines: 60, chars: 2200 };
const NO_FAILED_JOB =
  'The run failed though none of its jobs did, so no log shows why. A job may have run out of time.';

const hasFailed = ({ conclusion }: { conclusion?: string | null }) =>
  conclusion === 'failure' || conclusion === 'timed_out';

/** A fork's branch can have any name and any commit. `head_repository` is null once the fork is deleted. */
const isOwn = (run: Run) => (run.head_repository as { id: number } | null)?.id === run.repository.id;

/** Undefined if the token may not read workflow runs. */
export async function readCi(options: CiOptions, commit: string): Promise<Ci | undefined> {
  const runs = await runsOn(options, commit);
  if (!runs) return undefined;

  const failures: Ci['failures'] = [];
  const started: Run[] = [];
  for (const run of runs) {
    const failed = hasFailed(run) ? await failuresOf(options.github, run) : [];
    // A run that nobody approved in time ends as a failure with no jobs, and says nothing about the commit.
    if (hasFailed(run) && failed.length === 0) continue;
    started.push(run);

    const known = new Set((failed.length > 0 ? await failuresOnBase(options, run) : []).map(({ name }) => name));
    for (const { name, job } of failed) {
      if (known.has(name) || failures.length >= MAX_FAILURES) continue;
      const excerpt = job === undefined ? NO_FAILED_JOB : await excerptOf(options, job);
      failures.push({ name: options.sanitiser.redact(name), excerpt });
    }
  }
  return { commit, status: statusOfRuns(started), failures };
}

function statusOfRuns(runs: Run[]): Ci['status'] {
  if (runs.some(hasFailed)) return 'failed';
  if (runs.some((run) => [run.status, run.conclusion].includes('action_required'))) return 'awaiting-approval';
  if (runs.some((run) => run.status !== 'completed')) return 'running';
  if (runs.some((run) => run.conclusion === 'success')) return 'passed';
  return runs.some((run) => run.conclusion === 'skipped') ? 'skipped' : 'none';
}

/** The newest run of each workflow for each event: one that is skipped for a push can fail for the pull request. */
async function runsOn({ github, ownWorkflow }: CiOptions, commit: string): Promise<Run[] | undefined> {
  const { api, repo } = github;
  try {
    const all = await api.paginate(api.actions.listWorkflowRunsForRepo, { ...repo, head_sha: commit, per_page: 100 });
    const oldestFirst = all.filter((run) => isOwn(run) && run.path !== ownWorkflow).sort((a, b) => a.id - b.id);
    return [...new Map(oldestFirst.map((run) => [`${run.event} ${run.path}`, run])).values()];
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
}

/** Asks by workflow, since every comment on every issue adds a run of Ralph's own to the base branch. */
async function failuresOnBase({ github, baseBranch }: CiOptions, { workflow_id }: Run): Promise<Failure[]> {
  const filter = { workflow_id, branch: baseBranch, status: 'completed', per_page: 50 } as const;
  const { data } = await github.api.actions.listWorkflowRuns({ ...github.repo, ...filter });
  const newestFirst = data.workflow_runs.filter(isOwn).sort((a, b) => b.id - a.id);
  // A run that was cancelled or skipped does not show whether the base fails.
  const last = newestFirst.find((run) => hasFailed(run) || run.conclusion === 'success');
  return last && hasFailed(last) ? failuresOf(github, last) : [];
}

/** A failure is named by its workflow, job and step. Not by the run's name, which `run-name` can vary. */
async function failuresOf({ api, repo }: GitHub, run: Run): Promise<Failure[]> {
  const workflow = posix.basename(run.path);
  const jobs = await api.paginate(api.actions.listJobsForWorkflowRun, { ...repo, run_id: run.id, per_page: 100 });
  const failures = jobs.filter(hasFailed).map(({ id, name, steps }) => {
    const step = steps?.find(hasFailed)?.name.split('\n', 1) ?? [];
    return { job: id, name: [workflow, name, ...step].join(' / ') };
  });
  return failures.length > 0 || jobs.length === 0 ? failures : [{ job: undefined, name: workflow }];
}

async function excerptOf({ github, sanitiser }: CiOptions, job: number): Promise<string> {
  let log = '';
  try {
    const request = { parseSuccessResponseBody: false };
    const { data } = await github.api.actions.downloadJobLogsForWorkflowRun({ ...github.repo, job_id: job, request });
    if (!(data instanceof ReadableStream)) return 'The log is empty.';
    for await (const text of data.pipeThrough(new TextDecoderStream())) log = (log + text).slice(-LOG_TAIL_CHARS);
  } catch (error) {
    if (error instanceof Halt) throw error;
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
