import { randomUUID } from 'node:crypto';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Config } from '../config/config.js';
import type { Checks, CommandResult, Tree } from '../loop/ports/checks.js';
import type { Log } from '../loop/ports/log.js';
import type { Exit, Launcher } from '../process/launcher.js';
import { dependencyFingerprint, hasInstalledPackages, plannedInstall } from './dependencies.js';
import { excerptOf } from './excerpt.js';
import { createTranscript } from './transcript.js';

export interface ChecksOptions {
  config: Pick<Config, 'setup'>;
  launcher: Pick<Launcher, 'run' | 'sharedDir'>;
  log: Pick<Log, 'stream'>;
  redact: (text: string) => string;
}

export function createChecks({ config, launcher, log, redact }: ChecksOptions): Checks {
  /** For each tree seen, the dependencies that it is set up for: undefined after a failure. */
  const preparedFor = new Map<string, string | undefined>();

  async function run(command: string, tree: Tree, timeoutMs: number, stop: AbortSignal): Promise<CommandResult> {
    const transcript = createTranscript();
    const startedAt = performance.now();
    const exit = await launcher.run({
      command: { shell: command },
      tree,
      env: { CI: 'true' },
      timeoutMs,
      stop,
      onLine(line) {
        const text = asShown(line);
        transcript.add(text);
        log.stream(line, [{ tag: 'other', text }]);
      },
    });
    const durationMs = Math.round(performance.now() - startedAt);

    // Redacted as a whole and before it is cut, so that neither a line break nor the cut hides a secret.
    const output = redact(transcript.text());
    const logPath = await saveLog(launcher.sharedDir, output);
    return { command, ending: endingOf(exit), durationMs, excerpt: excerptOf(output), logPath };
  }

  async function setupSteps(tree: Tree, isNew: boolean): Promise<{ command: string; cwd: string }[]> {
    if (config.setup) return config.setup.map((command) => ({ command, cwd: tree.cwd }));
    // An earlier step of the job installed them, perhaps with credentials that Ralph withholds.
    if (isNew && (await hasInstalledPackages(tree))) return [];
    const install = await plannedInstall(tree);
    return install ? [install] : [];
  }

  async function setUp(tree: Tree, timeoutMs: number, stop: AbortSignal): Promise<CommandResult | undefined> {
    if (config.setup?.length === 0) return undefined;
    const id = await identityOf(tree);
    if (preparedFor.get(id) === (await dependencyFingerprint(tree))) return undefined;

    const steps = await setupSteps(tree, !preparedFor.has(id));
    preparedFor.set(id, undefined);
    let result: CommandResult | undefined;
    for (const { command, cwd } of steps) {
      result = await run(command, { root: tree.root, cwd }, timeoutMs, stop);
      if (result.ending !== 'passed') return result;
    }
    // Taken afterwards, since setup may itself write a lock file.
    preparedFor.set(id, await dependencyFingerprint(tree));
    return result;
  }

  return { run, setUp };
}

/** A tree that was removed and made again at the same path is another tree. */
async function identityOf({ root, cwd }: Tree): Promise<string> {
  const { ino, birthtimeMs } = await stat(root);
  return [cwd, ino, birthtimeMs].join();
}

/** A line as a terminal would leave it: no colours, and only the last state of a progress bar. */
function asShown(line: string): string {
  if (!line.includes('\x1b') && !line.includes('\r')) return line;
  const shown = stripVTControlCharacters(line).split('\r').findLast(Boolean) ?? '';
  // A copy, since a part of a string keeps the whole of it in memory.
  return Buffer.from(shown).toString();
}

function endingOf(exit: Exit): CommandResult['ending'] {
  if (exit.kind !== 'exited') return exit.kind;
  return exit.code === 0 ? 'passed' : 'failed';
}

async function saveLog(folder: string, output: string): Promise<string> {
  // Children can write this folder. A new file with an unguessable name cannot be a symlink that one of them planted.
  const path = join(folder, `check-${randomUUID().slice(0, 13)}.log`);
  await mkdir(folder, { recursive: true });
  await writeFile(path, `${output}\n`, { flag: 'wx' });
  return path;
}
