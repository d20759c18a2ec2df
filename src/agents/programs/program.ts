/** Finds an agent's program on this machine, and runs its own short commands. */
import { existsSync } from 'node:fs';
import { delimiter, dirname, join, sep } from 'node:path';
import { pickVariables } from '../../process/environment.js';
import { isInside, realPath } from '../../process/paths.js';
import { findProgram, trustedPath } from '../../process/programs.js';
import { runTool, type ToolResult } from '../../process/short-command.js';
import type { AgentHost } from '../backend.js';

export type ProgramHost = Pick<AgentHost, 'env' | 'tree'>;

/** What it takes to find or install an agent's program. */
export interface CliPackage {
  name: string;
  npm: {
    name: string;
    /** The version that the tests drive. */
    version: string;
    /** Where the native program can be, below a `node_modules` folder. */
    nativePaths(os: string, cpu: string): string[];
  };
}

export interface Program {
  file: string;
  /** The file or folder that a sandbox must show for it to run. */
  root: string;
}

const ANSWER_MS = 30_000;

/** What npm and a CLI's own commands need from the environment. It is a list so that no secret is among it. */
const PLAIN_VARIABLES =
  /^(HOME|USER|LOGNAME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|COMSPEC|PATHEXT|TMPDIR|TE?MP|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|NPM_CONFIG_(REGISTRY|CACHE|CAFILE)|CLAUDE_CONFIG_DIR|CODEX_HOME)$/i;

export function onPath(name: string, { env, tree }: ProgramHost): string | undefined {
  const path = trustedPath(env, [tree.root]);
  const folders = process.platform === 'win32' ? path.split(delimiter).filter(Boolean) : [];
  return findProgram(name, path) ?? folders.map((folder) => join(folder, `${name}.cmd`)).find(existsSync);
}

/** The CLI that the user has, unless it comes from the checkout. */
export function programOnPath(cli: CliPackage, host: ProgramHost): Program | undefined {
  const found = onPath(cli.name, host);
  const file = found && realPath(found);
  if (!file || isInside(file, realPath(host.tree.root) ?? host.tree.root)) return undefined;

  const at = file.lastIndexOf(sep + join('node_modules', cli.npm.name) + sep);
  // On Windows npm makes a batch file beside the packages, not a link into them.
  const prefix = at >= 0 ? file.slice(0, at) : file.endsWith('.cmd') && dirname(file);
  if (!prefix) return { file, root: file };
  return nativeProgram(cli, prefix, process.platform) ?? { file, root: join(prefix, 'node_modules') };
}

/** The program itself, not the launcher that npm links to: a container may have no Node to run that. */
export function nativeProgram(cli: CliPackage, prefix: string, os: string): Program | undefined {
  const top = join(prefix, 'node_modules');
  const nested = join(top, cli.npm.name, 'node_modules');
  for (const path of cli.npm.nativePaths(os, process.arch)) {
    const modules = [nested, top].find((folder) => existsSync(join(folder, path)));
    const scopedPackage = path.split('/').slice(0, 2);
    if (modules) return { file: join(modules, path), root: join(modules, ...scopedPackage) };
  }
  return undefined;
}

/** A script runs on Ralph's own Node, since the project's may be too old for it. A container has only its image's. */
export function commandOf({ file }: Program, args: string[], isInContainer = false): { file: string; args: string[] } {
  if (!file.endsWith('.js')) return { file, args };
  return { file: isInContainer ? 'node' : process.execPath, args: [file, ...args] };
}

/** Runs one of the host's own tools, away from the checkout and with no secret. */
export function runHostTool(
  file: string,
  args: string[],
  { env, tree }: ProgramHost,
  { cwd = dirname(file), timeoutMs = ANSWER_MS } = {},
): Promise<ToolResult> {
  const plain = {
    ...pickVariables(env, (name) => PLAIN_VARIABLES.test(name)),
    PATH: trustedPath(env, [tree.root]),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // Copilot would otherwise answer as the newest version that it has downloaded, which a call does not run.
    COPILOT_AUTO_UPDATE: 'false',
  };
  return runTool(file, args, plain, timeoutMs, cwd);
}

/** Undefined if the program does not run. */
export async function versionOf(program: Program, host: ProgramHost): Promise<string | undefined> {
  const { file, args } = commandOf(program, ['--version']);
  const result = await runHostTool(file, args, host, { cwd: dirname(program.file) });
  return result.ok ? /\d+\.\d+\.\d+(\S*\w)?/.exec(result.output)?.[0] : undefined;
}
