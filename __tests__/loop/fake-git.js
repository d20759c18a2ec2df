/** A model of git: commits that hold whole files, a base, one remote branch, and checkouts that can be lost. */
import { createHash } from 'node:crypto';

const MARKER = '<<<<<<<';
const hash = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');
const pathsOf = (...trees) => [...new Set(trees.flatMap(Object.keys))].sort();
const changed = (a, b) => pathsOf(a, b).filter((path) => a[path] !== b[path]);
const present = (files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== undefined));
const isWorkflow = (path) => path.startsWith('.github/workflows/');

export const treeOf = (files) => hash(pathsOf(present(files)).map((path) => [path, files[path]]));

export class Repository {
  commits = new Map();
  remote = null;
  /** As on GitHub, these can be fetched by their ids after their branch is gone. */
  everPushed = [];
  /** How many of the next pushes lose a race. */
  rejections = 0;

  constructor(files) {
    this.base = this.add(files, []);
  }

  add(files, parents, iteration = 0) {
    const id = hash(this.commits.size);
    const history = new Set([id, ...parents.flatMap((parent) => [...this.commits.get(parent).history])]);
    this.commits.set(id, { files: present(files), parents, history, iteration, order: this.commits.size });
    return id;
  }

  files(commit = this.remote) {
    return this.commits.get(commit).files;
  }

  holds(commit, ancestor) {
    return commit !== null && this.commits.get(commit).history.has(ancestor);
  }

  mergeBase(a, b) {
    const shared = [...this.commits.get(a).history].filter((id) => this.holds(b, id));
    return shared.sort((x, y) => this.commits.get(y).order - this.commits.get(x).order)[0];
  }

  pushToBranch(files) {
    const parent = this.remote ?? this.base;
    this.remote = this.add({ ...this.files(parent), ...files }, [parent]);
    this.everPushed.push(this.remote);
  }

  pushToBase(files) {
    this.base = this.add({ ...this.files(this.base), ...files }, [this.base]);
  }
}

/** The workspace port. A commit that was made in another checkout and never pushed does not exist here. */
export class Checkout {
  trees = {};
  own = new Set();

  constructor(repository) {
    this.repository = repository;
    this.moveTo(repository.base);
  }

  moveTo(commit) {
    this.at = commit;
    this.files = { ...this.repository.files(commit) };
  }

  filesOf(commit) {
    const { repository } = this;
    const exists = [repository.remote, repository.base, ...repository.everPushed, ...this.own].some((tip) =>
      repository.holds(tip, commit),
    );
    if (!exists) throw new Error(`bad object ${commit}`);
    return repository.files(commit);
  }

  get head() {
    const mergeBase = this.repository.mergeBase(this.at, this.repository.base);
    const [tree, baseTree] = [this.at, mergeBase].map((commit) => treeOf(this.repository.files(commit)));
    return { commit: this.at, tree, mergeBase, baseTree };
  }

  record(files, parents, iteration) {
    this.moveTo(this.repository.add(files, parents, iteration));
    this.own.add(this.at);
  }

  merge(other, mayFastForward = true) {
    const { repository } = this;
    if (other === null || repository.holds(this.at, other)) return undefined;
    if (mayFastForward && repository.holds(other, this.at)) return this.moveTo(other);

    const [shared, theirs] = [repository.files(repository.mergeBase(this.at, other)), repository.files(other)];
    const files = [];
    for (const path of changed(shared, theirs)) {
      const clashes = ![shared[path], theirs[path]].includes(this.files[path]);
      if (clashes) files.push(path);
      this.files[path] = clashes ? `${MARKER}\n${this.files[path] ?? ''}` : theirs[path];
    }
    return files.length > 0 ? { files, merging: other } : this.record(this.files, [this.at, other]);
  }

  unresolved() {
    return pathsOf(this.files).filter((path) => this.files[path]?.startsWith(MARKER));
  }

  resolve() {
    for (const path of this.unresolved()) this.files[path] = this.files[path].slice(MARKER.length + 1);
  }

  conflictsWithBase() {
    const { repository } = this;
    const [ours, theirs] = [repository.files(), repository.files(repository.base)];
    const shared = repository.files(repository.mergeBase(repository.remote, repository.base));
    return changed(shared, theirs).some((path) => ![shared[path], theirs[path]].includes(ours[path]));
  }

