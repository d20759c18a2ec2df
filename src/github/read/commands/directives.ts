/** What maintainers have told Ralph to do. It is read from the live issue, so an event that got lost costs nothing. */
import type { Settings } from '../../../config/settings.js';
import { Asker, type Outcome, type Watermarks } from '../../../loop/state.js';
import { labelledByPeople } from '../../family/marks.js';
import { childKeyIn, sameLabel, hasLabel } from '../../markers.js';
import type { IssueSnapshot } from '../issue-reader.js';
import type { People } from '../people.js';
import type { Post, Issue } from '../queries.js';
import { guidanceOn } from './guidance.js';
import { withPlanCommandsChecked } from './planning.js';
import {
  isByPerson,
  postedCommands,
  submittedReviews,
  unansweredAmong,
  wordsOf,
  type PostedCommand,
} from './posted-commands.js';

export type DirectiveSettings = Pick<Settings, 'trigger_label' | 'ralph_review_command' | 'branch_prefix'>;

export interface Directives {
  /** When a maintainer last labelled or dispatched the issue. */
  approvedAt: number;
  /** When a maintainer last did anything that asks for work. */
  workAskedAt: number;
  /** The person who last did so. Undefined if only bots have. */
  asker: Asker | undefined;
  /** Maintainers' commands, oldest first, and those of them that have no reply yet. */
  commands: PostedCommand[];
  unanswered: PostedCommand[];
  /** The comments on the issue that are for agents to read, whoever wrote them, without a command's own words. */
  comments: Post[];
  /** When a maintainer last asked for a round on the pull request, or 0. */
  roundAt: number;
  /** What maintainers wrote on the pull request up to then, outside its threads. Oldest first. */
  guidance: Post[];
  /** Why not to work now. `STOPPED` after `/ralph stop`, and `SKIPPED` for every other reason. */
  halt: Outcome | undefined;
}

/** A maintainer's dispatch of this run, which the issue itself does not show. */
export interface Dispatch {
  at: number;
  by: string | undefined;
}

interface Circumstances {
  watermarks: Watermarks;
  dispatch: Dispatch | undefined;
  isChild: boolean;
  /** Whether a comment that looks like a plan is Ralph's. */
  isBelieved: (post: Post) => boolean;
}

const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), 0);

export async function readDirectives(
  snapshot: IssueSnapshot,
  settings: DirectiveSettings,
  people: People,
  { watermarks, dispatch, isChild, isBelieved }: Circumstances,
): Promise<Directives> {
  const { issue } = snapshot;
  const oldUntil = watermarks.firstReleaseUntil ?? 0;
  const labelled = labelledByPeople(issue, snapshot.comments, settings.trigger_label);
  const given = postedCommands(snapshot, settings.ralph_review_command, oldUntil);
  const posted = withPlanCommandsChecked(given, snapshot, { isChild, isBelieved });
  const comments = wordsOf(snapshot.comments, posted);
  const wantingChanges = submittedReviews(snapshot).filter(
    (post) => post.state === 'CHANGES_REQUESTED' && isByPerson(post),
  );

  // Only so many people are looked up, so those most likely to be maintainers come first.
  const posts = [...comments, ...wantingChanges, ...posted.map(({ post }) => post)].reverse();
  const likeliest = [issue.title, issue.body, ...posts.filter((post) => post.byInsider), ...posts];
  await people.lookUp([...labelled.map((event) => event.actor).reverse(), ...likeliest.map((post) => post.writer)]);
  const byMaintainer = (post: Post) => people.isMaintainer(post.writer);

  const commands = posted.filter(({ post }) => byMaintainer(post));
  const approvals = labelled.filter((event) => people.isMaintainer(event.actor));
  const approvedAt = latest([dispatch?.at ?? 0, watermarks.approvedAt, ...approvals.map((event) => event.createdAt)]);
  const reviews = wantingChanges.filter(byMaintainer);
  const rounds = [...reviews, ...commands.filter(({ command }) => command.isRequest).map(({ post }) => post)];
  const roundAt = latest(rounds.map((post) => post.createdAt));

  const texts = [...openingByPeople(snapshot), ...comments].filter(byMaintainer);
  const asks = asksAmong({ dispatch, approvals, texts, reviews, commands });
  const workAskedAt = latest([approvedAt, ...asks.map(({ at }) => at)]);
  const askers = [...asks, watermarks.asker].flatMap((each) => Asker.safeParse(each).data ?? []);

  const isWanted = isWantedOn(snapshot, settings.trigger_label, Math.max(approvedAt, roundAt));
  const isStopped = commands.some(({ command, post }) => command.asksFor === 'stop' && post.createdAt >= workAskedAt);
  return {
    approvedAt,
    workAskedAt,
    asker: askers.sort((a, b) => a.at - b.at).at(-1),
    commands,
    unanswered: unansweredAmong(commands, snapshot),
    comments,
    roundAt,
    guidance: await guidanceOn(snapshot, { posted, rounds, oldUntil }, people),
    halt: haltOf(snapshot, { approvedAt, isWanted, isStopped }),
  };
}

