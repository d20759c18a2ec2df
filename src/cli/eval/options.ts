/** The flags of `ralph eval`, beside the settings that it shares with `ralph run`. */
import { Option, type Command } from 'commander';
import type { z } from 'zod';
import { resolveSettings, shown, type Layer } from '../../config/resolve.js';
import { amount, text, wholeNumber } from '../../config/values.js';
import { UserError } from '../../errors.js';
import { flagLayer } from '../flags.js';

const DEFAULTS = { last: 200, maxInstances: 10, maxTotalCostUsd: 50 };

/** The flags as commander parses them. */
export interface EvalFlags {
  last?: string;
  maxInstances?: string;
  maxTotalCostUsd?: string;
  instances?: string;
  predictions?: string;
  dryRun?: boolean;
  json?: boolean;
}

export interface EvalOptions {
  last: number;
  maxInstances: number;
  maxTotalCostUsd: number;
  instancesFile: string | undefined;
  predictionsFile: string | undefined;
  dryRun: boolean;
  json: boolean;
  /** Only the flag --fresh counts. `fresh` in ralph.yml would discard paid results at every start. */
  fresh: boolean;
  settings: Layer;
}

export function withEvalFlags(command: Command): Command {
  const options = [
    new Option('--last <n>', `commits to search (default: ${DEFAULTS.last})`).conflicts('instances'),
    new Option('--max-instances <n>', `instances to keep (default: ${DEFAULTS.maxInstances}, or all of a file's)`),
    new Option('--instances <file>', 'read SWE-bench instances (JSON Lines) in place of the search'),
    new Option('--max-total-cost-usd <dollars>', `the cap on the whole (default: ${DEFAULTS.maxTotalCostUsd})`),
    new Option('--predictions <file>', 'write SWE-bench predictions (JSON Lines)'),
    new Option('--dry-run', 'find and validate the instances, and call no model'),
    new Option('--json', 'print the report as JSON'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Options:'));
  return command;
}

export function optionsOf(flags: EvalFlags): EvalOptions {
  const given = flagLayer(flags);
  const { plan, agenda, fresh } = resolveSettings(given);
  if (plan !== undefined || agenda === 'plan' || agenda === 'hats') {
    throw new UserError('Each instance is one request, with no plan and no hats. Leave out --plan and --agenda.');
  }
  const count = wholeNumber(1, 1_000_000);
  const file = text().refine((name) => name.trim() !== '', { error: 'the name of a file' });
  const usualMax = flags.instances === undefined ? DEFAULTS.maxInstances : Infinity;
  return {
    last: parsed('--last', flags.last, count) ?? DEFAULTS.last,
    maxInstances: parsed('--max-instances', flags.maxInstances, count) ?? usualMax,
    maxTotalCostUsd:
      parsed('--max-total-cost-usd', flags.maxTotalCostUsd, amount(1_000_000)) ?? DEFAULTS.maxTotalCostUsd,
    instancesFile: parsed('--instances', flags.instances, file),
    predictionsFile: parsed('--predictions', flags.predictions, file),
    dryRun: flags.dryRun ?? false,
    json: flags.json ?? false,
    fresh,
    settings: { ...given, values: { ...given.values, agenda: 'request' } },
  };
}

function parsed<Value>(flag: string, value: string | undefined, schema: z.ZodType<Value>): Value | undefined {
  if (value === undefined) return undefined;
  const { data, error } = schema.safeParse(value);
  if (error) throw new UserError(`${flag} must be ${error.issues[0]?.message ?? 'valid'}, got ${shown(value)}`);
  return data;
}
