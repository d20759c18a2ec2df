/**
 * What GitHub refuses in a push, in its own words. Each rule looks at every new commit. Switch rules on with
 * `github.settings.pushRules = { … }`:
 *
 *   secrets: /tok_\w+/       push protection, which reports five secrets at a time (GH013)
 *   maxFileBytes: 1000       GitHub's own limit, which is 100 MB unless it is set (GH001)
 *   message: /^ABC-\d+/      rulesets (GH013), as are the next five
 *   paths: /^vendor\//       extensions: ['.exe']       fileMegabytes: 1
 *   signatures: true         noNewBranches: true
 *   hook: (commits) => text  a pre-receive hook, given `{ sha, message, files: [{ path, size, text() }] }` for each
 *   timeouts: 2              that many pushes are refused "due to timeout"
 */
import { may } from '../model/accounts.js';

const MEGABYTE = 1024 * 1024;
const SECRETS_AT_A_TIME = 5;
const WORKFLOWS = '.github/workflows/';
const TIMEOUT =
  'Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.';

const exists = (sha) => !/^0+$/.test(sha);

/** Describes one ref update of a push. If GitHub would not take it, `refused` is why, and `said` the `remote:` lines. */
export function judgeUpdate(world, update, token) {
  const { ref, before, after } = update;
  const branch = ref.replace('refs/heads/', '');
  const forced = exists(before) && exists(after) && !world.repository.isAncestor(before, after);
  return { ...update, branch, by: token.login, forced, ...refusalOf(world, { ...update, branch }, token) };
}

function refusalOf(world, update, token) {
  const { ref, branch, after } = update;
  const { protectedBranches, pushRules: rules = {} } = world.settings;
  if (ref.startsWith('refs/pull/')) return { refused: 'deny updating a hidden ref' };
  if (protectedBranches.includes(branch)) return { refused: 'protected branch hook declined' };
  if (!exists(after)) return {};
  if (rules.timeouts > 0) {
    rules.timeouts -= 1;
    return { refused: TIMEOUT };
  }

  const commits = newCommits(world, after);
  const declined = largeFiles(commits, rules) ?? rules.hook?.(commits)?.split('\n');
  if (declined) return { refused: 'pre-receive hook declined', said: declined };

  const violations = [...secrets(world, commits, rules), ...brokenRules(world, commits, rules, update)];
  if (violations.length === 0) return { refused: workflowRefusal(world, update, token) };
  const heading = [
    `error: GH013: Repository rule violations found for ${ref}.`,
    `Review all repository rules at ${world.urls.serverUrl}/${world.fullName}/rules?ref=${encodeURIComponent(ref)}`,
  ];
  return { refused: 'push declined due to repository rule violations', said: [...heading, '', ...violations] };
}

function newCommits({ repository }, tip) {
  return repository.list(['rev-list', tip, '--not', '--branches']).map((sha) => ({
    sha,
    get message() {
      return repository.git(['log', '-1', '--format=%B', sha]).trimEnd();
    },
    files: filesWrittenBy(repository, sha),
  }));
}

function filesWrittenBy(repository, sha) {
  const changed = new Set(repository.list(['diff-tree', '-r', '-c', '-z', '--root', '--name-only', sha], '\0'));
  return repository.list(['ls-tree', '-r', '-z', '--long', sha], '\0').flatMap((entry) => {
    const [, blob, size, path] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
    return changed.has(path)
      ? { path, size: Number(size), text: () => repository.git(['cat-file', 'blob', blob]) }
      : [];
  });
}

function largeFiles(commits, { maxFileBytes = 100 * MEGABYTE }) {
  const megabytes = (bytes) => `${(bytes / MEGABYTE).toFixed(2)} MB`;
  const large = commits.flatMap(({ files }) => files).filter(({ size }) => size > maxFileBytes);
  if (large.length === 0) return undefined;
  return [
    'error: Trace: 5d1c6a0f3b7e49d28c04a1f6e9b3d7c25a8e0f41b6c9d3e7a2f58b04c1d6e9a3',
    'error: See https://gh.io/lfs for more information.',
    ...large.map(
      ({ path, size }) =>
        `error: File ${path} is ${megabytes(size)}; this exceeds GitHub's file size limit of ${megabytes(maxFileBytes)}`,
    ),
    'error: GH001: Large files detected. You may want to try Git Large File Storage - https://git-lfs.github.com.',
  ];
}

