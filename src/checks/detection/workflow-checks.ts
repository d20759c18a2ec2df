/** Picks the checks out of the calls in a project's workflows, with the builds that they follow. */
import type { CheckKind } from '../ecosystems/ecosystem.js';
import { inTurn, openFolder, type ProjectFiles } from '../project-files.js';
import { quote, type Call } from '../shell.js';
import { purposeOf, type Purpose } from './purpose.js';
import type { WorkflowJob } from './workflows.js';

/** A command that may become a check, from a workflow or from a project's own files. */
export interface Candidate {
  /** To be run in `folder`. */
  command: string;
  folder: string;
  kind: CheckKind;
  source: string;
  purpose: Purpose;
  /** This command or a narrower one, which has to pass. */
  required?: string;
  /** The job that runs it, if it comes from a workflow. */
  job?: WorkflowJob;
  /** Its job builds the project first. */
  followsBuild?: boolean;
}

/** Workflows repeat one tool for each feature, version and platform. Each repeat costs a run on every commit. */
const MAX_CALLS_OF_A_TOOL = 2;
/** Jobs that start a test runner or compiler in order to measure something. */
const MEASURES = /bench|perf\b|performance|fuzz|codspeed/i;

export async function workflowChecks(jobs: WorkflowJob[], files: ProjectFiles): Promise<Candidate[]> {
  const checking = jobs.filter(({ id }) => !MEASURES.test(id));
  const found = (await inTurn(checking, (job) => candidatesIn(job, files))).flat();
  const isBuild = ({ kind }: Candidate) => kind === 'build';
  const precedes = (build: Candidate, check: Candidate) =>
    build.job === check.job
      ? found.indexOf(build) < found.indexOf(check)
      : build.job?.file === check.job?.file && check.job?.needs.includes(build.job?.id ?? '');

  const builds = found.filter(isBuild);
  const checks = withFewRepeats(found.filter((candidate) => !isBuild(candidate)));
  return [
    ...builds.filter((build) => checks.some((check) => precedes(build, check))),
    ...checks.map((check) => ({ ...check, followsBuild: builds.some((build) => precedes(build, check)) })),
  ];
}

async function candidatesIn(job: WorkflowJob, files: ProjectFiles): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const call of job.calls.filter(({ standsAlone }) => standsAlone)) {
    // The job may have checked out another repository there.
    if ((await files.names(call.folder)).length === 0) continue;
    const purpose = await purposeOf(call, files);
    if (!purpose.kind || purpose.unsafe) continue;
    const command = await commandFor(call, files);
    candidates.push({ command, folder: call.folder, kind: purpose.kind, source: job.file, purpose, job });
  }
  return candidates;
}

/** A script with no `#!` line runs under the shell that starts it: bash in a workflow, but sh in a check. */
async function commandFor({ words: [program = ''], text, folder }: Call, files: ProjectFiles): Promise<string> {
  const script = /^[^/].*\/.*\.sh$/.test(program) ? await (await openFolder(files, folder)).read(program) : '';
  if (script === '' || script.startsWith('#!')) return text;
  const parts = text.split(' ');
  const start = parts.indexOf(quote(program));
  return start < 0 ? text : parts.toSpliced(start, 0, 'bash').join(' ');
}

function withFewRepeats(checks: Candidate[]): Candidate[] {
  const suitesByTool = new Map<string, Set<string>>();
  return checks.filter(({ kind, purpose }) => {
    const name = purpose.suites[0]?.name;
    if (name === undefined || purpose.parts.length > 0) return true;
    const tool = [kind, ...name.split(' ').slice(0, 2)].join();
    const suites = suitesByTool.get(tool) ?? new Set<string>();
    if (suites.size < MAX_CALLS_OF_A_TOOL) suitesByTool.set(tool, suites.add(name));
    return suites.has(name);
  });
}
