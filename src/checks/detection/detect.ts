/** Finds a project's checks in its own files and workflows. */
import type { DetectedCheck } from '../../config/config.js';
import { isProject, type Ecosystem } from '../ecosystems/ecosystem.js';
import { ECOSYSTEMS } from '../ecosystems/index.js';
import {
  cached,
  inTurn,
  openFolder,
  parentsOf,
  subfoldersOf,
  type Folder,
  type ProjectFiles,
} from '../project-files.js';
import { callsIn, startedIn, type Call } from '../shell.js';
import { purposeOf, type Purpose } from './purpose.js';
import { workflowChecks, type Candidate } from './workflow-checks.js';
import { pullRequestJobs, type WorkflowJob } from './workflows.js';

export const MAX_CHECKS = 25;

const NOT_THE_PROJECT =
  /(^|\/)(tests?|examples?|samples?|demos?|docs?|website|vendor|third.party|fixtures|testdata|bench\w*|fuzz|templates?)\/$/;

/** The commands to run in the working directory `prefix`: at most `limit`, unless more than that are required. */
export async function detectChecks(files: ProjectFiles, prefix: string, limit = MAX_CHECKS): Promise<DetectedCheck[]> {
  const { checks } = await findChecks(cached(files), prefix, limit);
  return checks.map(({ command, folder, source, required }) => ({
    command: startedIn(prefix, folder, command),
    source,
    optional: required !== command,
    ...(required !== undefined && required !== command && { fallback: required }),
  }));
}

/** Also gives the jobs that run any check, since they show how the project is installed. */
export async function findChecks(
  files: ProjectFiles,
  prefix: string,
  limit = MAX_CHECKS,
): Promise<{ checks: Candidate[]; jobs: WorkflowJob[] }> {
  const jobs = await pullRequestJobs(files);
  const calls = jobs.flatMap((job) => job.calls);
  const inWorkflows = await workflowChecks(jobs, files);
  const home = await openFolder(files, prefix);

  const found = [...(await usualChecks(home, calls)), ...inWorkflows.filter(({ folder }) => folder.startsWith(prefix))];
  for (const parent of await parentsOf(home)) {
    // Above a project that has checks, only the root of its own workspace adds any, and only kinds that are missing.
    const isShared = (ecosystem: Ecosystem) => isProject(home, ecosystem) && isProject(parent, ecosystem);
    const ecosystems = found.length === 0 ? ECOSYSTEMS : ECOSYSTEMS.filter(isShared);
    if (ecosystems.length === 0) continue;
    const above = [
      ...(await usualChecks(parent, calls, ecosystems)).map(asOptional),
      ...inWorkflows.filter(({ folder }) => folder === parent.path),
    ];
    found.push(...above.filter(({ kind }) => !found.some((check) => check.kind === kind)));
  }
  if (!found.some(({ kind }) => kind === 'test')) {
    const below = (await subfoldersOf(home)).filter(({ path }) => !NOT_THE_PROJECT.test(path));
    found.push(...(await inTurn(below, (folder) => usualChecks(folder, calls))).flat().map(asOptional));
  }

  const checks = inOrder(capped(limit, await withoutRepeats(found, files)), inWorkflows);
  return { checks, jobs: jobs.filter((job) => inWorkflows.some((check) => check.job === job)) };
}

async function usualChecks(folder: Folder, calls: Call[], ecosystems = ECOSYSTEMS): Promise<Candidate[]> {
  const ci = calls.filter((call) => call.folder === folder.path);
  const found: Candidate[] = [];
  for (const ecosystem of ecosystems.filter((candidate) => isProject(folder, candidate))) {
    const isCovered = ecosystem.isTaskRunner === true && found.some(({ required }) => required !== undefined);
    if (isCovered && found.some(({ kind }) => kind === 'test')) continue;
    for (const { command, kind, file, required } of await ecosystem.checks(folder, ci)) {
      const purpose = await purposeOfCommand(command, folder);
      found.push({
        command,
        folder: folder.path,
        kind,
        source: folder.path + file,
        purpose,
        required: isCovered ? undefined : required,
      });
    }
  }
  return found;
}

function asOptional(check: Candidate): Candidate {
  return { ...check, required: undefined };
}

async function purposeOfCommand(command: string, { files, path }: Folder): Promise<Purpose> {
  const purposes = await inTurn(callsIn(command, path), (call) => purposeOf(call, files));
  return {
    kind: undefined,
    unsafe: purposes.some(({ unsafe }) => unsafe),
    suites: purposes.flatMap(({ suites }) => suites),
    parts: [],
  };
}

/** Keeps every required check, and of the others those that are safe and run something new. */
async function withoutRepeats(candidates: Candidate[], files: ProjectFiles): Promise<Candidate[]> {
  const kept = candidates.filter(({ required }) => required !== undefined);
  const isCovered = (name: string) => kept.some(({ purpose }) => purpose.suites.some((suite) => suite.name === name));

  async function consider(candidate: Candidate): Promise<void> {
    const { command, folder, kind, purpose } = candidate;
    if (purpose.unsafe || kept.some((check) => check.command === command && check.folder === folder)) return;
    // A build that only a later check repeats is still needed by the checks before that one.
    if (kind === 'build') return void kept.push(candidate);
    const suites = purpose.suites.filter((suite) => suite.kind !== 'build');
    if (suites.length > 0 && suites.every(({ name }) => isCovered(name))) return;
    if (!suites.some((suite) => suite.kind === 'test' && isCovered(suite.name))) return void kept.push(candidate);

    // A script such as `ci` runs the usual tests and more. Only the rest is added.
    for (const part of purpose.parts.filter(({ standsAlone }) => standsAlone)) {
      const inner = await purposeOf(part, files);
      if (!inner.kind) continue;
      const text = await standaloneCommand(part, inner, files);
      await consider({
        ...candidate,
        command: text,
        folder: part.folder,
        kind: inner.kind,
        purpose: { ...inner, parts: [] },
      });
    }
  }

  for (const candidate of candidates.filter(({ required }) => required === undefined)) await consider(candidate);
  return kept.every(({ kind }) => kind === 'build') ? [] : kept;
}

/** Inside a package's script, the programs of its dependencies are on PATH. */
async function standaloneCommand(part: Call, { parts }: Purpose, files: ProjectFiles): Promise<string> {
  const isPackage = (await files.names(part.folder)).includes('package.json');
  return isPackage && parts.length === 0 ? `PATH="$PWD/node_modules/.bin:$PATH" ${part.text}` : part.text;
}

/** Keeps the first `limit` checks, and every required one. */
function capped(limit: number, checks: Candidate[]): Candidate[] {
  return checks.filter(({ required }, index) => required !== undefined || index < limit);
}

/** Cheapest first, but nothing before a build that a workflow runs it after. */
function inOrder(checks: Candidate[], inWorkflows: Candidate[]): Candidate[] {
  const needBuild = new Set(
    inWorkflows
      .filter(({ followsBuild }) => followsBuild)
      .flatMap(({ purpose }) => purpose.suites.map(({ name }) => name)),
  );
  function rank({ kind, purpose }: Candidate): number {
    if (kind === 'build') return 1;
    if (kind === 'test') return 3;
    return purpose.suites.some(({ name }) => needBuild.has(name)) ? 2 : 0;
  }
  return checks.toSorted((one, other) => rank(one) - rank(other));
}
