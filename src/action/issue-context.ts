/** What a job needs to work on one issue, before it has touched the checkout. */
import { join } from 'node:path';
import { Parent } from '../github/family/parent.js';
import { Replies } from '../github/publish/replies.js';
import type { Dispatch } from '../github/read/commands/directives.js';
import type { IssueReader } from '../github/read/issue-reader.js';
import type { IssueSource } from '../github/read/request/source.js';
import type { SubIssues } from '../loop/ports/sub-issues.js';
import { notesIn } from '../store/notes.js';
import { FolderStore } from '../store/store.js';
import { openIssueSource } from '../wiring/github.js';
import { type ActionContext, findDefaultBranch } from './action-context.js';
import { subIssuesOf } from './family/sub-issues.js';

export interface IssueContext {
  number: number;
  /** Private to this job, and out of every child's reach. */
  dir: string;
  defaultBranch: string;
  baseBranch: string;
  parent: Parent;
  subIssues: SubIssues;
  reader: IssueReader;
  source: IssueSource;
  store: FolderStore;
  replies: Replies;
}

interface IssueContextOptions {
  number: number;
  dir: string;
  dispatch?: Dispatch;
  /** Saves a request, if the caller knows it already. */
  defaultBranch?: string;
}

export async function createIssueContext(action: ActionContext, options: IssueContextOptions): Promise<IssueContext> {
  const { number, dir, dispatch } = options;
  const { settings, github, people, sanitiser, log } = action;
  const defaultBranch = options.defaultBranch ?? (await findDefaultBranch(action));
  const baseBranch = settings.base_branch ?? defaultBranch;

  const store = new FolderStore({ dir: join(dir, 'context'), durable: false, sanitiser, log });
  const shared = { github, people, settings, sanitiser, baseBranch, ownWorkflow: action.workflow?.path };
  const parent = new Parent({
    github,
    child: number,
    branchPrefix: settings.branch_prefix,
    // The parent's notes are in its artifact, which a child does not restore.
    open: (issue) => openIssueSource({ ...shared, issue, notes: notesIn(join(dir, 'parent')), dispatch: undefined }),
  });
  const { reader, source } = openIssueSource({ ...shared, issue: number, notes: store.notes, dispatch, parent });
  const replies = new Replies({ reader, source, sanitiser, reviewCommand: settings.ralph_review_command });
  const subIssues = subIssuesOf(action, { number, defaultBranch });
  return { number, dir, defaultBranch, baseBranch, parent, subIssues, reader, source, store, replies };
}
