/** The request source for an issue. */
import type { Ci } from '../../../loop/ci/schema.js';
import type { Background, Reading, RequestSource } from '../../../loop/ports/source.js';
import type { Notes } from '../../../loop/ports/store.js';
import { notesPiece, type Piece } from '../../../loop/request.js';
import type { Outcome, State } from '../../../loop/state.js';
import type { Trusted } from '../../../loop/trust.js';
import { code } from '../../../text/markdown.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { BackgroundReader } from '../../background/background-reader.js';
import { branchAfter, withPrefix } from '../../branch-names.js';
import type { GivenCommand } from '../../commands.js';
import type { Parent } from '../../family/parent.js';
import { hasLabel } from '../../markers.js';
import { isOwn } from '../../status-header.js';
import {
  asksForNewBranch,
  readDirectives,
  type Directives,
  type DirectiveSettings,
  type Dispatch,
} from '../commands/directives.js';
import { planningOn } from '../commands/planning.js';
import { questionsOn } from '../commands/questions.js';
import type { IssueReader, IssueSnapshot } from '../issue-reader.js';
import { isBot, type People } from '../people.js';
import type { Post } from '../queries.js';
import { DELETED_ACCOUNT, Pieces } from './pieces.js';
import { visibleText } from './visible-text.js';

interface IssueSourceOptions {
  reader: IssueReader;
  people: People;
  settings: DirectiveSettings;
  notes: Notes;
  sanitiser: Sanitiser;
  dispatch: Dispatch | undefined;
  readCi: (commit: string) => Promise<Ci | undefined>;
  /** Only the action looks for a parent issue. */
  parent?: Parent;
}

const BUG_LABEL = /(?<!not[ -]a[ -])\b(bug|defect|regression|crash)\b/i;

/** What a look at the issue needs from earlier runs. */
export type Known = Pick<State, 'branch' | 'watermarks'>;

export interface View {
  snapshot: IssueSnapshot;
  directives: Directives;
}

export class IssueSource implements RequestSource {
  /** Whether a comment that looks like a plan is Ralph's. */
  protected readonly isBelieved: (post: Post) => boolean = isOwn;
  private readonly pieces: Pieces;
  private readonly backgroundReader: BackgroundReader;

  constructor(private readonly options: IssueSourceOptions) {
    const { reader, people, sanitiser, settings } = options;
    this.pieces = new Pieces(people, sanitiser);
    this.backgroundReader = new BackgroundReader({ reader, people, sanitiser, triggerLabel: settings.trigger_label });
  }

  /**
   * Looks at the issue, and follows it to a later branch if the known one was merged, or to the present prefix if
   * GitHub has nothing under the earlier one. It changes nothing.
   */
  async look({ branch, watermarks }: Known, when: 'now' | 'as last seen' = 'now'): Promise<View> {
    const { reader, settings, people, dispatch, parent } = this.options;
    const snapshot = await (when === 'now' ? reader.look(branch) : reader.latest(branch));
    const directives = await readDirectives(snapshot, settings, people, {
      watermarks: { ...watermarks, asker: watermarks.asker ?? parent?.asker },
      dispatch,
      isChild: parent?.membership !== undefined,
      isBelieved: this.isBelieved,
    });
    directives.halt ??= await parent?.halt(when);
    if (asksForNewBranch(snapshot, directives)) return this.look({ branch: branchAfter(branch), watermarks });

    const renamed = withPrefix(branch, settings.branch_prefix);
    const isUnused = snapshot.remoteHead === null && (!snapshot.pull || !directives.halt);
    return renamed !== branch && isUnused ? this.look({ branch: renamed, watermarks }) : { snapshot, directives };
  }

  /** The request as a view shows it. No command is carried out. */
  async requestIn(view: View, stored: Piece[]): Promise<Trusted> {
    return this.withNotes(await this.writtenIn(view, stored, this.planningIn(view).approved));
  }

