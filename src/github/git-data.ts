/** GitHub's Git Data API. It signs a commit only if the request names no author, committer or signature. */
import { messageOf } from '../errors.js';
import { GitDataRefusal, type GitData } from '../loop/ports/git-data.js';
import type { GitHub } from './client.js';
import { hasStatus } from './requests/status.js';

const REFUSALS = [403, 409, 413, 422];

export function gitDataOf({ api, repo }: GitHub): GitData {
  return {
    async createBlob(bytes) {
      const content = Buffer.from(bytes).toString('base64');
      await api.git.createBlob({ ...repo, content, encoding: 'base64' }).catch(asRefusal);
    },
    async createTree(base, entries) {
      const tree = entries.map((entry) => ({
        ...entry,
        type: entry.mode === '160000' ? ('commit' as const) : ('blob' as const),
      }));
      return (await api.git.createTree({ ...repo, base_tree: base, tree }).catch(asRefusal)).data.sha;
    },
    async createCommit(commit) {
      const { data } = await api.git.createCommit({ ...repo, ...commit }).catch(asRefusal);
      return {
        id: data.sha,
        author: `${data.author.name} <${data.author.email}>`,
        isSigned: data.verification.verified,
      };
    },
    async moveBranch(branch, sha, { isNew }) {
      if (isNew) await api.git.createRef({ ...repo, ref: `refs/heads/${branch}`, sha }).catch(asRefusal);
      else await api.git.updateRef({ ...repo, ref: `heads/${branch}`, sha, force: false }).catch(asRefusal);
    },
  };
}

function asRefusal(error: unknown): never {
  throw hasStatus(error, ...REFUSALS) ? new GitDataRefusal(messageOf(error), hasStatus(error, 403)) : error;
}
