import { may } from '../model/accounts.js';

const exists = (sha) => !/^0+$/.test(sha);

/** Describes one ref update of a push, with the reason in `refused` if GitHub would not take it. */
export function judgeUpdate(world, update, token) {
  const { ref, before, after } = update;
  const branch = ref.replace('refs/heads/', '');
  const forced = exists(before) && exists(after) && !world.repository.isAncestor(before, after);
  return { ...update, branch, by: token.login, forced, refused: reasonToRefuse(world, { ref, branch, after }, token) };
}

function reasonToRefuse(world, { ref, branch, after }, token) {
  if (ref.startsWith('refs/pull/')) return 'deny updating a hidden ref';
  if (world.settings.protectedBranches.includes(branch)) return 'protected branch hook declined';
  if (!exists(after) || may(token, 'write', 'workflows')) return undefined;

  const [path] = changedWorkflows(world, after);
  if (!path) return undefined;
  return token.kind === 'personal'
    ? `refusing to allow a Personal Access Token to create or update workflow \`${path}\` without \`workflow\` scope`
    : `refusing to allow a GitHub App to create or update workflow \`${path}\` without \`workflows\` permission`;
}

/** Every new commit counts, so changing a workflow and changing it back is refused too. */
function changedWorkflows({ repository, settings }, sha) {
  const merges = `--diff-merges=${settings.refuseMergedWorkflows ? 'first-parent' : 'combined'}`;
  const paths = repository.list(['log', '-z', '--format=', '--name-only', merges, sha, '--not', '--branches'], '\0');
  return paths.filter((path) => path.startsWith('.github/workflows/'));
}
