/** What a run would do. It calls no model, and makes no branch, worktree or state. */
import type { Plan } from '../../agenda/formats/format.js';
import { formatOf, issuePlan } from '../../agenda/formats/index.js';
import { chooseAgenda } from '../../agenda/index.js';
import type { Config } from '../../config/config.js';
import type { Hats } from '../../config/hats/hat.js';
import { UserError } from '../../errors.js';
import { requestFrom, textOf } from '../../loop/request.js';
import { clip, oneLine } from '../../text/shorten.js';
import { FLAG_NAMES } from '../flags.js';
import { earlierState } from '../runs/record.js';
import type { RunLocation } from '../runs/run-location.js';
import { print, type Terminal } from '../screen/terminal.js';
import { planText } from './plan-seed.js';
import type { RunSource } from './sources/source.js';

export async function dryRun(
  location: RunLocation,
  { project, blank, source, title }: RunSource,
  { sanitiser }: Terminal,
): Promise<void> {
  const { config, planPath } = project;
  const state = earlierState(location) ?? blank;
  // Commands in an issue's comments are left for a real run to carry out.
  const watermarks = { ...state.watermarks, commandsAt: Infinity };
  const { pieces, branch, halt } = await source.read({ ...state, watermarks }, false);
  if (halt) throw new UserError(halt.message);
  const request = requestFrom(pieces, undefined);
  const agenda = chooseAgenda(request, config);

  async function readPlan(): Promise<Plan> {
    if (planPath === undefined) return issuePlan(textOf(request, 'body'));
    const text = await planText(location, project, planPath, branch);
    return formatOf(planPath, text).read(text, planPath);
  }
  const { items = [], leftOut = [] } = agenda === 'plan' ? await readPlan() : {};

  const lines = [
    `Request: ${clip(oneLine(sanitiser.redact(title)), 200)}`,
    `Branch:  ${branch}, from ${project.remote.baseBranch}`,
    `Agenda:  ${agenda}`,
    ...section('Settings', settingLines(config)),
    ...section('From the settings file', fileLines(config)),
    ...section(
      'Items',
      items.map(({ status, title }) => `${status.padEnd(7)}  ${title}`),
    ),
    ...section(
      'Left out',
      leftOut.map(({ title, reason }) => `${oneLine(title)}: ${reason}`),
    ),
    ...section('Hats', agenda === 'hats' && config.hats ? hatLines(config.hats) : []),
  ];
  print(sanitiser.logLine(lines.join('\n')));
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', `${title}:`, ...lines.map((line) => `  ${line}`)] : [];
}

function settingLines(config: Config): string[] {
  return FLAG_NAMES.flatMap((name) => {
    const value = config[name];
    if (value === undefined) return [];
    const shown = Array.isArray(value) ? value.join(', ') || 'none' : String(value);
    return `${name}: ${shown}${name === 'checks' && config.checksDetected ? ' (detected)' : ''}`;
  });
}

function fileLines({ guardrails = [], defaultIterationsCap, workerBackend }: Config): string[] {
  const worker =
    workerBackend && [workerBackend.custom?.command ?? workerBackend.agent, ...workerBackend.args].join(' ').trim();
  return [
    ...(worker ? [`worker: ${oneLine(worker)}`] : []),
    ...(defaultIterationsCap ? [`iterations: at most ${defaultIterationsCap}`] : []),
    ...guardrails.map((guardrail) => `guardrail: ${oneLine(guardrail)}`),
  ];
}

function hatLines({ hats, startingEvent, completionPromise }: Hats): string[] {
  return [
    ...hats.map(
      ({ id, triggers, publishes }) => `${id}: ${triggers.join(', ')} -> ${publishes.join(', ') || 'nothing'}`,
    ),
    `The loop starts with ${startingEvent} and ends with ${completionPromise}.`,
  ];
}
