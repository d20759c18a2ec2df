/** The workspace for a host's checkout. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claudeModel } from '../agents/index.js';
import { identityOf } from '../git/git.js';
import { openWorkspace, type GitWorkspace } from '../git/workspace.js';
import { settingsOf } from '../loop/roles/index.js';
import type { State } from '../loop/state.js';
import type { Launcher } from '../process/launcher.js';
import { isRalphsFile, STATE_FOLDER } from '../store/names.js';
import type { CommandHost } from './host.js';

/** `currentState` is called at each commit, for its trailers. */
export function workspaceFor(
  host: CommandHost,
  launcher: Launcher,
  treesFolder: string,
  currentState: () => State,
): Promise<GitWorkspace> {
  const { config, repository, paths } = host;
  const scratchDir = join(paths.scratch, 'git');
  mkdirSync(scratchDir, { recursive: true });
  const stateFolder = `${repository.prefix}${STATE_FOLDER}/`;
  const scratchpad = config.hats?.scratchpad && repository.prefix + config.hats.scratchpad;
  return openWorkspace({
    repository,
    remote: host.remote,
    sanitiser: host.sanitiser,
    log: host.log,
    scratchDir,
    trees: { folder: treesFolder, homes: launcher.homes, isSandboxed: launcher.sandbox !== 'none' },
    sharedDir: launcher.sharedDir,
    author: config,
    subjectStyle: config.subjectStyle,
    signOff: config.sign_off ? identityOf(config) : undefined,
    isShared: config.host === 'terminal',
    attributesFrom: config.parent === undefined ? undefined : host.files.commit,
    recordFile: paths.checkoutRecord,
    bundle: paths.bundle,
    isState: (path) =>
      path === scratchpad ||
      (path.startsWith(stateFolder) && (path === stateFolder || isRalphsFile(path.slice(stateFolder.length)))),
    trailers: () => trailersOf(host, currentState()),
  });
}

function trailersOf({ config, env, run }: CommandHost, { escalated }: State) {
  const { agent, model = agent === 'claude' ? claudeModel(env) : agent } = settingsOf('worker', config);
  return {
    'Ralph-Run-Id': run.id,
    'Ralph-Run-Url': run.url,
    'Ralph-Worker-Model': escalated ? config.escalation_model : model,
  };
}
