import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import { PLAN_FORMATS } from '../../../agenda/formats/index.js';
import { org } from '../../../agenda/formats/org.js';
import { detectChecks } from '../../../checks/detection/detect.js';
import type { ProjectFiles } from '../../../checks/project-files.js';
import { workflowStepsFor } from '../../../checks/toolchains.js';
import type { DetectedCheck } from '../../../config/config.js';
import { asMapping } from '../../../config/files/mapping.js';
import { STARTER_HATS } from '../../../config/hats/starter.js';
import { resolveSettings } from '../../../config/resolve.js';
import { DEFAULT_MAX_ITERATIONS, Settings, SETTINGS_FILE, type SettingName } from '../../../config/settings.js';
import type { Repository } from '../../../git/repository.js';
import { isFile, type RunLocation } from '../../runs/run-location.js';
import { print } from '../../screen/terminal.js';
import { fullWorkflow } from './full-workflow.js';
import { SCHEMA_URL, WORKFLOW, WORKFLOW_PATH, workflowWith } from './workflow.js';

export interface InitOptions {
  plan?: string;
  hats?: boolean;
  full?: boolean;
}

interface Starter {
  files: Record<string, string>;
  advice: string;
}

const SECOND_SETTINGS_FILE = 'ralph.hats.yml';
const SCHEMA_LINE = `# yaml-language-server: $schema=${SCHEMA_URL}`;

export async function init({ repository }: RunLocation, { plan, hats, full }: InitOptions): Promise<void> {
  const { root } = repository;
  const starters = [...planStarter(plan), ...(hats ? [hatsStarter(root)] : [])];
  if (starters.length === 0) {
    starters.push(await projectStarter(root, full ? await fullWorkflowFor(repository) : WORKFLOW));
  }

  for (const [path, text] of new Map(starters.flatMap(({ files }) => Object.entries(files)))) {
    const file = join(root, path);
    if (lstatSync(file, { throwIfNoEntry: false })) {
      const advice = full && path === WORKFLOW_PATH ? '. To get the full workflow, delete it and run this again' : '';
      print(`Kept  ${path}, which is already there${advice}`);
      continue;
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
    print(`Wrote ${path}`);
  }
  print('', ...starters.map(({ advice }) => advice));
}

function planStarter(name: string | undefined): Starter[] {
  return PLAN_FORMATS.filter((format) => format.name === name).map(({ starter }) => {
    const [path = '', ...others] = Object.keys(starter);
    const commit = others.map((other) => `, commit ${other}`).join('');
    return { files: starter, advice: `Write your items into ${path}${commit}, then: ralph run --plan ${path}` };
  });
}

function hatsStarter(root: string): Starter {
  const advice =
    'Write your tasks into todo.org and commit it, since the hats read it from the branch. Then: ralph run';
  const settings = textIn(root, SETTINGS_FILE);
  if (settings === undefined || /^hats:/m.test(settings)) {
    return { files: { [SETTINGS_FILE]: withSchemaLine(STARTER_HATS), ...org.starter }, advice };
  }

  // A run reads one settings file, so the second must hold the first one's checks and limits too.
  const both = `${settings.trimEnd()}\n\n${STARTER_HATS}`;
  const isJoinable = parseDocument(both).errors.length === 0;
  const remark = isJoinable ? 'so it starts as a copy of it' : 'so copy your checks and limits into it';
  return {
    files: { [SECOND_SETTINGS_FILE]: withSchemaLine(isJoinable ? both : STARTER_HATS), ...org.starter },
    advice: `${SECOND_SETTINGS_FILE} is read in place of ${SETTINGS_FILE}, ${remark}.\n${advice} --config-file ${SECOND_SETTINGS_FILE}`,
  };
}

/** With the repository's own base branch, and the names of the workflows that test its pull requests. */
async function fullWorkflowFor({ root, git }: Repository): Promise<string> {
  const refs = ['refs/remotes/origin/HEAD', 'HEAD'].map((ref) => git.attempt(['symbolic-ref', '--quiet', ref]));
  const ref = (await Promise.all(refs)).find(({ ok }) => ok)?.stdout.trim();
  const paths = (await readdir(join(root, dirname(WORKFLOW_PATH))).catch(() => [])).map((name) =>
    posix.join(dirname(WORKFLOW_PATH), name),
  );
  const ci = paths
    .filter((path) => /\.ya?ml$/.test(path) && path !== WORKFLOW_PATH)
    .flatMap((path) => {
      const document = parseDocument(textIn(root, path) ?? '');
      const { on, name } = asMapping(document.errors.length === 0 ? document.toJS() : undefined);
      const events = [on, Object.keys(asMapping(on))].flat();
      // GitHub knows a workflow without a name by its path.
      return events.includes('pull_request') ? (typeof name === 'string' ? name : path) : [];
    });
  return fullWorkflow({ base: ref?.replace(/^refs\/(heads|remotes\/origin)\//, ''), ci });
}

async function projectStarter(root: string, usualWorkflow: string): Promise<Starter> {
  const files: ProjectFiles = {
    names: (folder) => readdir(join(root, folder)).catch(() => []),
    read: (path) => Promise.resolve(textIn(root, path)),
  };
  const workflow = workflowWith(usualWorkflow, await workflowStepsFor(files));
  return {
    files: { [WORKFLOW_PATH]: workflow, [SETTINGS_FILE]: withSchemaLine(settingsText(await detectChecks(files, ''))) },
    advice: [
      `On GitHub: in ${WORKFLOW_PATH} and ${SETTINGS_FILE}, replace OWNER with the owner of Ralph's repository.`,
      'Add the secret ANTHROPIC_API_KEY, push both files, and label an issue "ralph".',
      'Here: ralph doctor, then ralph run "what to do".',
    ].join('\n'),
  };
}

/** The line has editors complete and check the file. A copy of the user's file may have one already. */
function withSchemaLine(settings: string): string {
  return settings.includes('yaml-language-server:') ? settings : `${SCHEMA_LINE}\n${settings}`;
}

function settingsText(detected: DetectedCheck[]): string {
  const defaults = resolveSettings();
  const example = (name: SettingName, value: unknown = defaults[name]) =>
    `# ${Settings.shape[name].description ?? ''}\n${commentedOut(stringify({ [name]: value }))}`;
  return [
    "# Ralph's settings. A step input or a flag beats what is here. `ralph run --help` lists them all.\n",
    detected.length > 0 ? detectedChecksText(detected) : example('checks', ['make test']),
    example('setup', ['npm ci']),
    example('agent'),
    example('max_iterations', DEFAULT_MAX_ITERATIONS),
    example('max_cost_usd'),
    example('sandbox'),
  ].join('\n');
}

function detectedChecksText(detected: DetectedCheck[]): string {
  const setting = stringify({ checks: detected.map(({ command }) => command) }, { lineWidth: 0 });
  if (!detected.some(({ optional }) => optional)) {
    return `# Commands that must pass before work ships. These were detected.\n${setting}`;
  }
  // A listed check has to pass, and nobody knows yet whether an optional one can.
  const remark =
    '# Ralph detects these checks on each run, and drops an extra one that cannot pass on the base.\n# Once you set `checks`, every command in it must pass.';
  return `${remark}\n${commentedOut(setting)}`;
}

function commentedOut(text: string): string {
  return text.replace(/^(?=.)/gm, '# ');
}

function textIn(root: string, name: string): string | undefined {
  return isFile(join(root, name)) ? readFileSync(join(root, name), 'utf8') : undefined;
}
