/** The commands, their flags and their help. */
import { readFileSync } from 'node:fs';
import { Argument, Command, Option } from 'commander';
import { z } from 'zod';
import { PLAN_FORMATS } from '../agenda/formats/index.js';
import { emit, tools } from '../agents/index.js';
import { LOG_LEVELS, type LogLevel } from '../config/settings.js';
import type { HostEnvironment } from '../process/launcher.js';
import { ownFile } from '../wiring/own-files.js';
import { ask } from './commands/ask.js';
import { addContext, clearContext, showContext } from './commands/context.js';
import { diff } from './commands/diff.js';
import { doctor } from './commands/doctor/doctor.js';
import { gather, type GatherOptions } from './commands/gather/gather.js';
import { init, type InitOptions } from './commands/init/init.js';
import { list } from './commands/list.js';
import { logs, type LogsOptions } from './commands/logs.js';
import { plan } from './commands/plan.js';
import { remove } from './commands/remove.js';
import { status } from './commands/status.js';
import { logLevel, stop, type SteerOptions } from './commands/steer.js';
import { evaluate } from './eval/eval.js';
import { withEvalFlags, type EvalFlags } from './eval/options.js';
import { flagLayer, flagOf, withSettingFlags } from './flags.js';
import { run } from './run/run.js';
import { locateRun, type Target } from './runs/run-location.js';
import { chooseRun } from './runs/stored-run.js';
import { print } from './screen/terminal.js';

const RUN_HELP = `
With no request, a run goes on with the one it has. A new run tries PROMPT.md,
then .agent/execplans/execplan.md. Keys come from the environment
(ANTHROPIC_API_KEY, OPENAI_API_KEY) or from the agent's own login.

Examples:
  ralph run "Add a slugify function"
  ralph run --plan todo.org --name cleanup
  ralph run --issue 42

Exit codes: 0 done, 1 error, 2 a limit, 3 needs a person, 130 stopped.`;

