import { changeText } from '../../../prompts/change.js';
import type { Range } from '../../ports/diff.js';
import type { Step } from '../step.js';

/** The change as a prompt shows it, and the paths that it touches. */
export async function changeOf(ranges: Range[], { workspace }: Step): Promise<{ text: string; paths: string[] }> {
  const files = await workspace.diff(ranges);
  return { text: changeText(files, await workspace.patchFile(ranges)), paths: files.map(({ path }) => path) };
}
