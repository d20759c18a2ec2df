import { plainText } from '../../text/plain-text.js';
import { fromEntries, type Found } from './entries.js';
import type { PlanFormat } from './format.js';
import { PLAIN_TICK } from './markdown/boxes.js';
import { parsePlanFile } from './markdown/document.js';
import { HOW_TO_WRITE_A_TASK, planIn } from './markdown/plan.js';

const STARTER = `# Plan

Say here what the work is for. Ralph takes the items from the top, and ticks each one when its checks and review pass.

- [ ] Replace this with the first change, small enough for one commit
  - Indented lines belong to their item: say how to tell that it works.
- [ ] Replace this with the next change
`;

export const markdown: PlanFormat = {
  name: 'markdown',
  recognises: (path) => /\.(md|markdown)$/i.test(path),
  ...fromEntries(find, HOW_TO_WRITE_A_TASK),
  starter: { 'PLAN.md': STARTER },
};

function find(saved: string, path: string): Found {
  return planIn({ ...parsePlanFile(plainText(saved), path), saved, tick: PLAIN_TICK }, path);
}
