import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Config } from '../config/config.js';
import type { Checks, CommandResult } from '../loop/ports/checks.js';
import type { Log } from '../loop/ports/log.js';
import type { Exit, Launch, Launcher } from '../process/launcher.js';
import { collectOutput } from './output/command-output.js';
import { excerptOf } from './output/excerpt.js';
import { missingProgram } from './output/missing-program.js';
import { symptomsOf } from './output/symptoms.js';
import { cached, type ProjectFiles } from './project-files.js';
import { planSetup } from './setup.js';
import { workflowStepFor } from './toolchains.js';

export interface ChecksOptions {
  config: Pick<Config, 'setup' | 'checks' | 'checksDetected' | 'final_checks' | 'autofix'>;
  launcher: Pick<Launcher, 'run' | 'sharedDir' | 'homes' | 'restrictions'>;
  log: Pick<Log, 'stream'>;
  redact: (text: string) => string;
  filesAt: (commit: string) => ProjectFiles;
  /** The working directory, as git names it. */
  prefix: string;
  /** At a terminal, the person's own checkout. */
  usersCheckout: string | undefined;
}

export function createChecks(options: ChecksOptions): Checks {
  const { config, launcher, log, redact, filesAt, prefix, usersCheckout } = options;
  // Each tree's setup reads the job's commit, whose files are then listed once.
  let jobFiles: ProjectFiles | undefined;
  const checksWith = (learnHost?: Launch['learnHost']): Checks => ({
    restrictions: () => launcher.restrictions,
    withOpenNetwork: checksWith,

    async setupFor(tree) {
      const steps = await planSetup({
        files: filesAt(tree.commit),
        jobFiles: (jobFiles ??= cached(filesAt(tree.jobCommit))),
        prefix,
        setup: config.setup,
        usersCommands: [...(config.checksDetected ? [] : config.checks), ...config.final_checks, ...config.autofix],
        leftByJob: (path) => tree.leftByJob(path),
        usersCheckout,
      });
      return steps.map(({ name, command, folder, optional }) => ({
        name,
        command,
        optional,
        cwd: resolve(tree.root, folder),
      }));
    },

    async run(command, tree, timeoutMs, stop, known = []) {
      const collected = collectOutput();
      const startedAt = performance.now();
      const exit = await launcher.run({
        command: { shell: command },
        tree,
        env: { CI: 'true' },
        learnHost,
        timeoutMs,
        stop,
        onLine(line) {
          const text = asShown(line);
          collected.add(text);
          log.stream(line, [{ tag: 'other', text }]);
        },
      });
      const durationMs = Math.round(performance.now() - startedAt);

      // Redacted as a whole and before it is cut, so that neither a line break nor the cut hides a secret.
      const output = redact(collected.text());
      const ending = endingOf(exit);
      const logPath = await saveLog(launcher.sharedDir, output);
      if (ending === 'passed') return { command, ending, durationMs, logPath, excerpt: excerptOf(output) };

      const ownFolder = launcher.homes.folderOf(tree.name ?? 'agents');
      const { excerpt, symptoms, missing } = describeFailure(output, exit, ownFolder, known);
      return { command, ending, durationMs, logPath, excerpt, symptoms, missing };
    },
  });
  return checksWith();
}

/** The excerpt starts at the first symptom that is not among the `known` ones. */
function describeFailure(
  output: string,
  exit: Exit,
  ownFolder: string,
  known: string[],
): Pick<CommandResult, 'excerpt' | 'symptoms' | 'missing'> {
  // Each tree has its tools in a folder of its own, whose path must not make two trees' symptoms differ.
  const symptoms = symptomsOf(output.replaceAll(ownFolder, ''), endingOf(exit));
  const firstNew = known.length > 0 ? symptoms.find(({ id }) => !known.includes(id)) : undefined;
  const program = exit.kind === 'exited' ? missingProgram(output, exit.code) : undefined;
  return {
    excerpt: excerptOf(output, firstNew?.line),
    symptoms: symptoms.map(({ id }) => id),
    missing: program === undefined ? undefined : { program, step: workflowStepFor(program) },
  };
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
