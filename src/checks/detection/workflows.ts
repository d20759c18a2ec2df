/** Reads the jobs that a project's workflows run for a pull request. */
import { isMapping } from '../../config/files/mapping.js';
import { fromYaml, listAt, mappingAt, stringsAt, textAt, valueAt, type Mapping } from '../documents.js';
import { folderAt, inTurn, openFolder, type Folder, type ProjectFiles } from '../project-files.js';
import { callsIn, quote, type Call } from '../shell.js';

export interface WorkflowJob {
  /** The path of its workflow. */
  file: string;
  id: string;
  needs: string[];
  calls: Call[];
  actions: { uses: string; inputs: Mapping }[];
}

const FOLDER = '.github/workflows/';
const MAX_NESTING = 3;
const MATRIX_VALUE = /\$\{\{\s*matrix\.([\w-]+)\s*\}\}/;
const EXPRESSION = /\$\{\{.*?\}\}/gs;
const OTHER_SYSTEM = /windows|macos/i;
/** Conditions that do not hold for a pull request on Linux. */
const ELSEWHERE = [
  /^false$|\b(failure|cancelled)\(\)(?<!!\s*cancelled\(\))/,
  /event_name\s*(==\s*'(?!pull_request)|!=\s*'pull_request')/,
  /(ref\s*==|(?<!!)startsWith\(github\.ref,)\s*'refs\/(heads|tags)/,
  /(os|platform)\s*==\s*'(windows|macos)/i,
];

export async function pullRequestJobs(files: ProjectFiles): Promise<WorkflowJob[]> {
  const root = await openFolder(files, '');
  const paths = (await files.names(FOLDER)).filter((name) => /\.ya?ml$/.test(name)).map((name) => FOLDER + name);
  const jobs = await inTurn(paths, async (file) => {
    const workflow = fromYaml(await root.read(file));
    return runsOnPullRequests(workflow.on) ? jobsOf(workflow, file, root, 0) : [];
  });
  return jobs.flat();
}

function runsOnPullRequests(on: unknown): boolean {
  return ['pull_request', 'pull_request_target'].some((event) => {
    if (!isMapping(on)) return stringsAt(on).includes(event);
    const types = stringsAt(on, event, 'types');
    return event in on && (types.length === 0 || types.includes('opened') || types.includes('synchronize'));
  });
}

async function jobsOf(workflow: Mapping, file: string, root: Folder, nesting: number): Promise<WorkflowJob[]> {
  const jobs = await inTurn(Object.entries(mappingAt(workflow, 'jobs')), async ([id, job]): Promise<WorkflowJob[]> => {
    if (!counts(job) || OTHER_SYSTEM.test(stringsAt(job, 'runs-on').join())) return [];
    const called = localPath(textAt(job, 'uses'));
    if (called && nesting < MAX_NESTING) return jobsOf(fromYaml(await root.read(called)), called, root, nesting + 1);

    const steps = await stepsOf(listAt(job, 'steps'), root, 0);
    const actions = steps.map((step) => ({ uses: textAt(step, 'uses'), inputs: mappingAt(step, 'with') }));
    if (actions.some(({ uses }) => /^[^/]+\/ralph[^/]*@/i.test(uses))) return [];
    if (worksOnOtherFiles(actions)) return [];

    const usualFolder = [job, workflow].map((level) => textAt(level, 'defaults', 'run', 'working-directory'));
    const matrix = mappingAt(job, 'strategy', 'matrix');
    const calls = steps.flatMap((step) => callsOf(step, usualFolder.find(Boolean) ?? '', matrix));
    return [{ file, id, needs: stringsAt(job, 'needs'), calls, actions }];
  });
  return jobs.flat();
}

/** A job that tests a dependent project checks that one out, so its commands are not for this project's files. */
function worksOnOtherFiles(actions: WorkflowJob['actions']): boolean {
  const atRoot = actions.filter(
    ({ uses, inputs }) => uses.startsWith('actions/checkout@') && /^(\.\/?)?$/.test(textAt(inputs, 'path')),
  );
  // An expression over the `github` context names this repository, or the fork of a pull request.
  const isOther = (repository: string) => repository !== '' && !/\$\{\{.*\b(github|inputs)\./.test(repository);
  return atRoot.length > 0 && atRoot.every(({ inputs }) => isOther(textAt(inputs, 'repository')));
}

/** With the steps of the project's own composite actions in their place. */
async function stepsOf(steps: unknown[], root: Folder, nesting: number): Promise<unknown[]> {
  const lists = await inTurn(steps.filter(counts), async (step) => {
    const path = localPath(textAt(step, 'uses'));
    if (!path || nesting >= MAX_NESTING) return [step];
    const action = fromYaml((await root.read(`${path}/action.yml`)) || (await root.read(`${path}/action.yaml`)));
    return stepsOf(listAt(action, 'runs', 'steps'), root, nesting + 1);
  });
  return lists.flat();
}

function localPath(uses: string): string | undefined {
  return uses.startsWith('./') ? uses.slice(2) : undefined;
}

/** Whether the failure of this job or step turns a pull request red. */
function counts(jobOrStep: unknown): boolean {
  const neverHolds = (condition: string) => ELSEWHERE.some((pattern) => pattern.test(condition));
  return valueAt(jobOrStep, 'continue-on-error') !== true && !textAt(jobOrStep, 'if').split('||').every(neverHolds);
}

function callsOf(step: unknown, usualFolder: string, matrix: Mapping): Call[] {
  if (!/^(bash|sh|$)/.test(textAt(step, 'shell'))) return [];
  const [script, target] = [textAt(step, 'run'), textAt(step, 'working-directory') || usualFolder];
  const variables = Object.keys(mappingAt(step, 'env'))
    .map((name) => ({ name, value: textAt(step, 'env', name) }))
    .filter(({ name, value }) => /^\w+$/.test(name) && name !== 'CI' && !/[$\n]/.test(value))
    .map(({ name, value }) => `${name}=${quote(value)} `)
    .join('');

  return fillersFor(target + script, matrix).flatMap((fill) => {
    const folder = folderAt('', fill(target));
    if (folder === undefined) return [];
    return callsIn(fill(script), folder).map((call) => ({ ...call, text: variables + call.text }));
  });
}

/** One function for each value of the first matrix variable in `text`. Other expressions become a shell variable. */
function fillersFor(text: string, matrix: Mapping): ((template: string) => string)[] {
  const [expression, key = ''] = MATRIX_VALUE.exec(text) ?? [];
  const values = [...stringsAt(matrix, key), ...listAt(matrix, 'include').flatMap((row) => stringsAt(row, key))];
  const blank = (template: string) => template.replace(EXPRESSION, '$$UNKNOWN');
  if (expression === undefined || values.length === 0) return [blank];
  return values.map((value) => (template) => blank(template.replaceAll(expression, () => value)));
}
