import type { Config } from '../config/config.js';
import type { Assignment, Effect, EffectOf, Scope } from '../loop/effects.js';
import type { TimedEvent } from '../loop/events.js';
import type { Gate } from '../loop/gates/gate.js';
import type { Revision } from '../loop/ports/workspace.js';
import type { Request } from '../loop/request.js';
import type { AnswerFormat } from '../loop/roles/answer-format.js';
import type { Head, Outcome, State } from '../loop/state.js';

export interface Transition {
  before: State;
  /** With the event already applied to all that is not the agenda's own. */
  after: State;
  event: TimedEvent;
  config: Config;
}

/** Picks the next assignment, and says how it is judged. */
export interface Agenda {
  /** What to do while no claim awaits the gates. */
  next(state: State, config: Config): Effect;
  answerFormat(assignment: Assignment, state: State, config: Config): AnswerFormat;
  gates(state: State): Gate[];
  scope(state: State, head: Head): Scope;
  /** Names where the work stands. An iteration that ends on a key seen before is a stall; undefined never is one. */
  progressKey(state: State): string | undefined;
  /** The iterations allowed while `max_iterations` is unset. */
  defaultLimit(state: State): number;

  /** Whether what maintainers have said on the issue calls for it, whatever `agenda` is set to. */
  takesOver?(state: State, config: Config): boolean;
  /** What it needs in order to be chosen and does not have, as words that follow "but" in an error. */
  lacks?(request: Request, config: Config): string | undefined;
  /** The path of a file on the branch that it works from. Each `synced` event carries that file's text. */
  file?(state: State, config: Config): string | undefined;
  /** Whether a commit that someone else has pushed is a claim that the whole request is done. */
  judgesOthersCommits?: boolean;
  /** Whether the branch holds other issues' commits, whose `Ralph-Iteration` trailers do not count for this one. */
  ignoresIterationTrailers?: boolean;
  /** The commits that its slice refers to. A sync says which of them the branch has lost. */
  commits?(state: State): string[];
  /** Keeps its slice of the state current. */
  apply?(transition: Transition): State;
  /** Drops its slice, when the branch that the slice describes is gone. */
  clear?(state: State): State;
  /** A commit of its own that is due before anything else. */
  chore?(state: State, config: Config): Effect | undefined;
  /** Undoes edits that a worker may not make, before they are committed. */
  revision?(state: State, config: Config): Revision | undefined;
  /** Why work that passed every gate is still not the whole request. */
  unfinished?(state: State, config: Config): Outcome | undefined;
}

export const RESOLVE_CONFLICT: EffectOf<'work'> = {
  kind: 'work',
  assignment: {
    subject: 'resolve the merge conflict',
    brief: 'In this turn, only resolve the merge conflict. The request is here so that you know what to keep.',
    aside: true,
  },
};
