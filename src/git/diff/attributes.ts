/** Runs git with attributes of Ralph's choosing, in place of the checkout's. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout.js';
import type { Git } from '../git.js';
import { fileAt } from '../objects/committed-files.js';

/** Git takes any file with a NUL in it for binary, and most languages allow one in a comment. */
const ALWAYS_TEXT =
  'bash c cc cjs cpp cs css cts dart ex exs go gradle h hpp html java js json jsx kt kts lua mjs mts php pl py rb rs ' +
  'scala sh sql svelte swift tf toml ts tsx vue yaml yml';

/** With the checkout's own attributes, a worker could mark a file as binary and so hide its change from the gates. */
export async function withBaseAttributes({ git, scratchDir }: Checkout, mergeBase: string): Promise<Git> {
  const text = ALWAYS_TEXT.split(' ').map((extension) => `*.${extension} diff\n`);
  const ofBase = (await fileAt(git, mergeBase, '.gitattributes')) ?? '';
  return withAttributes(git, join(scratchDir, 'attributes'), text.join('') + ofBase.trimStart());
}

export function withAttributes(git: Git, folder: string, attributes: string): Git {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitattributes'), attributes);
  return git.with({ cwd: folder, env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, 'no-index') } });
}