  sync({ mergeBase, relied, child }) {
    const { remote, base, commits } = this.repository;
    this.moveTo(this.onBranch ? this.at : (remote ?? base));
    this.onBranch = true;
    this.own.add(this.at);
    const conflict =
      this.merge(remote) ?? (mergeBase ? this.merge(base) : undefined) ?? this.merge(child?.commit ?? null, false);
    const iteration = Math.max(...[...commits.get(this.at).history].map((id) => commits.get(id).iteration));
    const missing = relied.filter((commit) => !this.repository.holds(this.at, commit));
    const lost = missing.length > 0 ? { commits: missing, remaining: [] } : undefined;
    return {
      head: this.head,
      remoteHead: remote,
      found: remote,
      iteration,
      conflict,
      lost,
    };
  }

  commit({ head, conflict, iteration }, _message, revision) {
    const result = {
      fileCount: 0,
      conflict: undefined,
      notices: [],
      secretRemoved: false,
      submoduleEdits: [],
      uncommitted: [],
      settled: [],
    };
    if (conflict && this.unresolved().length > 0) return { ...result, head, conflict };

    const before = this.filesOf(head.commit);
    if (revision) this.files[revision.path] = revision.revise(this.files[revision.path], before[revision.path]);
    const fileCount = changed(before, this.files).length;
    if (conflict) this.record(this.files, [head.commit, conflict.merging], iteration);
    else if (fileCount > 0) this.record(this.files, [head.commit], iteration);
    else this.moveTo(head.commit);
    return { ...result, head: this.head, fileCount };
  }

  undo(ranges) {
    const patch = this.diff(ranges)
      .map((file) => file.patch)
      .join('');
    for (const { from, to } of ranges.toReversed()) {
      for (const path of changed(this.filesOf(from), this.filesOf(to))) this.files[path] = this.filesOf(from)[path];
    }
    return patch;
  }

  push({ head, iteration }) {
    const { repository } = this;
    const files = this.filesOf(head.commit);
    if (repository.rejections > 0) {
      repository.rejections -= 1;
      return { kind: 'behind' };
    }
    if (repository.remote && !repository.holds(head.commit, repository.remote)) return { kind: 'behind' };

    const parent = repository.remote ?? head.mergeBase;
    const refused = changed(repository.files(parent), files).filter(isWorkflow);
    if (refused.length > 0) {
      const restored = Object.fromEntries(refused.map((path) => [path, repository.files(parent)[path]]));
      this.record({ ...files, ...restored }, [parent], iteration);
      const withheld = refused.map((path) => ({ path, kind: 'workflow', patch: `+${files[path]}` }));
      return { kind: 'withheld', head: this.head, withheld };
    }
    repository.remote = head.commit;
    repository.everPushed.push(head.commit);
    return { kind: 'pushed', remoteHead: head.commit };
  }

  diff(ranges) {
    return ranges.flatMap(({ from, to }) => {
      const [old, now] = [this.filesOf(from), this.filesOf(to)];
      return changed(old, now).map((path) => {
        const status = path in old ? (path in now ? 'modified' : 'deleted') : 'added';
        const blob = now[path] ?? '';
        const patch = `--- a/${path}\n+++ b/${path}\n@@ -0,0 +1 @@\n+${blob.replaceAll('\n', ' ')}\n`;
        return { path, status, blob, patch, lines: { added: 1, removed: 0 }, bytes: patch.length, isCut: false };
      });
    });
  }

  patchFile() {
    return '/shared/change.patch';
  }

  read(commit, path) {
    return this.filesOf(commit)[path];
  }

  readExact(commit, path) {
    return this.read(commit, path);
  }

  async provide({ for: user, on = 'head', overlay = [], fresh }, setUp) {
    const isForAgents = user === 'worker' || user === 'autofix';
    const commit = on === 'head' ? this.at : this.head.mergeBase;
    const name = isForAgents ? 'agents' : on;
    const key = isForAgents ? this.head.mergeBase : JSON.stringify([commit, overlay, overlay.length > 0 && this.at]);
    if (fresh || this.trees[name]?.key !== key) {
      const overlaid = Object.fromEntries(overlay.map((path) => [path, this.filesOf(this.at)[path]]));
      const tree = { name, files: { ...this.filesOf(commit), ...overlaid } };
      this.trees[name] = { key, tree, setup: await setUp(tree), checksRun: new Set() };
    }
    return this.trees[name];
  }

  discardEdits(except) {
    const kept = Object.fromEntries(except.map((path) => [path, this.files[path]]));
    this.files = { ...this.filesOf(this.at), ...kept };
  }
}