  async read(state: State, thorough: boolean): Promise<Reading> {
    const view = await this.look(state);
    const { branch, remoteHead, pull } = view.snapshot;
    const { halt, approvedAt, workAskedAt, asker, commands } = view.directives;
    const stored = state.request?.pieces ?? [];
    const questions = questionsOn(view.snapshot, view.directives, this.options.sanitiser);
    // A question is answered whether or not work is wanted, and its run carries out no command.
    if (state.run.answersOnly) return { ...(await this.requestIn(view, stored)), branch, remoteHead, questions };
    if (halt) return { pieces: [], branch, halt: { ...halt, status: 'STOPPED' } };

    const ci = thorough && pull && remoteHead ? await this.options.readCi(remoteHead) : undefined;
    const { planning, approved } = this.planningIn(view);
    const written = await this.writtenIn(view, stored, approved);

    // After the last request that can fail, since a command would be carried out twice if its time were not recorded.
    const due = commands.filter(({ post }) => post.createdAt > state.watermarks.commandsAt);
    const commandsAt = due.at(-1)?.post.createdAt ?? state.watermarks.commandsAt;
    for (const given of due) this.carryOut(given);
    return {
      ...this.withNotes(written),
      branch,
      remoteHead,
      isBug: view.snapshot.issue.labels.some(({ name }) => BUG_LABEL.test(name)),
      reset: due.some(({ command }) => command.resetsContext),
      watermarks: { ...state.watermarks, approvedAt, commandsAt, workAskedAt, asker },
      questions,
      planning,
      ci,
      halt: this.lackOfApproval(view.snapshot, written.pieces),
    };
  }

  async background(
    { request, branch, family }: State,
    timeoutMs: number,
    stop: AbortSignal,
  ): Promise<Background | undefined> {
    if (!request) return undefined;
    // Only adopted sub-issues are read: the approved plan already describes those that Ralph made.
    const adopted = family?.branch === branch ? family.members.filter(({ merged, item }) => merged && !item) : [];
    const children = adopted.map(({ number }) => number);
    return this.backgroundReader.read(
      { request, branch, children, parent: await this.options.parent?.request() },
      timeoutMs,
      stop,
    );
  }

  private planningIn({ snapshot, directives }: View) {
    return planningOn(snapshot, directives, { sanitiser: this.options.sanitiser, isBelieved: this.isBelieved });
  }

  private async writtenIn({ snapshot, directives }: View, stored: Piece[], approvedPlan: Piece[]): Promise<Trusted> {
    const byRalph = this.options.parent?.membership?.written;
    const { pieces, awaitsApproval } = this.pieces.ofIssue(snapshot, directives, stored, byRalph);
    const { pull } = snapshot;
    const threads = pull?.threads.length && directives.roundAt > 0 ? await this.options.reader.threads(pull) : [];
    const ofReview = await this.pieces.ofReview(directives, threads);
    return { pieces: [...pieces, ...approvedPlan, ...ofReview], awaitsApproval };
  }

  private withNotes(written: Trusted): Trusted {
    return { ...written, pieces: [...written.pieces, ...notesPiece(this.options.notes.read())] };
  }

  private carryOut({ command, argument }: GivenCommand): void {
    const { notes, sanitiser } = this.options;
    command.carryOut?.(notes, sanitiser.redactKnown(visibleText(argument)));
  }

  /** Without a title and a body that count there is no request. The label helps only if the issue's author wrote them. */
  private lackOfApproval({ issue }: IssueSnapshot, pieces: Piece[]): Outcome | undefined {
    const missing = (['body', 'title'] as const).find((kind) => !pieces.some((each) => each.kind === kind));
    if (!missing) return undefined;

    const { writer = DELETED_ACCOUNT } = issue[missing];
    const adopt = `edit the ${missing} to make it your own${isBot(writer) ? ', or add the bot to `allowed_bots`' : ''}`;
    const label = this.options.settings.trigger_label;
    const isLabelled = hasLabel(issue.labels, label);
    const approve = `${isLabelled ? 'remove and re-add the label' : `add the label ${code(label)}`} to approve it`;
    const fix = writer === this.pieces.approvableAuthor(issue.body) ? approve : adopt;
    const cause = `The issue's ${missing} was last written by ${code(writer)}, who has no write access, and is not approved.`;
    return { status: 'BLOCKED', message: `${cause} Read it, then ${fix}.` };
  }
}
