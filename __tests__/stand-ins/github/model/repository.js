import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';

/** git as installed, without this machine's configuration. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull };

/** The real bare repository. These commands need no server, so they can be synchronous. */
export function createRepository({ settings }, gitDir) {
  function attempt(args, input) {
    const identity = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@example.com'];
    const options = { cwd: gitDir, env: GIT_ENV, input, encoding: 'utf8', maxBuffer: Infinity };
    const { status, stdout, stderr } = spawnSync('git', [...identity, ...args], options);
    return { ok: status === 0, stdout, stderr };
  }

  function git(args, input) {
    const { ok, stdout, stderr } = attempt(args, input);
    if (!ok) throw new Error(`git ${args.join(' ')} failed: ${stderr}`);
    return stdout.replace(/\n$/, '');
  }

  const list = (args, separator = '\n') => git(args).split(separator).filter(Boolean);
  const head = (ref) => attempt(['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]).stdout.trim() || undefined;

  git(['init', '--quiet', '--bare', '--template=', `--initial-branch=${settings.defaultBranch}`]);

  return {
    gitDir,
    git,
    list,
    head,
    has: (sha, type) => attempt(['cat-file', '-t', sha]).stdout.trim() === type,
    conflicts: (a, b) => !attempt(['merge-tree', '--write-tree', a, b]).ok,
    branchHead: (branch) => head(`refs/heads/${branch}`),
    branches: () => list(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']),
    setRef: (ref, sha) => git(['update-ref', ref, sha]),
    isAncestor: (ancestor, sha) => attempt(['merge-base', '--is-ancestor', ancestor, sha]).ok,
    filesAt: (ref) => list(['ls-tree', '-r', '-z', '--name-only', ref], '\0'),

    fileAt(ref, path) {
      const { ok, stdout } = attempt(['cat-file', 'blob', `${ref}:${path}`]);
      return ok ? stdout : undefined;
    },

    /** Newest first. `ref` may be a range. */
    log(ref) {
      const format = ['%H', '%P', '%an', '%ae', '%s', '%B', '%(trailers:only,unfold)'].join('%x1f');
      return list(['log', '-z', `--format=${format}`, ref, '--'], '\0').map(parseCommit);
    },

    /** A file is its text, `{ content, mode }`, or null to delete it. A new branch starts at `from`. */
    commit({ branch, ref = `refs/heads/${branch}`, from = settings.defaultBranch, files, message, by = 'maintainer' }) {
      const parent = head(ref) ?? head(from);
      const script = [
        `commit ${ref}\nmark :1\ncommitter ${by} <${by}@example.com> now\n`,
        ...data(message),
        parent ? `from ${parent}\n` : '',
        ...Object.entries(files).flatMap(fileChange),
        '\nget-mark :1\n',
      ];
      return git(['fast-import', '--quiet', '--date-format=now'], Buffer.concat(script.map((s) => Buffer.from(s))));
    },

    /** Makes the commit that merges `sha` into `base`, moving no ref. Gives nothing when they conflict. */
    merge({ base, sha, message, squash = false }) {
      const { ok, stdout } = attempt(['merge-tree', '--write-tree', base, sha]);
      if (!ok) return undefined;
      return git(['commit-tree', stdout.trim(), '-p', base, ...(squash ? [] : ['-p', sha])], message);
    },
  };
}

const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, '\n'];

function fileChange([path, file]) {
  const quoted = JSON.stringify(path);
  if (file === null) return [`D ${quoted}\n`];
  const { content = file, mode = '100644' } = file;
  const isSubmodule = mode === '160000';
  return isSubmodule ? [`M ${mode} ${content} ${quoted}\n`] : [`M ${mode} inline ${quoted}\n`, ...data(content)];
}

function parseCommit(record) {
  const [sha, parents, author, email, subject, message, trailers] = record.split('\x1f');
  return {
    sha,
    parents: parents.split(' ').filter(Boolean),
    author,
    email,
    subject,
    message: message.trimEnd(),
    trailers: Object.fromEntries([...trailers.matchAll(/^(.+?): (.*)$/gm)].map(([, key, value]) => [key, value])),
  };
}
