import type { Config } from '../../config/config.js';
import type { Cli } from '../vendor/cli.js';
import { credentialFor, howToLogIn } from '../vendor/credential.js';
import { locate, type InstallHost } from './install.js';
import { runHostTool, versionOf, type CliPackage, type Program } from './program.js';

export type InspectionHost = InstallHost & { config: Config };

export interface Installation {
  /** Undefined if a run would first install it. */
  path: string | undefined;
  /** Undefined if it is missing or does not run. */
  version: string | undefined;
  testedVersion: string;
  /** `from` names the setting or variable. Whether the model accepts a key is not tried. */
  access: { kind: 'key' | 'cloud'; from: string } | { kind: 'login' } | { kind: 'none'; problem: string };
  howToInstall: string;
}

export function inspectCli(cli: Cli, host: InspectionHost): Promise<Installation> {
  return inspectProgram(cli, host, (program) => accessOf(cli, program, host));
}

export async function inspectProgram(
  cli: CliPackage,
  host: InspectionHost,
  findAccess: (program: Program | undefined) => Installation['access'] | Promise<Installation['access']>,
): Promise<Installation> {
  const program = await locate(cli, host);
  return {
    path: program?.file,
    version: program && (await versionOf(program, host)),
    testedVersion: cli.npm.version,
    access: await findAccess(program),
    howToInstall: `npm install --global ${cli.npm.name}@${cli.npm.version}`,
  };
}

async function accessOf(cli: Cli, program: Program | undefined, host: InspectionHost): Promise<Installation['access']> {
  const credential = credentialFor(cli, host.config, host.env);
  if (credential.kind !== 'login') return { kind: credential.kind, from: credential.from };

  const status = program && (await runHostTool(program.file, cli.login.statusArgs, host));
  return status?.ok ? { kind: 'login' } : { kind: 'none', problem: `It has no login and no key. ${howToLogIn(cli)}` };
}
