/** Changes that Ralph may not push, as a patch for a person to apply. */
import { digest } from '../../loop/digest.js';
import type { State } from '../../loop/state.js';
import { code, fence } from '../../text/markdown.js';
import { MAX_BODY_CHARS } from '../comments/status-comment.js';

export function patchComment({ withheld, branch }: State): { marker: string; body: string } | undefined {
  if (withheld.length === 0) return undefined;
  const marker = `<!-- ralph-comment-workflow-patch ${digest(withheld).slice(0, 8)} -->`;
  const workflows = withheld.filter((each) => each.kind === 'workflow').map((each) => each.patch);
  const patches = [
    ...(workflows.length > 0
      ? [`On ${code(branch)}, with \`git apply\`:\n\n${fence(workflows.join(''), 'diff')}`]
      : []),
    ...withheld
      .filter((each) => each.kind === 'submodule')
      .map(({ path, patch }) => `In the submodule ${code(path)}, with \`git apply\`:\n\n${fence(patch, 'diff')}`),
  ].join('\n\n');
  const shown =
    patches.length < MAX_BODY_CHARS
      ? patches
      : "It is too long for a comment: see `withheld.patch` in the run's artifact.";
  return { marker, body: `${marker}\nRalph may not push this part of the work.\n\n${shown}` };
}
