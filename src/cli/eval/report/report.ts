/** All that an evaluation has to say, which is then printed as tables or as JSON. */
import type { Spend } from '../../../loop/spend/spend.js';
import { counted, dollars } from '../../../text/figures.js';
import type { Entry, Skipped } from '../instance.js';
import type { EvalOptions } from '../options.js';
import { errorOf, scoresOf, type Scores } from './scores.js';

export interface Report extends Scores {
  model: string;
  isDryRun: boolean;
  entries: Entry[];
  skipped: Skipped[];
  counts: { valid: number; graded: number; errors: number; unfinished: number };
  /** Includes the cost of errors, and of attempts that were cut short. */
  spend: Spend;
  /** What a reader must know in order to believe the rates, and how to go on. */
  notes: string[];
}

interface ReportFacts {
  model: string;
  entries: Entry[];
  skipped: Skipped[];
  spend: Spend;
  options: EvalOptions;
  isInterrupted: boolean;
}

export function reportOf(facts: ReportFacts): Report {
  const { model, entries, skipped, spend, options } = facts;
  const results = entries.flatMap(({ result }) => result ?? []);
  const graded = results.filter(({ status }) => status === 'graded').length;
  const errors = results.filter((result) => errorOf(result) !== undefined).length;
  const counts = { valid: entries.length, graded, errors, unfinished: entries.length - graded - errors };
  const { loop, firstAttempt, gates } = scoresOf(results);
  const notes = notesOn(facts, counts);
  return { model, isDryRun: options.dryRun, entries, skipped, counts, spend, loop, firstAttempt, gates, notes };
}

function notesOn({ entries, spend, options, isInterrupted }: ReportFacts, counts: Report['counts']): string[] {
  const fromMessages = entries.filter(({ instance }) => instance.request.source === 'commit_message').length;
  const wasExposed = entries.some(({ result }) => result && 'attempt' in result && !result.attempt.isSandboxed);
  const withoutCanary = entries.filter(({ instance }) => instance.validation.canaryChecks.length === 0).length;
  const isCapped = !options.dryRun && spend.costUsd >= options.maxTotalCostUsd && counts.graded < counts.valid;
  return [
    fromMessages > 0 &&
      `The request is the commit's message for ${fromMessages} of ${counted(counts.valid, 'instance')}. A message can give the fix away.`,
    withoutCanary > 0 &&
      `No canary works for ${withoutCanary} of ${counted(counts.valid, 'instance')}. There, a change that exits with 0 before the tests run counts as resolved.`,
    wasExposed && 'Agents ran without a sandbox, so they could have read the answers in your checkout.',
    spend.unpriced &&
      'Some calls gave no price, so the costs and --max-total-cost-usd leave them out. --max-total-tokens limits each instance.',
    counts.errors > 0 && 'Infrastructure errors are left out of the rates. The same command tries them again.',
    isCapped &&
      `Spent ${dollars(spend.costUsd)} of ${dollars(options.maxTotalCostUsd)}. Unfinished instances are left out of the rates. To go on, raise --max-total-cost-usd.`,
    isInterrupted &&
      `Interrupted. Finished instances are kept, and the same command${options.fresh ? ' without --fresh' : ''} goes on from there.`,
  ].filter((note) => note !== false);
}
