/** The branch and its pull request, and the work that is not on them. */
import { z } from 'zod';
import { ObjectId } from './object-id.js';

export const Head = z.object({ commit: ObjectId, tree: ObjectId, mergeBase: ObjectId, baseTree: ObjectId });
export type Head = z.infer<typeof Head>;

export const Conflict = z.object({
  files: z.array(z.string()),
  /** The other side, while the merge is still open in the checkout. */
  merging: ObjectId.optional(),
});
export type Conflict = z.infer<typeof Conflict>;

/** A change that Ralph may not push, and keeps as a patch for a person. */
export const Withheld = z.object({ path: z.string(), kind: z.enum(['workflow', 'submodule']), patch: z.string() });
export type Withheld = z.infer<typeof Withheld>;

/** A file or folder that the worker made and that no commit holds. */
export const Uncommitted = z.object({
  path: z.string(),
  cause: z.enum([
    'refused',
    'ignored',
    'repository',
    'dependency',
    'foreign',
    'unreadable',
    'invalid',
    'encrypted',
    'no-room',
  ]),
});
export type Uncommitted = z.infer<typeof Uncommitted>;

export const PullRequest = z.object({
  number: z.int(),
  url: z.string(),
  mergeCommit: z.string().optional(),
  mergeRefusal: z.string().optional(),
});
export type PullRequest = z.infer<typeof PullRequest>;

export function isEmpty(head: Head): boolean {
  return head.tree === head.baseTree;
}

export function hasCommits(head: Head | undefined): boolean {
  return head !== undefined && head.commit !== head.mergeBase;
}
