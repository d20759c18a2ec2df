/** `ralph eval`, from the flags to the exit code. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { claudeModel } from '../../agents/index.js';
import { UserError } from '../../errors.js';
import { settingsOf } from '../../loop/roles/index.js';
import { NO_SPEND } from '../../loop/spend/spend.js';
import { counted } from '../../text/figures.js';
import { startSteering } from '../../wiring/steering.js';
import { originOf } from '../run/sources/origin.js';
import { fileNamed, locateRun, nameOf, type RunLocation, type Target } from '../runs/run-location.js';
import { resolved } from '../runs/worktree-location.js';
import { EXIT_CODES } from '../screen/progress.js';
import { print, Terminal } from '../screen/terminal.js';
import { runInstances } from './attempts/run-instances.js';
import type { Evaluation } from './evaluation.js';
import type { Skipped } from './instance.js';
import { candidatesAmong, parseInstances } from './instances/instances-file.js';
import { requestReader } from './instances/request.js';
import { searchHistory } from './instances/search-history.js';
import { selectInstances } from './instances/select-instances.js';
import { skipLines } from './instances/skip-reasons.js';
import { openEvaluation } from './open-evaluation.js';
import { optionsOf, type EvalFlags, type EvalOptions } from './options.js';
import { ProgressStore } from './progress-store.js';
import { startProgress } from './progress.js';
import { assertCanWritePredictions, writePredictions } from './report/predictions.js';
import { reportAsJson } from './report/report-json.js';
import { reportAsText } from './report/report-text.js';
import { reportOf } from './report/report.js';

export async function evaluate(target: Target, flags: EvalFlags): Promise<number> {
  const options = optionsOf(flags);
  const { dryRun, fresh, maxInstances, maxTotalCostUsd } = options;
  const location = await locateEvaluation(target);
  const { env, paths, name } = location;
  const given = readInstances(location, options.instancesFile);
  const predictions = dryRun ? undefined : options.predictionsFile;
  if (predictions) assertCanWritePredictions(predictions, given?.file);

  // Without a token or a remote on GitHub, the requests are the commits' messages, and the report says so.
  const origin = given ? undefined : await originOf(location).catch(() => undefined);
  const terminal = new Terminal(env, origin ? [origin.token] : []);
  const { log, sanitiser } = terminal;
  // Standard output has the report alone.
  terminal.logStream = process.stderr;
  const stopping = new AbortController();
  const answerFiles = [given?.file, predictions && resolve(predictions)].flatMap((file) => file ?? []);
  const evaluation = await openEvaluation(location, { flags: options.settings, terminal, stopping, answerFiles });
  const { config, source, stop } = evaluation;
  const store = new ProgressStore(paths.run, config, env);
  const stopSteering = await startSteering({ env, dir: paths.control, name, config, log }, stopping);
  const progress = startProgress(terminal);

  try {
    const found = given ? candidatesAmong(given.instances, source) : searchHistory(evaluation, options.last);
    const requestOf = requestReader(evaluation, origin);
    const { instances, skipped } = await selectInstances(evaluation, {
      found,
      maxInstances,
      fresh,
      requestOf,
      store,
      progress,
    });
    if (instances.length === 0 && !stop.aborted) throw await nothingUsable(evaluation, options, skipped);
    // Oldest first: a newer instance's files hold the older answers, and an agent with no sandbox could keep them.
    if (!given) instances.reverse();

    if (fresh && !dryRun && !stop.aborted) store.forgetResults();
    if (!dryRun && !stop.aborted) {
      log.say('ralph', `Results and logs are kept in ${store.folder}. --fresh starts over.`);
    }
    const entries = dryRun
      ? instances.map((instance) => ({ instance, result: undefined }))
      : await runInstances(evaluation, { instances, maxTotalCostUsd, store, progress });
    progress.end();

    const model = modelOf(evaluation);
    const spend = dryRun ? NO_SPEND : store.spend();
    const report = reportOf({ model, entries, skipped, spend, options, isInterrupted: stop.aborted });
    print(options.json ? reportAsJson(report, sanitiser) : reportAsText(report, sanitiser));
    if (predictions && entries.length > 0) writePredictions(predictions, entries, model, sanitiser);
    return stop.aborted ? EXIT_CODES.STOPPED : 0;
  } finally {
    progress.end();
    await stopSteering();
  }
}

/** An evaluation has a folder and a lock like those of a run, under a name of its own. */
function locateEvaluation({ env, repo, name, issue }: Target): Promise<RunLocation> {
  if (issue !== undefined) throw new UserError('ralph eval finds its own issues in the history. Leave out --issue.');
  return locateRun({ env, repo, name: name === undefined ? 'ralph-eval' : `ralph-eval-${nameOf({ env, name })}` });
}

function readInstances(location: RunLocation, name: string | undefined) {
  if (name === undefined) return undefined;
  const file = fileNamed(location, name);
  if (!file) throw new UserError(`--instances names ${name}, which is not a file here. Correct the path.`);
  return { file: resolved(file), instances: parseInstances(readFileSync(file), name) };
}

function modelOf({ config, location }: Evaluation): string {
  const { agent, model = agent === 'claude' ? claudeModel(location.env) : undefined } = settingsOf('worker', config);
  return ['ralph', agent, model].filter(Boolean).join('-');
}

async function nothingUsable({ source, project, terminal }: Evaluation, options: EvalOptions, skipped: Skipped[]) {
  const { instancesFile, last } = options;
  const isShallow = (await source.run(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  const lines = [
    instancesFile === undefined
      ? `No usable commit was found among the last ${counted(skipped.length, 'commit')} of ${project.remote.baseBranch}:`
      : `No usable instance was found among the ${counted(skipped.length, 'instance')} of ${instancesFile}:`,
    ...skipLines(skipped, 'explained'),
    'An instance is a change to source and tests, whose tests fail before it and pass after it.',
    instancesFile === undefined && skipped.length === last && 'To search further back, raise --last.',
    isShallow && 'This clone is shallow. Get the rest with `git fetch --unshallow`.',
  ];
  return new UserError(terminal.sanitiser.redact(lines.filter(Boolean).join('\n')));
}
