/** Tells whether an agent's program is ready, without installing it or calling a model. */
import type { Config } from '../../config/config.js';
import { locate, type InstallHost } from './install.js';
import { versionOf, type CliPackage, type Program } from './program.js';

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
