/** The parts that the status comment, the pull request and the job summary have in common. */
import type { LeftOut } from '../agenda/formats/format.js';
import { agendaOf } from '../agenda/index.js';
import type { Config } from '../config/config.js';
import { checksOf, hasPassed, lookUp } from '../loop/check-results.js';
import { evidenceOf } from '../loop/gates/evidence.js';
import type { Round } from '../loop/gates/gate.js';
import { verdictOn } from '../loop/gates/verdicts.js';
import { findingLines } from '../loop/messages/evidence.js';
import { uncommittedRemarks } from '../loop/messages/uncommitted.js';
import { ROLES } from '../loop/roles/index.js';
import { Judge } from '../loop/roles/names.js';
import { totalSpend } from '../loop/spend/budget.js';
import type { CheckRecord, State } from '../loop/state.js';
import { counted, duration, short } from '../text/figures.js';
import { inline, shortCode, table } from '../text/markdown.js';
import { clip } from '../text/shorten.js';
import { droppedRemarks } from './remarks/preflight.js';
import { unshownRemarks } from './remarks/unshown.js';
import { cost, tally } from './totals.js';

export type Section = string | false | undefined;

const MAX_LISTED_ITEMS = 150;
const MAX_LISTED_LEFT_OUT = 50;

const RESULTS: Record<CheckRecord['result'], string> = {
  passed: 'passed',
  flaky: 'flaky: failed, then passed',
  failed: 'failed',
  'setup-failed': 'not run: setup failed',
};

/** Joins sections. Cutting Markdown could leave a fence open, so one that does not fit is left out whole. */
export function fitted(sections: Section[], maxChars: number): string {
  const kept = sections.filter((section) => typeof section === 'string').filter(Boolean);
  const text = kept.join('\n\n');
  if (text.length <= maxChars) return text;
  const longest = kept.reduce((a, b) => (b.length > a.length ? b : a));
  return fitted(kept.with(kept.indexOf(longest), "_Too long to show here; see the run's log._"), maxChars);
}

export function folded(summary: string, markdown: string): string {
  return markdown && `<details><summary>${summary}</summary>\n\n${markdown}\n\n</details>`;
}

export function totals(state: State): string {
  return `${counted(state.iteration, 'iteration')}, cost ${cost(totalSpend(state))}`;
}

/** The round of gates for the current head, under which its results are stored. */
export function finalRound(state: State, config: Config): Round | undefined {
  const { head } = state;
  const scope = head && agendaOf(state).scope(state, head);
  return head && scope && { state, config, head, scope };
}

export function planProgress({ plan, agenda }: State): Section {
  if (agenda !== 'plan' || !plan) return undefined;
  const lines = plan.items.slice(0, MAX_LISTED_ITEMS).map(({ status, title, commit, reason }) => {
    const note = status === 'skipped' ? ` (skipped: ${inline(clip(reason ?? 'by a person', 300))})` : '';
    return `- [${status === 'done' ? 'x' : ' '}] ${inline(clip(title, 150))}${commit ? ` (${short(commit)})` : ''}${note}`;
  });
  const more = plan.items.length - lines.length;
  const heading = `**Plan:** ${tally(plan.items)}`;
  return [heading, '', ...lines, ...(more > 0 ? [`- and ${more} more`] : []), ...leftOutLines(plan.leftOut)].join('\n');
}

function leftOutLines(leftOut: LeftOut[] = []): string[] {
  if (leftOut.length === 0) return [];
  const lines = leftOut
    .slice(0, MAX_LISTED_LEFT_OUT)
    .map(({ title, reason }) => `- ${inline(`${clip(title, 100)}: ${clip(reason, 150)}`)}`);
  const more = leftOut.length - lines.length;
  return [
    '',
    '**Left out:**',
    '',
    ...lines,
    ...(more > 0 ? [`- and ${more} more, which \`ralph run --dry-run\` lists`] : []),
  ];
}

export function noChecksRan({ checks }: Config): string {
  const why = checks.length > 0 ? 'none that was detected passes on the base' : 'none were detected';
  return `**No checks ran**: none are set, and ${why}.`;
}

/** Each gate's result on the head commit, and what the tests prove. */
export function gateResults(state: State, config: Config): Section[] {
  const round = finalRound(state, config);
  if (!round) return [];
  const commit = short(round.head.commit);

  const checks = [...checksOf(round), ...config.final_checks].map((command) => {
    const { record } = lookUp(round, command, 'head');
    const onBase = record && !hasPassed(record) && lookUp(round, command, 'base').record?.result === 'failed';
    const result = record ? `${RESULTS[record.result]}${onBase ? ', and on the base too' : ''}` : 'not run';
    return [shortCode(command), result, record ? commit : '', record ? duration(record.durationMs) : ''];
  });
  const judges = Judge.options.filter((role) => ROLES[role].isEnabled(config));
  const verdicts = judges.map((role) => {
    const { gate } = ROLES[role];
    const verdict = verdictOn(role, round);
    return verdict ? [gate, verdict.passed ? 'passed' : 'refused', commit] : [gate, 'not run'];
  });

  const evidence = evidenceOf(round);
  const findings = evidence ? findingLines(evidence, shortCode) : [];
  return [
    table(['Gate', 'Result', 'Commit', 'Time'], [...checks, ...verdicts]),
    checks.length === 0 && `${noChecksRan(config)} Only agents have judged this change.`,
    ...droppedRemarks(round),
    ...unshownRemarks(state, evidence),
    ...uncommittedRemarks(state),
    findings.map((line) => `- ${line}`).join('\n'),
  ];
}
