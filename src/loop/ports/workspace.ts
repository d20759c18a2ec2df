import type { Conflict, Head, Uncommitted, Withheld } from '../state.js';
import type { CommandResult, NewTree, Tree } from './checks.js';
import type { Diffs, Range } from './diff.js';

/** Where the branch stands, as far as the state knows. */
export interface Position {
  branch: string;
  head: Head;
  pushed: string | null;
  conflict: Conflict | undefined;
  iteration: number;
}

/** Rewrites one file on its way into a commit. */
export interface Revision {
  path: string;
  revise(edited: string, committed: string): string;
}

/** The commit that passed a sub-issue's gates, and the branch that it was pushed to. */
export interface ChildCommit {
  number: number;
  branch: string;
  commit: string;
}

export interface WantedBranch {
  branch: string;
  mergeBase: boolean;
  conflict: Conflict | undefined;
  /** The head as the state has it. */
  known?: string;
  /** Commits that the state refers to. */
  relied?: string[];
  /** Merged last, unless something else conflicts first. */
  child?: ChildCommit;
}

/** The branch has been rewritten. */
export interface Lost {
  /** The commits that were relied on, and that the head lacks. */
  commits: string[];
  /** The branch's commits that have a `Ralph-Iteration` trailer, oldest first, with the files that each changes. */
  remaining: { iteration: number; paths: string[] }[];
}

export interface Synced {
  head: Head;
  remoteHead: string | null;
  /** The branch as people see it, before anything was merged into it. */
  found: string | null;
  /** The highest `Ralph-Iteration` trailer on the branch. */
  iteration: number;
  conflict: Conflict | undefined;
  lost?: Lost;
}

export interface Committed {
  head: Head;
  fileCount: number;
  conflict: Conflict | undefined;
  /** What Ralph had to correct, worded for the worker. */
  notices: string[];
  /** A secret was taken out, so the commit is not what the worker meant. */
  secretRemoved: boolean;
  submoduleEdits: Withheld[];
  /** What is in the worker's tree and not in the commit. */
  uncommitted: Uncommitted[];
  /** The paths that no longer count as uncommitted. */
  settled: string[];
}

export type Pushed =
  /** `replaced` gives the new id of each commit that GitHub has made anew in order to sign it. */
  | { kind: 'pushed'; remoteHead: string; replaced?: Record<string, string>; head?: Head }
  /** Someone else has pushed. */
  | { kind: 'behind' }
  /** The token may not push workflow files. The head is now without them, and not yet pushed. */
  | { kind: 'withheld'; head: Head; withheld: Withheld[] }
  /** The token may not push the base's workflow changes. The head is now without that merge. */
  | { kind: 'unmerged'; head: Head }
  /** A new branch lacks a change to the base's workflows, and GitHub takes it only once the base is merged. */
  | { kind: 'outdated' }
  /** GitHub refused it for `reason`. The unpushed commits are now one, without the files in `takenOut`. */
  | { kind: 'folded'; head: Head; parents: string[]; takenOut: string[]; reason: string }
  /** GitHub refused it, and named no file that could be taken out. The head is as it was. */
  | { kind: 'held'; about: 'message' | 'content'; reason: string };

export type PushOf<Kind extends Pushed['kind']> = Extract<Pushed, { kind: Kind }>;

export type WantedTree =
  /** The agents' tree, with all that they have left in it. */
  | { for: 'worker' | 'autofix' }
  /** The head, for a judge. Nothing that it does there outlasts its call. */
  | { for: 'verdict' }
  /** The head without its setup, which must not stand between a question and its answer. */
  | { for: 'answer' }
  /**
   * Exactly `commit`, with the `overlay` files as the head has them, and the uncommitted files as the job left them.
   * Checks of the same files share a tree, unless one asks for a `fresh` one.
   */
  | { for: 'checks'; on: 'head' | 'base'; overlay: string[]; fresh?: boolean };

export interface Setup {
  /** The command that did not pass, if there is one. */
  failure: CommandResult | undefined;
  /** Optional commands that failed, by name. */
  dropped: { name: string; result: CommandResult }[];
}

export interface ProvidedTree {
  tree: Tree;
  setup: Setup;
  /** The checks that have run in it. Whoever runs one adds it. */
  checksRun: Set<string>;
}

export interface Workspace extends Diffs {
  /** The working directory, as git names it. Empty at the root. */
  readonly prefix: string;
  /** Checks out the branch and merges in the remote branch and the base. A conflict is left for the worker. */
  sync(wanted: WantedBranch): Promise<Synced>;
  /** Whether the remote branch and the base, as they are now, cannot be merged. It changes no file. */
  conflictsWithBase(branch: string): Promise<boolean>;
  /** Commits whatever has changed in the checkout, on top of the known head, whatever a worker did to git. */
  commit(position: Position, message: string, revision?: Revision): Promise<Committed>;
  /** Undoes the ranges in the checkout, and gives the patch that would bring them back. */
  undo(ranges: Range[]): Promise<string>;
  /** `message` is tried if GitHub refuses a commit's own. */
  push(position: Position, message?: string): Promise<Pushed>;
  /** A file of a commit, by its path from the working directory. */
  read(commit: string, path: string): Promise<string | undefined>;
  /** As `read`, but a file that is not UTF-8 is a `UserError`. */
  readExact(commit: string, path: string): Promise<string | undefined>;
  /** Puts a tree at the checkout's path, where it stays until another is needed. `setUp` is called if it is new. */
  provide(wanted: WantedTree, setUp: (tree: NewTree) => Promise<Setup>): Promise<ProvidedTree>;
  /** After `autofix`: takes back its changes, except those to these files. */
  discardEdits(except: string[]): Promise<void>;
}
