/** Builds the config from a host's settings and the project's files. */
import { posix } from 'node:path';
import { detectChecks, MAX_CHECKS } from '../checks/detection/detect.js';
import { allChecks, type Config } from '../config/config.js';
import { NO_SECTIONS, readLoopSections } from '../config/files/loop-sections.js';
import { readSettingsFile, type SettingsFile } from '../config/files/settings-file.js';
import { resolveSettings, type Layer } from '../config/resolve.js';
import { DEFAULT_RUNTIME_MINUTES, SETTINGS_FILE, type Settings } from '../config/settings.js';
import { subjectStyleOf } from '../config/subject-style.js';
import { UserError } from '../errors.js';
import type { Files } from '../git/objects/committed-files.js';
import type { Remote } from '../git/remote/remote.js';
import { pathIn } from '../git/repository.js';
import type { Log } from '../loop/ports/log.js';

interface ConfigSources {
  host: Config['host'];
  /** The request is an issue, as it always is on GitHub. */
  isIssue?: boolean;
  /** What beats the settings file, the strongest first. */
  given: Layer[];
  /** What the settings file beats. */
  fallbacks?: Layer[];
  /** The project as the base has it, so that a worker has no say in how it is judged. */
  files: Files;
  remote: Pick<Remote, 'recentSubjects'>;
  /** Where the settings file comes from, if not from `files`. */
  readSettings?: Files['read'];
  prefix: string;
  log: Pick<Log, 'warn'>;
}

export async function configure(sources: ConfigSources): Promise<Config> {
  const { host, isIssue = host === 'action', given, fallbacks = [], files, prefix } = sources;
  const file = await settingsFile(resolveSettings(...given).config_file, sources);
  for (const warning of file?.warnings ?? []) sources.log.warn(warning);

  const layers = [...given, ...(file?.layers ?? []), ...fallbacks];
  const warn = (text: string) => sources.log.warn(text);
  const { layer, ...sections } = file ? readLoopSections(file, { host, isIssue, layers, warn }) : NO_SECTIONS;
  const settings = resolveSettings(...layers, layer);

  // The work is worth more than the style of its titles, so a history that cannot be read stops nothing.
  const subjects = await sources.remote.recentSubjects(files.commit).catch(() => []);
  const config: Config = { ...configOf(settings, host), ...sections, subjectStyle: subjectStyleOf(subjects) };
  if (!settings.checks) {
    config.detected = await detectChecks(files, prefix, MAX_CHECKS - config.final_checks.length);
    config.checks = config.detected.map(({ command }) => command);
    config.checksDetected = true;
  }
  if (allChecks(config).length > MAX_CHECKS) {
    throw new UserError(`checks and final_checks may hold ${MAX_CHECKS} commands in all. Move some into a script.`);
  }
  return config;
}

/** The config as far as it follows from the settings alone. */
export function configOf(settings: Settings, host: Config['host']): Config {
  const unlessNone = (commands: string[]) => (commands.join().toLowerCase() === 'none' ? [] : commands);
  return {
    ...settings,
    host,
    setup: settings.setup && unlessNone(settings.setup),
    checks: unlessNone(settings.checks ?? []),
    checksDetected: false,
    final_checks: unlessNone(settings.final_checks),
    max_runtime_minutes: settings.max_runtime_minutes ?? DEFAULT_RUNTIME_MINUTES[host],
    hats: undefined,
  };
}

async function settingsFile(named: string | undefined, sources: ConfigSources): Promise<SettingsFile | undefined> {
  const name = named ?? SETTINGS_FILE;
  for (const path of new Set([pathIn(sources, name), posix.normalize(name)])) {
    const text = await (sources.readSettings ? sources.readSettings(path) : sources.files.readExact(path));
    if (text !== undefined) return readSettingsFile(text, path);
  }
  if (named === undefined) return undefined;
  const fix = sources.host === 'action' ? 'Commit it to the base branch' : 'Create it';
  throw new UserError(`config_file names ${named}, which is not there. ${fix}, or correct the path.`);
}
