import type { Files } from '../git/history.js';

/** What the repository tells agents, at its root and in the working directory. */
export async function instructionsIn(files: Files, prefix: string): Promise<string | undefined> {
  const texts = new Set<string | undefined>();
  for (const folder of new Set(['', prefix])) {
    for (const name of ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md']) texts.add(await files.read(folder + name));
  }
  return [...texts].filter(Boolean).join('\n\n') || undefined;
}
