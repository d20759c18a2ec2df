/** The request source for an issue. */
import type { Reading, RequestSource } from '../loop/ports/source.js';
import type { Notes } from '../loop/ports/store.js';
import { notesPiece, type Piece } from '../loop/request.js';
import type { Ci, Outcome, State } from '../loop/state.js';
import type { Sanitiser } from '../report/sanitiser.js';
import type { Conversation, Snapshot } from './conversation.js';
import type { People } from './people.js';
import { Pieces } from './pieces.js';
import { asksForNewBranch, signalsOf, type Signals, type Words } from './signals.js';
import { visibleText } from './visible-text.js';
import { branchAfter } from './vocabulary.js';

export interface IssueSourceOptions {
  conversation: Conversation;
  people: People;
  words: Words;
  notes: Notes;
  sanitiser: Sanitiser;
  /** When a maintainer dispatched this run, or 0. */
  dispatchedAt: number;
  readCi: (commit: string) => Promise<Ci | undefined>;
}

type Known = Pick<State, 'branch' | 'watermarks'>;

const NOTHING_APPROVED: Outcome = {
  status: 'BLOCKED',
  message:
    "The issue's text was written or changed by someone without write access, and no maintainer has approved it since. Read it, then remove and re-add the label to approve it.",
};

export class IssueSource implements RequestSource {
  private readonly pieces: Pieces;

  constructor(private readonly options: IssueSourceOptions) {
    this.pieces = new Pieces(options.people, options.sanitiser);
  }

  /** Looks at the issue, and follows it to a later branch if the known one was merged. It changes nothing. */
  async look(
    { branch, watermarks }: Known,
    when: 'now' | 'as last seen' = 'now',
  ): Promise<{ snapshot: Snapshot; signals: Signals }> {
    const { conversation, words, people, dispatchedAt } = this.options;
    const snapshot = await (when === 'now' ? conversation.look(branch) : conversation.latest(branch));
    const signals = await signalsOf(snapshot, words, people, Math.max(dispatchedAt, watermarks.approvedAt));
    return asksForNewBranch(snapshot, signals)
      ? this.look({ branch: branchAfter(branch), watermarks })
      : { snapshot, signals };
  }

  async requestIn({ snapshot, signals }: Awaited<ReturnType<IssueSource['look']>>, stored: Piece[]) {
    const { conversation, notes } = this.options;
    const { pieces, awaitsApproval } = this.pieces.ofIssue(snapshot, signals, stored);
    const threads = snapshot.pull && signals.reviews.length > 0 ? await conversation.threads(snapshot.pull) : [];
    return {
      pieces: [...pieces, ...(await this.pieces.ofReview(signals, threads)), ...notesPiece(notes.read())],
      awaitsApproval,
    };
  }

  async read(state: State, thorough: boolean): Promise<Reading> {
    const view = await this.look(state);
    const { branch, remoteHead, pull } = view.snapshot;
    const { halt, approvedAt, commands } = view.signals;
    if (halt) return { pieces: [], branch, halt: { ...halt, status: 'STOPPED' } };

    const ci = thorough && pull && remoteHead ? await this.options.readCi(remoteHead) : undefined;
    const due = commands.filter(({ at }) => at > state.watermarks.commandsAt);
    for (const command of due) obey(command, this.options.notes);
    const watermarks = { approvedAt, commandsAt: due.at(-1)?.at ?? state.watermarks.commandsAt };

    const { pieces, awaitsApproval } = await this.requestIn(view, state.request?.pieces ?? []);
    const isApproved = ['title', 'body'].every((kind) => pieces.some((each) => each.kind === kind));
    const reset = due.some(({ kind }) => kind === 'reset');
    return {
      pieces,
      branch,
      remoteHead,
      awaitsApproval,
      reset,
      watermarks,
      ci,
      halt: isApproved ? undefined : NOTHING_APPROVED,
    };
  }
}

function obey(command: Signals['commands'][number], notes: Notes): void {
  if (command.kind === 'add-context') notes.add(visibleText(command.text));
  if (command.kind === 'clear-context' || command.kind === 'reset') notes.clear();
}
