import { plainText } from '../../text/plain-text.js';
import { checklistEntry, PLAIN_TICK } from './checklist.js';
import { fromEntries, type Entry } from './entries.js';
import type { PlanFormat } from './format.js';
import { HOW_TO_WRITE_A_TASK, outerTasks, parsePlanFile, refuseMistypedTasks } from './markdown-document.js';

const STARTER = `# Plan

Say here what the work is for. Ralph takes the items from the top, and ticks each one when its checks and review pass.

- [ ] Replace this with the first change, small enough for one commit
  - Indented lines belong to their item: say how to tell that it works.
- [ ] Replace this with the next change
`;

export const markdown: PlanFormat = {
  name: 'markdown',
  recognises: (path) => /\.(md|markdown)$/i.test(path),
  ...fromEntries((text, path) => ({ entries: entriesOf(text, path) }), HOW_TO_WRITE_A_TASK),
  starter: { 'PLAN.md': STARTER },
};

function entriesOf(text: string, path: string): Entry[] {
  const document = parsePlanFile(plainText(text), path);
  refuseMistypedTasks(document, path);
  return outerTasks(document)
    .map((task) => checklistEntry(text, document.lines, task, PLAIN_TICK))
    .filter(({ item }) => item.text);
}
