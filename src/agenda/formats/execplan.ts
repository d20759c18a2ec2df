import { UserError } from '../../errors.js';
import { plainText } from '../../text/plain-text.js';
import { fromEntries, type Found } from './entries.js';
import { EXECPLAN_GUIDANCE, EXECPLAN_STARTER } from './execplan-texts.js';
import type { PlanFormat } from './format.js';
import { editLines, numbersIn, type LineEdits, type LineRange } from './lines.js';
import type { Tick } from './markdown/boxes.js';
import { parsePlanFile, type MarkdownDocument } from './markdown/document.js';
import { planIn, type Part } from './markdown/plan.js';
import { contains, sectionsOf } from './markdown/sections.js';

const EXECPLAN_PATH = /(^|[\\/])(exec[-_]?plans[\\/][^\\/]+|[^\\/]*exec[-_]?plan[^\\/]*)$/i;
const PROGRESS_HEADING = /^(?:#+\s+Progress|[*_]*Progress[*_]*:[*_]*)\s*$/im;
const LIVING_HEADING = /^#+\s+(?:(?:Surprises|Decision Log|Outcomes)\b|.*\bExecPlan\b)/im;

const PROGRESS: Part = { isPlan: ({ name }) => name === 'progress', elsewhere: 'it is not under "Progress"' };

const STAMPED_TICK: Tick = {
  stamp: /^(?:\s+\(\d{4}-\d\d-\d\d(?:[ T][\d:.]+ ?(?:Z|UTC|[+-][\d:]+)?)?\)(?=\s|$))*/,
  written: (at) => `[x] (${new Date(at).toISOString().slice(0, 16).replace('T', ' ')}Z)`,
};

export const execplan: PlanFormat = {
  name: 'execplan',
  recognises: (path, text) => EXECPLAN_PATH.test(path) || hasExecPlanHeadings(plainText(text)),
  ...fromEntries(find, 'Write each under "## Progress", as a line like "- [ ] Add a totals row".'),
  keepEdits,
  guidance: EXECPLAN_GUIDANCE,
  starter: EXECPLAN_STARTER,
};

function hasExecPlanHeadings(plain: string): boolean {
  return PROGRESS_HEADING.test(plain) && LIVING_HEADING.test(plain);
}

function parse(text: string, path = 'the plan'): MarkdownDocument & { progress: LineRange[] } {
  const document = parsePlanFile(withoutOuterFence(plainText(text)), path);
  const named = sectionsOf(document).filter((section) => PROGRESS.isPlan(section));
  const progress = named.filter(
    (section) => !named.some((other) => other !== section && contains(other, section.first)),
  );
  return { ...document, progress };
}

/** A plan copied from a chat sits in one `md` fence. Its two lines are blanked, so that line numbers hold. */
function withoutOuterFence(text: string): string {
  const fenced = /^(?<above>\s*)(?<fence>`{3,}|~{3,}) *(?:md|markdown)[ \t]*(?<inside>\n.*\n)\k<fence>\s*$/is;
  return text.replace(fenced, '$<above>$<inside>');
}

function find(text: string, path: string): Found {
  const document = parse(text, path);
  if (document.progress.length === 0) {
    throw new UserError(
      `${path}:1: an ExecPlan needs a Progress section. Add "## Progress" with a checklist below it.`,
    );
  }
  return planIn({ ...document, saved: text, tick: STAMPED_TICK }, path, PROGRESS);
}

/** Edits that leave the plan unreadable, or its items changed all the same, are dropped whole. */
function keepEdits(committed: string, edited: string): string {
  if (edited === committed) return committed;
  const items = (text: string) =>
    JSON.stringify(execplan.read(text, 'the plan').items, ['key', 'status', 'commit', 'reason']);
  try {
    const restored = withProgressOf(committed, edited);
    return items(restored) === items(committed) ? restored : committed;
  } catch (error) {
    if (error instanceof UserError) return committed;
    throw error;
  }
}

function withProgressOf(committed: string, edited: string): string {
  const before = parse(committed);
  const edits: LineEdits = new Map();
  for (const [index, section] of parse(edited).progress.entries()) {
    const original = before.progress[index];
    for (const number of numbersIn(section)) edits.set(number, []);
    if (original) edits.set(section.first, before.lines.slice(original.first - 1, original.last));
  }
  return editLines(edited, edits);
}