function secrets({ urls, fullName }, commits, { secrets: pattern }) {
  if (!pattern) return [];
  const linesOf = (sha, { path, text }) =>
    text()
      .split('\n')
      .flatMap((line, index) => (pattern.test(line) ? { sha, place: `${path}:${index + 1}` } : []));
  const found = commits.flatMap(({ sha, files }) => files.flatMap((file) => linesOf(sha, file)));
  if (found.length === 0) return [];
  return [
    '- GITHUB PUSH PROTECTION',
    '  —————————————————————————————————————————',
    '    Resolve the following violations before pushing again',
    '',
    '    - Push cannot contain secrets',
    '',
    ...found
      .slice(0, SECRETS_AT_A_TIME)
      .flatMap(({ sha, place }) => [
        '      —— Example API Key ———————————————————————————————————',
        '       locations:',
        `         - commit: ${sha}`,
        `           path: ${place}`,
        '',
        '       (?) To push, remove secret from commit(s) or follow this URL to allow the secret.',
        `       ${urls.serverUrl}/${fullName}/security/secret-scanning/unblock-secret/2example`,
        '',
      ]),
  ];
}

function brokenRules({ rulesets, repository }, commits, rules, { before, branch }) {
  const needsSignatures = rules.signatures || rulesets.rule(branch, 'required_signatures');
  const paths = (breaks) => commits.flatMap(({ files }) => files.filter(breaks).map(({ path }) => path));
  const shas = (breaks) => commits.filter(breaks).map(({ sha }) => sha);
  const violations = {
    [`Commit message must match a given regex pattern: ${rules.message?.source}`]: shas(
      (commit) => rules.message?.test(commit.message) === false,
    ),
    'File path is restricted': paths(({ path }) => rules.paths?.test(path)),
    'File extension is restricted': paths(({ path }) => rules.extensions?.some((each) => path.endsWith(each))),
    [`File size must not exceed ${rules.fileMegabytes} MB`]: paths(({ size }) => size > rules.fileMegabytes * MEGABYTE),
    'Commits must have verified signatures.': shas(({ sha }) => needsSignatures && !rulesets.isSigned(sha)),
    'This branch must not contain merge commits.': shas(
      ({ sha }) => rulesets.rule(branch, 'required_linear_history') && repository.head(`${sha}^2`),
    ),
  };
  const listed = Object.entries(violations)
    .filter(([, found]) => found.length > 0)
    .flatMap(([rule, found]) => [
      `- ${rule}`,
      `  Found ${found.length} violation${found.length === 1 ? '' : 's'}:`,
      '',
      ...found.map((each) => `  ${each}`),
      '',
    ]);
  const isRestricted = (rules.noNewBranches || rulesets.rule(branch, 'creation')) && !exists(before);
  return isRestricted ? ['- Cannot create ref due to creations being restricted.', '', ...listed] : listed;
}

function workflowRefusal(world, { before, after }, token) {
  if (may(token, 'write', 'workflows')) return undefined;
  const [path] = [...changedWorkflows(world, after), ...(exists(before) ? [] : outdatedWorkflows(world, after))];
  if (!path) return undefined;
  return token.kind === 'personal'
    ? `refusing to allow a Personal Access Token to create or update workflow \`${path}\` without \`workflow\` scope`
    : `refusing to allow a GitHub App to create or update workflow \`${path}\` without \`workflows\` permission`;
}

/** Every new commit counts, so changing a workflow and changing it back is refused too. */
function changedWorkflows({ repository, settings }, sha) {
  const merges = `--diff-merges=${settings.refuseMergedWorkflows ? 'first-parent' : 'combined'}`;
  const paths = repository.list(['log', '-z', '--format=', '--name-only', merges, sha, '--not', '--branches'], '\0');
  return paths.filter((path) => path.startsWith(WORKFLOWS));
}

/** On a new branch, a workflow file passes only if another branch has the same path and content. */
function outdatedWorkflows({ repository }, sha) {
  const entriesAt = (ref) => repository.list(['ls-tree', '-r', '-z', ref, '--', WORKFLOWS], '\0');
  const own = entriesAt(sha);
  const known = own.length > 0 ? repository.branches().flatMap((name) => entriesAt(`refs/heads/${name}`)) : [];
  return own.filter((entry) => !known.includes(entry)).map((entry) => entry.split('\t')[1]);
}