/** The title and body, unless Ralph wrote them for a sub-issue: with a person's token they bear that person's name. */
function openingByPeople({ issue }: IssueSnapshot): Post[] {
  const isRalphs = (post: Post) => childKeyIn(issue.body.body) !== undefined && post.writtenAt === issue.body.createdAt;
  return [issue.title, issue.body].filter((post) => !isRalphs(post));
}

/** What maintainers have done on the issue and its pull request. */
interface MaintainersActions {
  dispatch: Dispatch | undefined;
  approvals: Issue['labellings'];
  /** The title, the body and the comments that they last wrote. */
  texts: Post[];
  /** Those that request changes. */
  reviews: Post[];
  commands: PostedCommand[];
}

/** Each time that a maintainer asked for work, with who it was and where. */
function asksAmong({ dispatch, approvals, texts, reviews, commands }: MaintainersActions) {
  const askOf = ({ writer }: Post, at: number, isOnPull: boolean) => ({ login: writer, at, isOnPull });
  return [
    { login: dispatch?.by, at: dispatch?.at ?? 0, isOnPull: false },
    ...approvals.map(({ actor, createdAt }) => ({ login: actor, at: createdAt, isOnPull: false })),
    ...texts.map((post) => askOf(post, post.writtenAt, false)),
    ...reviews.map((post) => askOf(post, post.createdAt, true)),
    ...commands
      .filter(({ command }) => command.asksFor === 'work')
      .map(({ command, post, isOnPull }) => askOf(post, command.isRequest ? post.createdAt : post.writtenAt, isOnPull)),
  ];
}

/** An issue without the label is wanted only if a maintainer has requested work since the label was taken off. */
function isWantedOn({ issue }: IssueSnapshot, triggerLabel: string, requestedAt: number): boolean {
  const labelEvents = issue.labellings.filter(({ label }) => label && sameLabel(label.name, triggerLabel));
  return hasLabel(issue.labels, triggerLabel) || requestedAt > latest(labelEvents.map((event) => event.createdAt));
}

function haltOf(
  { issue, pull }: IssueSnapshot,
  { approvedAt, isWanted, isStopped }: { approvedAt: number; isWanted: boolean; isStopped: boolean },
): Outcome | undefined {
  const skipped = (message: string): Outcome => ({ status: 'SKIPPED', message });
  if (issue.closed) return skipped('The issue is closed.');
  if (!isWanted) {
    return skipped('The issue does not have the label. To go on, add it, or write `/ralph` and what you want.');
  }
  if (pull?.state === 'MERGED') {
    return skipped(
      `Pull request ${pull.number} is merged, without anything that was pushed to its branch later. To go on, add the label again.`,
    );
  }
  if (pull?.state === 'CLOSED' && approvedAt < (pull.closedAt ?? 0)) {
    return skipped(`Pull request ${pull.number} was closed. To take it up again, add the label again or dispatch.`);
  }
  return isStopped
    ? { status: 'STOPPED', message: 'Told to stop. To go on, comment or add the label again.' }
    : undefined;
}

/** After a merge, only something that happened later asks for more work, and that goes on a new branch. */
export function asksForNewBranch({ issue, pull }: IssueSnapshot, { workAskedAt }: Directives): boolean {
  return pull?.state === 'MERGED' && Math.max(workAskedAt, issue.reopenedAt) > (pull.closedAt ?? 0);
}
