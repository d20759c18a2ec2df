/** Decides which headings and boxes of an Org file are items, and which are left out. */
import type { LeftOut, PlanItem } from '../format.js';
import { lineOf } from '../lines.js';
import { progressOf } from '../notes.js';
import { within, type OrgDocument, type OrgNode } from './document.js';
import { isFinished, isUsuallyOpen } from './keywords.js';

export interface OrgTask {
  node: OrgNode;
  /** The titles of what it lies under, the outermost first. */
  headings: string[];
}

type Levels = Set<OrgNode['level']>;

export function tasksOf(document: OrgDocument): { tasks: OrgTask[]; leftOut: LeftOut[] } {
  const tasks: OrgTask[] = [];
  const leftOut: LeftOut[] = [];
  const isUnfinished = (node: OrgNode) => isTask(node) && progressOfTask(node, document).status !== 'done';
  const leave = (nodes: OrgNode[], reason: string) =>
    leftOut.push(...nodes.filter(isUnfinished).map(({ title }) => ({ title, reason })));

  function sort(nodes: OrgNode[], headings: string[], taskLevels: Levels): void {
    for (const node of nodes) {
      const below = node.title ? [...headings, node.title] : headings;
      if (node.setAside) {
        leave([node], `it is marked ${node.setAside}`);
        leave(within(node), `it is under a heading that is marked ${node.setAside}`);
      } else if (!isTask(node)) {
        const reason = whyNoTask(node, taskLevels);
        if (reason) leftOut.push({ title: node.title, reason });
        // Each heading with an undeclared keyword is listed, but of plain headings only the outermost.
        sort(node.children, below, reason ? new Set() : taskLevels);
      } else {
        tasks.push({ node, headings });
        // What lies below a task is finished or skipped with it, unless someone else finished the task.
        const { status, commit } = progressOfTask(node, document);
        if (status !== 'done' || commit) continue;
        if (node.keyword) leave(within(node), `it is under "${node.title}", which is finished`);
        else if (within(node).some(standsAlone)) sort(node.children, below, taskLevels);
      }
    }
  }

  // A box that Ralph has marked stays an item, so that the items are the same before and after.
  function standsAlone(node: OrgNode): boolean {
    return node.keyword !== undefined || isUnfinished(node) || node.noteLines.length > 0;
  }

  sort(document.nodes, [], new Set(outermostTasks(document.nodes).map(({ level }) => level)));
  return { tasks, leftOut };
}

export function progressOfTask(
  { keyword, box, closedLines, noteLines }: OrgNode,
  { lines, keywords }: OrgDocument,
): Pick<PlanItem, 'status' | 'commit' | 'reason'> {
  const ticked = keyword ? isFinished(keywords.sets, keyword) || closedLines.length > 0 : box === 'ticked';
  return progressOf(
    ticked,
    noteLines.map((number) => lineOf(lines, number)),
  );
}

function isTask({ keyword, box }: OrgNode): boolean {
  return keyword !== undefined || box !== undefined;
}

function outermostTasks(nodes: OrgNode[]): OrgNode[] {
  return nodes.flatMap((node) => (isTask(node) ? node : outermostTasks(node.children)));
}

/** Only for a heading that a reader could take for a task. */
function whyNoTask(node: OrgNode, taskLevels: Levels): string | undefined {
  if (node.isStructure || !node.title || within(node).some(isTask)) return undefined;
  const [word = ''] = node.title.split(' ');
  if (isUsuallyOpen(word) && /\p{Ll}/u.test(node.title)) return `${word} is not a keyword in the file's #+TODO line`;
  return taskLevels.has(node.level) ? 'it has neither a keyword nor a box' : undefined;
}
