/** Pushes by having GitHub make each commit anew, and so sign it. The trees stay the same, and the commits' ids do not. */
import { UserError } from '../../errors.js';
import { GitDataRefusal, type GitData } from '../../loop/ports/git-data.js';
import type { Log } from '../../loop/ports/log.js';
import { signOffLine } from '../../report/commit-message.js';
import type { Git } from '../git.js';
import { changedPaths, isAncestor, treeOf } from '../history.js';
import { CHILD_COMMITS } from './children.js';
import type { Origin } from './origin.js';
import { readRefusal } from './refusal.js';
import type { PushResult, Remote } from './remote.js';
import { uploadTree } from './upload-tree.js';

export interface SigningOptions {
  git: Git;
  server: GitData;
  isWanted: (branch: string) => Promise<boolean>;
  /** Whether a commit that GitHub leaves unsigned ends the run. Otherwise it is pushed with git. */
  isRequired: boolean;
  /** The identity in the local commits' sign-off, if they have one. */
  signOff: string | undefined;
  log: Pick<Log, 'warn'>;
}

const UNSIGNED =
  "GitHub did not sign Ralph's commit. It signs only for the job's own token or an App's, and on Enterprise Server only if web commit signing is on.";

export function signingRemote(origin: Origin, options: SigningOptions): Remote {
  const { git, server, signOff } = options;
  let author = signOff;
  let doesSign = true;

  /** The author is known only from GitHub's first answer, so the first commit with a sign-off is made twice. */
  async function remake(commit: string, tree: string, parents: string[]) {
    const message = (await git.run(['log', '-1', '--format=%B', commit, '--'])).trimEnd();
    const create = () => {
      const signedOff = signOff ? message.replace(signOffLine(signOff), () => signOffLine(author ?? signOff)) : message;
      return server.createCommit({ message: `${signedOff}\n`, tree, parents });
    };
    const created = await create();
    if (!signOff || created.author === author) return created;
    author = created.author;
    return create();
  }

  /** Undefined if GitHub does not sign. */
  async function signUnpushed(head: string, known: string[]): Promise<Record<string, string> | undefined> {
    const replaced: Record<string, string> = {};
    const range = [head, '--not', ...known, CHILD_COMMITS, '--'];
    const listed = await git.run(['rev-list', '--reverse', '--topo-order', '--parents', ...range]);
    for (const line of listed.split('\n').filter(Boolean)) {
      const [commit = '', first, ...merged] = line.split(' ');
      if (first === undefined) {
        throw new UserError(`${commit} has no parent here, so it cannot be signed. Check out with \`fetch-depth: 0\`.`);
      }
      const tree = await uploadTree(git, server, commit, [first, ...merged]);
      const created = await remake(
        commit,
        tree,
        [first, ...merged].map((parent) => replaced[parent] ?? parent),
      );
      if (!created.isSigned) return undefined;
      replaced[commit] = created.id;
    }
    return replaced;
  }

  async function push(commit: string, branch: string): Promise<PushResult> {
    const before = await origin.head(branch);
    if (before && !(await isAncestor(git, before, commit))) {
      // An earlier attempt was cut off after GitHub had moved the branch.
      const hasArrived = (await treeOf(git, before)) === (await treeOf(git, commit));
      return hasArrived ? { kind: 'pushed', replaced: { [commit]: before } } : { kind: 'behind' };
    }

    const known = [await origin.base(), ...(before ? [before] : [])];
    await origin.pushLargeFiles(branch);
    let replaced;
    try {
      replaced = await signUnpushed(commit, known);
      if (!replaced) return await pushUnsigned(commit, branch);
      await server.moveBranch(branch, replaced[commit] ?? commit, { isNew: before === null });
    } catch (error) {
      if (!(error instanceof GitDataRefusal)) throw error;
      const now = await origin.head(branch);
      // A retry is refused when the answer to a request that worked was lost.
      if (now !== replaced?.[commit]) return now === before ? refusalOf(error, commit, known) : { kind: 'behind' };
    }
    await origin.head(branch);
    return { kind: 'pushed', replaced };
  }

  async function refusalOf(
    { message, isForbidden }: GitDataRefusal,
    commit: string,
    known: string[],
  ): Promise<PushResult> {
    const changed = await changedPaths(git, known.at(-1) ?? commit, commit);
    const touchesWorkflows = changed.some((path) => path.startsWith('.github/workflows/'));
    if (/refusing to allow .* workflow/.test(message) || (isForbidden && touchesWorkflows)) {
      return { kind: 'workflows-refused', message };
    }
    if (isForbidden) throw new UserError(`Signing a commit needs \`contents: write\`. ${message}`);
    return { kind: 'refused', refusal: readRefusal('', message.replace(/^/gm, 'remote: ')) };
  }

  function pushUnsigned(commit: string, branch: string): Promise<PushResult> {
    if (options.isRequired) throw new UserError(`${UNSIGNED} Use such a token, or turn \`sign_commits\` off.`);
    options.log.warn(`${UNSIGNED} Pushing without a signature.`);
    doesSign = false;
    return origin.push(commit, branch);
  }

  return {
    ...origin,
    push: async (commit, branch) => (doesSign && (await options.isWanted(branch)) ? push : origin.push)(commit, branch),
  };
}