/** Carries out a command line, and gives the exit code. */
export async function execute(argv: string[], env: HostEnvironment): Promise<number> {
  let code = 0;
  const program = new Command('ralph')
    .description('Has an agent work on a request until your checks and a reviewer pass, on a branch of its own.')
    .option('--repo <dir>', 'the repository (default: the current folder)')
    .option('--name <id>', 'the run, whose branch is ralph/<id>, or as --branch-prefix says (default: "default")')
    .option('--issue <number>', 'the run for a GitHub issue, named issue-<number>')
    .option('--version', "print Ralph's version")
    .on('option:version', printVersion)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.');
  const target = () => ({ ...program.opts<Omit<Target, 'env'>>(), env });
  const location = () => locateRun(target());

  withSettingFlags(program.command('run'))
    .summary('start a run, or resume it')
    .description('Start a run or resume it, in a worktree of its own. Your checkout is not touched.')
    .argument('[request]', 'what to do: the text, a file that holds it, or - for standard input')
    .addOption(new Option('-p, --prompt <text>', 'the request, always taken as text').helpGroup('Options:'))
    .addOption(new Option('--dry-run', 'print the settings, items or hats, and call no model').helpGroup('Options:'))
    .addHelpText('after', RUN_HELP)
    .action(async (request: string | undefined, flags: { dryRun?: boolean; prompt?: string }) => {
      const { prompt, dryRun = false } = flags;
      code = await run(await location(), { request, prompt, flags: flagLayer(flags), dryRun });
    });

  withSettingFlags(program.command('plan'))
    .summary('have a plan written, to read before any work')
    .description("Have a plan written to a Markdown file, for `ralph run --plan`. It counts against the run's budget.")
    .argument('<request>', 'what to plan: the text, a file that holds it, or - for standard input')
    .addOption(new Option('-o, --out <file>', 'the file to write').default('PLAN.md').helpGroup('Options:'))
    .action(async (request: string, flags: { out: string }) => {
      code = await plan(target(), { request, out: flags.out, flags: flagLayer(flags) });
    });

  withSettingFlags(program.command('ask'))
    .summary("answer a question about the run's work")
    .description(
      "Answer a question about the run's branch, or about the base if there is no run. It changes no file, and counts against the run's budget.",
    )
    .argument('<question...>', 'the question')
    .action(async (words: string[], flags: object) => {
      code = await ask(target(), words.join(' '), flagLayer(flags));
    });

  withSettingFlags(withEvalFlags(program.command('eval')))
    .summary("measure Ralph on this repository's history")
    .description(
      'Have Ralph make past changes again, and grade each with the tests that came with it. Your repository is not touched. The same command goes on after an interruption, and --fresh starts over.',
    )
    .action(async (flags: EvalFlags) => {
      code = await evaluate(target(), flags);
    });

  program
    .command('list')
    .description("show the repository's runs, and whether their work is gathered")
    .option('--json', 'print them as JSON')
    .action(async (options: { json?: boolean }) => list(await location(), options));

  program
    .command('status')
    .description('show the outcome so far, and every iteration')
    .option('--json', 'print state.json')
    .action(async (options: { json?: boolean }) => status(await location(), options));

  program
    .command('diff')
    .summary("show the run's change")
    .description("Show the run's change against where it started, with uncommitted edits. Piped, it is a patch.")
    .argument('[run]', "the run's name, in place of --name")
    .option('--stat', 'show only which files changed, and by how much')
    .action(async (name: string | undefined, options: { stat?: boolean }) =>
      diff(await chooseRun(target(), name), options),
    );

  program
    .command('stop')
    .description('stop a live run, and wait until it has saved its work')
    .addOption(flagOf('consul_key'))
    .action((options: SteerOptions) => stop(target(), options));

  program
    .command('log-level')
    .description('show or change how much a live run logs')
    .addArgument(new Argument('[level]', 'the new level, or show').choices([...LOG_LEVELS, 'show']))
    .addOption(flagOf('consul_key'))
    .action((level: LogLevel | 'show' | undefined, options: SteerOptions) =>
      logLevel(target(), level === 'show' ? undefined : level, options),
    );

  program
    .command('logs')
    .description("turn an agent's raw stream into readable lines")
    .argument('[file]', "a saved stream, or - for standard input (default: the run's own log)")
    .addOption(new Option('--log-level <level>', 'how much to show').choices(LOG_LEVELS).default('normal'))
    .option('--fixture <out>', 'also save the shortest line of each kind to this file')
    .action((file: string | undefined, options: LogsOptions) => logs(target(), file, options));

  const context = program.command('context').description('edit the notes that go into every later prompt');
  context
    .command('add')
    .description('add a note, which a live run reads before its next iteration')
    .argument('<text...>', 'the note')
    .action(async (words: string[]) => addContext(await location(), words.join(' ')));
  context
    .command('show')
    .description('print the notes')
    .action(async () => showContext(await location()));
  context
    .command('clear')
    .description('remove all notes')
    .action(async () => clearContext(await location()));

  program
    .command('gather')
    .summary("bring the run's commits onto the current branch")
    .description("Merge the run's commits into the current branch, up to the last one whose checks passed.")
    .option('--all', 'also take the commits after that one')
    .option('--patches <dir>', 'write them to this folder as patches, and change no branch')
    .action(async (options: GatherOptions) => gather(await location(), options));

  program
    .command('remove')
    .summary('delete a run, with its worktree and branch')
    .description('Delete a run, with its worktree and branch. It refuses if the run is live, or if work would be lost.')
    .argument('[run]', "the run's name, in place of --name")
    .option('--force', 'also delete work that is not gathered')
    .action((name: string | undefined, options: { force?: boolean }) => remove(target(), name, options));

  const formats = PLAN_FORMATS.map((format) => format.name);
  program
    .command('init')
    .summary('write the workflow and ralph.yml, a plan or hats')
    .description('Write the GitHub workflow and a ralph.yml with the detected checks. No file is ever overwritten.')
    .addOption(
      new Option('--full', 'write the workflow that also follows pull requests, CI and the base').conflicts([
        'plan',
        'hats',
      ]),
    )
    .addOption(new Option('--plan <format>', 'write a starter plan instead').choices(formats))
    .option('--hats', 'write a picker and a builder hat for todo.org instead')
    .action(async (options: InitOptions) => init(await location(), options));

  withSettingFlags(program.command('doctor'))
    .summary('check that a run would work')
    .description('Check git, the settings, the agents, the sandbox, the checks and the workflow. No model is called.')
    .addOption(
      new Option('--run-checks', 'do only the preflight: run setup and the checks on the base').helpGroup('Options:'),
    )
    .action(async (flags: { runChecks?: boolean }) => {
      code = await doctor(target(), flagLayer(flags), flags.runChecks ?? false);
    });

  program
    .command('emit')
    .summary('publish an event (for hats)')
    .description('Publish an event, which activates the hat that it triggers. It works only for a hat, during a run.')
    .argument('<topic>', 'one of the topics that the hat publishes')
    .argument('[payload...]', 'what the next hat is told')
    .option('-j, --json', 'accepted for instructions that use it; the payload is passed on as it is')
    .action(async (topic: string, payload: string[]) => passOn(await emit([topic, ...payload], env)));

  program
    .command('tools')
    .summary('keep tasks and memories (for hats)')
    .description('Keep tasks and memories for later hats. It works only for a hat, during a run.')
    .argument('<words...>', 'task or memory, and then its command')
    .allowUnknownOption()
    .action(async (words: string[]) => passOn(await tools(words, env)));

  function passOn({ exitCode, stdout, stderr }: Awaited<ReturnType<typeof emit>>): void {
    process.stdout.write(stdout);
    process.stderr.write(stderr);
    code = exitCode;
  }

  await program.parseAsync(argv);
  return code;
}

function printVersion(): void {
  const manifest: unknown = JSON.parse(readFileSync(ownFile('../package.json'), 'utf8'));
  print(z.object({ version: z.string() }).parse(manifest).version);
  process.exit(0);
}
