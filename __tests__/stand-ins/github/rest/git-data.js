/** The Git Data API, on the real repository. As on GitHub, a ref that it moves must pass the rules for a push. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { demand } from '../model/accounts.js';
import { Refusal } from '../refusal.js';
import { judgeUpdate } from '../services/push-rules.js';

const NO_COMMIT = '0'.repeat(40);
const MAX_BLOB_BYTES = 40 * 1024 * 1024;
const SIGNATURE = '-----BEGIN PGP SIGNATURE-----\n\nstand-in\n-----END PGP SIGNATURE-----';

const linkTo = ({ urls, fullName }, path) => `${urls.apiUrl}/repos/${fullName}/git/${path}`;
const store = ({ repository }, type, content) => repository.git(['hash-object', '-w', '-t', type, '--stdin'], content);

function assertExists({ repository }, sha, type) {
  if (!repository.has(sha, type)) throw new Refusal(422, `${sha} is not a valid ${type}`);
}

function moveBranch(world, token, ref, after, status) {
  assertExists(world, after, 'commit');
  const verdict = judgeUpdate(world, { ref, before: world.repository.head(ref) ?? NO_COMMIT, after }, token);
  if (verdict.forced) throw new Refusal(422, 'Update is not a fast forward');
  world.pushes.push(verdict);
  if (/workflow/.test(verdict.refused)) throw new Refusal(403, 'Resource not accessible by integration');
  if (verdict.refused) {
    throw new Refusal(422, ['Repository rule violations found', '', ...(verdict.said ?? [])].join('\n'));
  }

  world.repository.setRef(ref, after);
  world.pulls.follow(verdict.branch, token.login);
  const object = { type: 'commit', sha: after, url: linkTo(world, `commits/${after}`) };
  return { status, json: { ref, node_id: `REF_${after}`, url: linkTo(world, ref), object } };
}

export const gitDataRoutes = {
  'git/create-blob'({ token, body: { content, encoding = 'utf-8' } }, world) {
    demand(token, 'write', 'contents');
    const bytes = Buffer.from(content, encoding);
    if (bytes.length > MAX_BLOB_BYTES) throw new Refusal(422, 'Sorry, your input was too large to process.');
    const sha = store(world, 'blob', bytes);
    return { status: 201, json: { sha, url: linkTo(world, `blobs/${sha}`) } };
  },

  'git/create-tree'({ token, body: { base_tree, tree } }, world) {
    demand(token, 'write', 'contents');
    assertExists(world, base_tree, 'tree');
    const lines = tree.map(({ path, mode, type, content, sha = store(world, 'blob', content) }) => {
      if (sha !== null && type === 'blob') assertExists(world, sha, 'blob');
      return `${sha === null ? `0 ${NO_COMMIT}` : `${mode} ${sha}`}\t${path}\0`;
    });
    const { git, gitDir } = world.repository;
    git(['read-tree', base_tree]);
    git(['update-index', '-z', '--index-info'], lines.join(''));
    const sha = git(['write-tree']);
    rmSync(join(gitDir, 'index'));
    return { status: 201, json: { sha, url: linkTo(world, `trees/${sha}`), tree: [], truncated: false } };
  },

  /** GitHub signs for a job's token or an App's, and only if the request names nobody. */
  'git/create-commit'({ token, body: { message, tree, parents = [], ...people } }, world) {
    demand(token, 'write', 'contents');
    assertExists(world, tree, 'tree');
    for (const parent of parents) assertExists(world, parent, 'commit');

    const verified = token.kind !== 'personal' && Object.keys(people).length === 0 && world.settings.signsCommits;
    const { id, login } = world.accounts.get(token.login);
    const date = world.clock.now();
    const author = { name: login, email: `${id}+${login}@users.noreply.github.com`, date };
    const committer = verified ? { name: 'GitHub', email: 'noreply@github.com', date } : author;
    const line = (role, { name, email }) => `${role} ${name} <${email}> ${Date.parse(date) / 1000} +0000`;
    const header = [
      `tree ${tree}`,
      ...parents.map((parent) => `parent ${parent}`),
      line('author', author),
      line('committer', committer),
    ];
    if (verified) header.push(`gpgsig ${SIGNATURE.replaceAll('\n', '\n ')}`);
    const sha = store(world, 'commit', `${header.join('\n')}\n\n${message}`);

    const links = (each) => ({
      sha: each,
      url: linkTo(world, `commits/${each}`),
      html_url: `${world.urls.repositoryUrl}/commit/${each}`,
    });
    const verification = {
      verified,
      reason: verified ? 'valid' : 'unsigned',
      signature: null,
      payload: null,
      verified_at: null,
    };
    const json = { ...links(sha), node_id: `COMMIT_${sha}`, author, committer, message, verification };
    return {
      status: 201,
      json: { ...json, tree: { sha: tree, url: linkTo(world, `trees/${tree}`) }, parents: parents.map(links) },
    };
  },

  'git/create-ref'({ token, body: { ref, sha } }, world) {
    demand(token, 'write', 'contents');
    if (world.repository.head(ref)) throw new Refusal(422, 'Reference already exists');
    return moveBranch(world, token, ref, sha, 201);
  },

  'git/update-ref'({ token, params, body: { sha, force } }, world) {
    demand(token, 'write', 'contents');
    if (force) throw new Error('The stand-in takes no forced update.');
    if (!world.repository.head(`refs/${params.ref}`)) throw new Refusal(422, 'Reference does not exist');
    return moveBranch(world, token, `refs/${params.ref}`, sha, 200);
  },
};
