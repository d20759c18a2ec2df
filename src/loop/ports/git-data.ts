/** Makes git objects on the server, which signs the commits that it makes. */
export interface GitData {
  createBlob(bytes: Uint8Array): Promise<void>;
  /** Gives the id of the tree that `base` becomes with these entries. */
  createTree(base: string, entries: TreeEntry[]): Promise<string>;
  /** The server chooses the author, who is given as `Name <address>`. */
  createCommit(commit: { message: string; tree: string; parents: string[] }): Promise<CreatedCommit>;
  /** The move is never forced. */
  moveBranch(branch: string, commit: string, options: { isNew: boolean }): Promise<void>;
}

/** A `sha` of null deletes the path. */
export type TreeEntry = { path: string; mode: FileMode } & ({ sha: string | null } | { content: string });
export type FileMode = '100644' | '100755' | '120000' | '160000';

export interface CreatedCommit {
  id: string;
  author: string;
  isSigned: boolean;
}

/** The server refused, and a retry cannot help. `isForbidden`: the token lacks a permission. */
export class GitDataRefusal extends Error {
  constructor(
    message: string,
    readonly isForbidden = false,
  ) {
    super(message);
  }
}
