/** The one comment that says where the work stands. */
import { z } from 'zod';
import type { Config } from '../../config/config.js';
import { checksOf } from '../../loop/check-results.js';
import { ciRemark } from '../../loop/ci/remark.js';
import { withoutLogPath } from '../../loop/messages/check-failure.js';
import { isSuccess, type State } from '../../loop/state.js';
import { short } from '../../text/figures.js';
import { code, inline, prose } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';
import { displayOf } from '../activity.js';
import { reasonNotToMerge } from '../pull-request/merge-holds.js';
import { confinementRemarks } from '../remarks/confinement.js';
import { familyProgress } from '../remarks/family.js';
import { redBaseRemark } from '../remarks/preflight.js';
import { ruleRemarks, withoutMergeRules } from '../remarks/rules.js';
import { fitted, folded, noChecksRan, planProgress, totals, type Section } from '../sections.js';

export const STATUS_MARKER = '<!-- ralph-comment-status -->';
/** GitHub allows 65,536 characters. The rest is room for the comment's hidden lines. */
export const MAX_BODY_CHARS = 64_000;
export const WORKING_HEADING = '### Ralph is working';

const NOT_MERGED = 'The pull request stays open, because it could not be merged:';
const HOW_TO_MERGE =
  'Upkeep tries again, if the workflow has it, until Ralph is stopped or the branch or the request changes. Or merge it yourself, or add the label again to have Ralph retry.';
const mergedAs = (commit: string) => `Squash-merged as ${short(commit)}.`;

/** What the host knows and the state does not. */
export interface RunFacts {
  runUrl: string;
  artifact: number | undefined;
  /** What became of the next run, after a pause. */
  continuation?: Continuation;
  /** Why there is no pull request. */
  obstacle?: string;
}

export const Continuation = z.object({ isStarted: z.boolean(), text: z.string() });
export type Continuation = z.infer<typeof Continuation>;

/** What people see of the comment. Nothing in it, even in code, can pass for one of the hidden lines above it. */
export function statusText(state: State, config: Config, facts: RunFacts): string {
  const sections = [...statusSections(state, config, facts), noChecksRemark(state, config), footer(state, facts)];
  const defused = sections.map((text) => text && text.replace(/<!(?=--\s*ralph)/gi, '<!\u200b'));
  // The hidden lines hold the sub-issues' state, which can outgrow the room that MAX_BODY_CHARS leaves for them.
  return fitted(defused, MAX_BODY_CHARS - JSON.stringify(state.family ?? '').length);
}

/** The comment as it reads once upkeep has merged the pull request. */
export function withMergeNoted(body: string, commit: string): string {
  const [start, end] = [body.lastIndexOf(NOT_MERGED), body.lastIndexOf(HOW_TO_MERGE)];
  return start < 0 || end < start
    ? body
    : body.slice(0, start) + mergedAs(commit) + withoutMergeRules(body.slice(end + HOW_TO_MERGE.length));
}

function noChecksRemark(state: State, config: Config): string | undefined {
  const { head } = state;
  if (!head || checksOf({ state, config, head }).length + config.final_checks.length > 0) return undefined;
  return `${noChecksRan(config)} Only agents judge this work. Set \`checks\` to have it tested.`;
}

/** What the status comment and the job summary both start with. */
export function statusSections(state: State, config: Config, facts: RunFacts): Section[] {
  const { run, feedback } = state;
  const { outcome } = run;
  const lastSummary = outcome?.status === 'NO_CHANGE' && state.history.at(-1)?.summary;
  return [
    outcome ? `### Ralph: ${outcome.status}` : WORKING_HEADING,
    outcome ? prose(clip(outcome.message, 20_000)) : displayOf(run.activity).sentence(state.iteration),
    lastSummary && prose(lastSummary),
    facts.continuation?.text,
    facts.obstacle !== outcome?.message && facts.obstacle,
    planProgress(state),
    familyProgress(state),
    ...remarks(state, config),
    outcome &&
      !isSuccess(outcome) &&
      feedback &&
      folded(`Last refusal, by the ${feedback.gate} gate`, prose(withoutLogPath(feedback.text))),
  ];
}

export function footer(state: State, { runUrl }: RunFacts): string {
  const { pullRequest, pushed, branch } = state;
  const location = pullRequest ? `Pull request #${pullRequest.number}` : pushed && `Branch ${code(branch)}`;
  return [location, totals(state), `[log](${runUrl})`].filter(Boolean).join(' · ');
}

export function isDueToMerge({ run }: State, config: Config): boolean {
  return run.outcome?.status === 'SHIPPED' && config.merge_strategy === 'squash-merge';
}

function remarks(state: State, config: Config) {
  const { run, pullRequest, head, spend, escalated } = state;
  const { mergeCommit, mergeRefusal } = pullRequest ?? {};
  const hold = pullRequest && !mergeCommit && isDueToMerge(state, config) && reasonNotToMerge(state, config);
  return [
    config.parent !== undefined &&
      `This is part of #${config.parent}. Ralph merges it into that issue's branch once it ships.`,
    ...confinementRemarks(state),
    head && redBaseRemark({ state, config, head }),
    run.awaitsApproval &&
      `The issue's author has written something that no maintainer has approved, and Ralph has not read it. Re-labelling approves the new text: remove and re-add ${code(config.trigger_label)}.`,
    run.unmerged &&
      'The base is not merged into the branch: it changes workflow files, which the token may not push. Update the branch from the pull request.',
    escalated && config.escalation_model && `The worker was stuck, and moved to ${code(config.escalation_model)}.`,
    mergeCommit && mergedAs(mergeCommit),
    hold &&
      `The pull request stays open, and is not merged, because it needs a person's review. ${inline(hold)}\n\nRead the change, and merge it yourself if it is right.`,
    mergeRefusal && `${NOT_MERGED} ${inline(mergeRefusal)}\n\n${HOW_TO_MERGE}`,
    // The base's rules hold up the parent's pull request, and not a child's.
    ...(config.parent === undefined ? ruleRemarks(state, config) : []),
    ciRemark(state),
    spend.unpriced &&
      config.max_total_tokens === undefined &&
      spend.tokens > 0 &&
      'This agent reports tokens and no price, so `max_cost_usd` cannot cap it. Its cap is `max_total_tokens`.',
  ];
}
