/** A three-way merge of one file's contents. Unlike `git merge`, it runs no merge driver. */
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git, GitResult } from './git.js';

type Content = string | Buffer;

export async function mergeFile(
  git: Git,
  contents: [ours: Content, ancestor: Content, theirs: Content],
  ...flags: string[]
): Promise<GitResult> {
  const folder = mkdtempSync(join(tmpdir(), 'ralph-merge-'));
  try {
    const files = contents.map((content, index) => {
      const file = join(folder, String(index));
      writeFileSync(file, content);
      return file;
    });
    return await git.attempt(['merge-file', '--stdout', ...flags, ...files]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
