import { plainText } from '../../config/plain-text.js';
import { UserError } from '../../config/user-error.js';
import { checklistEntry, PLAIN_TICK } from './checklist.js';
import { fromEntries, type Entry } from './entries.js';
import type { PlanFormat } from './format.js';
import { mistypedTask, outerTasks, parseMarkdown } from './markdown-document.js';

const STARTER = `# Plan

Say here what the work is for. Ralph takes the items from the top, and ticks each one when its checks and review pass.

- [ ] Replace this with the first change, small enough for one commit
  - Indented lines belong to their item: say how to tell that it works.
- [ ] Replace this with the next change
`;

const HOW = 'Write each as a line like "- [ ] Add a totals row".';

export const markdown: PlanFormat = {
  name: 'markdown',
  recognises: (path) => /\.(md|markdown)$/i.test(path),
  ...fromEntries(entriesOf, HOW),
  starter: { 'PLAN.md': STARTER },
};

function entriesOf(text: string, path: string): Entry[] {
  const document = parseMarkdown(plainText(text));
  const line = mistypedTask(document);
  if (line !== undefined) throw new UserError(`${path}:${line}: this box is mistyped, so it is no item. ${HOW}`);
  return outerTasks(document)
    .map((task) => checklistEntry(text, document.lines, task, PLAIN_TICK))
    .filter(({ item }) => item.text);
}
