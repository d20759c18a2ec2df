/** Questions about commits and refs, and how they relate. */
import { entriesOf, type Git } from './git.js';

export async function resolveCommit(git: Git, name: string): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${name}^{commit}`,
  ]);
  return ok ? stdout.trim() : undefined;
}

export async function isAncestor(git: Git, ancestor: string, commit: string): Promise<boolean> {
  return (
    ancestor === commit || (await git.attempt(['merge-base', '--is-ancestor', '--end-of-options', ancestor, commit])).ok
  );
}

/** The commit and the branch's whole name, which is `HEAD` if none is checked out. */
export async function currentHead(git: Git): Promise<{ branch: string; commit: string }> {
  const output = await git.run(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  const [commit = '', branch = ''] = output.split('\n');
  return { branch, commit };
}

export const RECENT_COMMITS = 30;

export interface CommitSubject {
  author: string;
  subject: string;
}

/** Newest first, without merges. */
export async function recentSubjects(git: Git, commit: string): Promise<CommitSubject[]> {
  const flags = ['--no-merges', '--no-mailmap', `--max-count=${RECENT_COMMITS}`, '--format=%an%x09%s'];
  const output = await git.run(['log', ...flags, commit, '--']);
  return Array.from(output.matchAll(/^(.*?)\t(.*)$/gm), ([, author = '', subject = '']) => ({ author, subject }));
}

export interface ReflogEntry {
  /** Where the ref was moved to. */
  commit: string;
  message: string;
}

/** Newest first. Empty for a ref that does not exist. */
export async function reflogOf(git: Git, ref: string): Promise<ReflogEntry[]> {
  const { stdout } = await git.attempt(['reflog', 'show', '--format=%H %gs', ref, '--']);
  return Array.from(stdout.matchAll(/^(\w+) (.*)$/gm), ([, commit = '', message = '']) => ({ commit, message }));
}

export async function changedPaths(git: Git, from: string, to: string): Promise<string[]> {
  return entriesOf(await git.run(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules=none', from, to]));
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await git.run(['rev-parse', `${commit}^{tree}`])).trim();
}
