/** Plans the commands that prepare a tree for its checks. */
import { findChecks } from './detection/detect.js';
import { purposeOf } from './detection/purpose.js';
import type { SetupContext, SetupStep } from './ecosystems/ecosystem.js';
import { ECOSYSTEMS } from './ecosystems/index.js';
import { importGuard } from './ecosystems/python/import-guard.js';
import { cached, inTurn, openFolder, type ProjectFiles } from './project-files.js';
import { callsIn, type Call } from './shell.js';

export interface SetupOptions {
  /** The commit that is judged. */
  files: ProjectFiles;
  /** The commit on which the job's earlier steps ran. */
  jobFiles: ProjectFiles;
  /** The working directory: '' or ending in a slash. */
  prefix: string;
  /** The setting. An empty list means `none`. */
  setup: string[] | undefined;
  /** The checks and fixers that the user has set. Their tools are installed like those of detected checks. */
  usersCommands: string[];
  /** Whether the job's earlier steps left this uncommitted path, such as `web/node_modules`. */
  leftByJob: (path: string) => boolean;
  /** At a terminal, the person's own checkout. */
  usersCheckout: string | undefined;
}

/** Every step, the user's own included. Each is safe to repeat in a tree that has had it. */
export async function planSetup(options: SetupOptions): Promise<SetupStep[]> {
  const { prefix, setup, usersCommands, leftByJob, usersCheckout } = options;
  const [files, jobFiles] = [cached(options.files), cached(options.jobFiles)];
  // The checks come from the job's commit, so that a worker's edit to a workflow cannot change how it is judged.
  const { checks, jobs } = await findChecks(jobFiles, prefix);
  const scriptFolders = checks.flatMap(({ purpose }) => purpose.parts.map(({ folder }) => folder));
  const paths = new Set([prefix, ...checks.map(({ folder }) => folder), ...scriptFolders]);

  const detected = await inTurn(checks, async ({ command, kind, folder }) => ({
    command,
    kind,
    folder,
    calls: await callsOf(command, folder, jobFiles),
  }));

  const context: SetupContext = {
    workingDirectory: await openFolder(files, prefix),
    jobDirectory: await openFolder(jobFiles, prefix),
    folders: await inTurn(paths, (path) => openFolder(files, path)),
    mode: modeOf(setup),
    jobs,
    checks: [...detected, ...(await usersChecks(usersCommands, prefix, jobFiles))],
    leftByJob,
    usersCheckout,
  };
  const provided = (await inTurn(ECOSYSTEMS, async (ecosystem) => (await ecosystem.setup?.(context)) ?? [])).flat();
  const guard = await importGuard(context);
  return [
    ...provided.filter(({ name }, index) => provided.findIndex((step) => step.name === name) === index),
    ...(guard ? [guard.redirect] : []),
    ...(setup ?? []).map((command) => ({ name: command, command, folder: prefix, optional: false })),
    ...(guard ? [guard.verify] : []),
  ];
}

/** One check for each call, since a command such as `ruff check . && pytest` has two kinds. */
function usersChecks(commands: string[], prefix: string, files: ProjectFiles): Promise<SetupContext['checks']> {
  return inTurn(
    commands.flatMap((command) => callsIn(command, prefix)),
    async (call) => {
      const { kind = 'test', parts } = await purposeOf(call, files);
      return { command: call.words.join(' '), kind, folder: call.folder, calls: [call, ...parts] };
    },
  );
}

async function callsOf(command: string, folder: string, files: ProjectFiles): Promise<Call[]> {
  const calls = await inTurn(callsIn(command, folder), async (call) => [call, ...(await purposeOf(call, files)).parts]);
  return calls.flat();
}

function modeOf(setup: string[] | undefined): SetupContext['mode'] {
  if (setup === undefined) return 'all';
  return setup.length > 0 ? 'tools' : 'none';
}
