/** What Ralph has to say in its pull request. */
import { RESOLVE_CONFLICT } from '../../agenda/agenda.js';
import type { Config } from '../../config/config.js';
import { verdictOn } from '../../loop/gates/verdicts.js';
import type { Told } from '../../loop/spend/ledger.js';
import type { Iteration, State, Verdict } from '../../loop/state.js';
import { latestThatFit, paragraphs } from '../../prompts/blocks.js';
import { inline, prose } from '../../text/markdown.js';
import { letters } from '../../text/near-miss.js';
import { clip } from '../../text/shorten.js';
import { familyProgress, collectedBy } from '../remarks/family.js';
import { finalRound, fitted, folded, gateResults, planProgress, totals } from '../sections.js';
import { pullTitle } from '../titles.js';
import type { PullParts } from './text.js';

const MAX_PART_CHARS = 20_000;
const MAX_NOTES_CHARS = 8000;

export function pullParts(state: State, config: Config, issue: number, runUrl: string): PullParts {
  const status = state.run.outcome?.status;
  const standing =
    status && status !== 'SHIPPED' && `**Not finished: ${status}.** The comment on #${issue} says how to go on.`;
  const results = status
    ? gateResults(state, config)
    : [`Ralph is still working. The comment on #${issue} follows it.`];
  const review = passedReview(state, config);
  const description = review?.feedback && prose(clip(review.feedback, 4000));
  return {
    title: pullTitle(state, config),
    summary: fitted(
      [description, planProgress(state), familyProgress(state), workersNotes(state, review?.feedback)],
      MAX_PART_CHARS,
    ),
    sections: config.pullTemplate?.openHeadings.map((heading) => ({
      heading,
      text: prose(review?.sections?.find((each) => letters(each.heading) === letters(heading))?.text ?? ''),
    })),
    testing: fitted([standing, ...results, status && `${totals(state)} · [log](${runUrl})`], MAX_PART_CHARS),
    reference:
      status === 'SHIPPED'
        ? [issue, ...collectedBy(state)].map((each) => `Closes #${each}`).join('\n')
        : `Refs #${issue}`,
  };
}

/** Whether nothing but the resolution of conflicts has been added since the work shipped. */
export function isAsDescribed({ branch, history }: State, ship: Told['ship']): boolean {
  const isOwnChange = ({ iteration, fileChangesCount, subject }: Iteration) =>
    iteration > (ship?.iteration ?? 0) && fileChangesCount > 0 && subject !== RESOLVE_CONFLICT.assignment.subject;
  return ship?.branch === branch && !history.some(isOwnChange);
}

/** The reviewer describes the whole change, where a worker speaks only of its own iteration. */
function passedReview(state: State, config: Config): Verdict | undefined {
  const round = finalRound(state, config);
  const verdict = round && !round.scope.item ? verdictOn('reviewer', round) : undefined;
  return verdict?.passed ? verdict : undefined;
}

/**
 * The workers' summaries and caveats. If the reviewer has described the change, only the caveats are shown. A worker
 * whose answer has no `caveats` may have put them anywhere in its summary, so that summary is shown whole.
 */
function workersNotes({ history }: State, description: string | undefined): string {
  const notes = history
    .filter(
      ({ fileChangesCount, completionPromiseFound, caveats }) =>
        fileChangesCount > 0 || completionPromiseFound || caveats,
    )
    .flatMap(({ summary, caveats, subject }) => {
      if (subject === RESOLVE_CONFLICT.assignment.subject) return caveats ?? '';
      return description ? [caveats ?? summary] : [summary, caveats ?? ''];
    });
  const distinct = [...new Set(notes)].filter((note) => note !== '' && !description?.includes(note));
  const shown = latestThatFit(distinct, MAX_NOTES_CHARS);
  const earlier = distinct.slice(0, distinct.length - shown.length).map((note) => `- ${inline(clip(note, 200))}`);
  return paragraphs(
    description && shown.length > 0 && '**Notes from the worker**',
    folded('Earlier notes', latestThatFit(earlier, MAX_NOTES_CHARS / 2).join('\n')),
    ...shown.map(prose),
  );
}
