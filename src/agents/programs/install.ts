/** Installs an agent's program from npm into the tool cache, unless the machine has it. */
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../../errors.js';
import type { AgentHost } from '../backend.js';
import { endOf, MAX_ERROR_CHARS } from '../text/limits.js';
import {
  nativeProgram,
  onPath,
  programOnPath,
  runHostTool,
  versionOf,
  type CliPackage,
  type ProgramHost,
  type Program,
} from './program.js';

export type InstallHost = ProgramHost &
  Pick<AgentHost, 'toolCache'> & { config: Pick<AgentHost['config'], 'agent' | 'agent_version'> };

const INSTALL_MS = 10 * 60_000;

/** Anything else would let a settings file name another package, a URL or a folder. */
const VERSION_OR_TAG = /^[a-z\d][\w.+-]*$/i;

const Manifest = z.object({ version: z.string().regex(VERSION_OR_TAG) });

function versionAsked(cli: CliPackage, { config }: InstallHost): string | undefined {
  const version = config.agent === cli.name ? config.agent_version : undefined;
  if (version === undefined || VERSION_OR_TAG.test(version)) return version;
  throw new UserError(`agent_version must be a version such as ${cli.npm.version} or an npm tag, got "${version}"`);
}

/** The CLI that a run would use, if it is already on this machine. */
export async function locate(
  cli: CliPackage,
  host: InstallHost,
  os: string = process.platform,
): Promise<Program | undefined> {
  const asked = versionAsked(cli, host);
  const own = os === process.platform ? programOnPath(cli, host) : undefined;
  if (own && (asked === undefined || asked === (await versionOf(own, host)))) return own;
  return programIn(cli, prefixOf(cli, asked ?? cli.npm.version, os, host), os);
}

export async function provide(cli: CliPackage, host: AgentHost): Promise<Program> {
  // A container runs Linux, whatever the host does.
  const os = host.launcher.sandbox === 'container' ? 'linux' : process.platform;
  const present = await locate(cli, host, os);
  if (present) return present;

  const spec = `${cli.npm.name}@${versionAsked(cli, host) ?? cli.npm.version}`;
  host.log.say('ralph', `Installing ${spec}`);
  try {
    return await install(cli, spec, os, host);
  } catch (error) {
    const fix = `Check agent_version and the connection to the npm registry, or put ${cli.name} on PATH.`;
    throw new UserError(`Could not install ${spec}: ${messageOf(error)}\n${fix}`, { cause: error });
  }
}

/** Installs beside the cache and renames into it, so that what is in the cache is always whole. */
async function install(cli: CliPackage, spec: string, os: string, host: InstallHost): Promise<Program> {
  await mkdir(host.toolCache, { recursive: true });
  const staging = await mkdtemp(join(host.toolCache, `.installing-${cli.name}-`));
  try {
    await npmInstall(spec, staging, os, host);
    // npm says nothing when the download of the native program, an optional dependency, fails.
    const staged = await programIn(cli, staging, os);
    if (!staged || (os === process.platform && !(await versionOf(staged, host)))) {
      throw new Error(`npm gave no program that runs on ${os}-${process.arch}.`);
    }

    // A tag is cached under the version that it stood for, and so is looked up afresh by the next run.
    const manifest = await readFile(join(staging, 'node_modules', cli.npm.name, 'package.json'), 'utf8');
    const prefix = prefixOf(cli, Manifest.parse(JSON.parse(manifest)).version, os, host);
    if (existsSync(prefix) && !(await programIn(cli, prefix, os))) await rm(prefix, { recursive: true, force: true });
    // The rename fails if another run has just put the same version there, which does as well.
    const failure = await rename(staging, prefix).catch(messageOf);
    const installed = await programIn(cli, prefix, os);
    if (!installed) throw new Error(failure ?? `${prefix} was removed.`);
    return installed;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

async function npmInstall(spec: string, prefix: string, os: string, host: InstallHost): Promise<void> {
  const npm = onPath('npm', host);
  if (!npm) throw new Error('npm is not on PATH.');

  await writeFile(join(prefix, 'package.json'), '{ "private": true }\n');
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
  const platform = os === process.platform ? [] : [`--os=${os}`, '--libc=glibc'];
  const args = ['install', '--prefix', prefix, '--include=optional', ...quietly, ...platform, spec];
  const result = await runHostTool(npm, args, host, { cwd: prefix, timeoutMs: INSTALL_MS });
  if (!result.ok) throw new Error(`npm: ${endOf(result.complaint, MAX_ERROR_CHARS)}`);
}

function prefixOf(cli: CliPackage, version: string, os: string, { toolCache }: InstallHost): string {
  return join(toolCache, `${cli.name}-${version}-${os}-${process.arch}`);
}

async function programIn(cli: CliPackage, prefix: string, os: string): Promise<Program | undefined> {
  const native = nativeProgram(cli, prefix, os);
  if (native) return native;
  // Other versions are laid out differently, and their own launcher knows how.
  const file = await realpath(join(prefix, 'node_modules', '.bin', cli.name)).catch(() => undefined);
  return file ? { file, root: prefix } : undefined;
}
