type ItemStatus = 'open' | 'done' | 'skipped';

export interface PlanItem {
  /** Names the item by its own words, so it survives ticks, Ralph's notes and edits to other items. */
  key: string;
  title: string;
  /** The title and the lines that belong to it, without ticks and Ralph's notes. */
  text: string;
  status: ItemStatus;
  /** From Ralph's note on a done item. */
  commit?: string;
  /** From the note on a skipped item. */
  reason?: string;
  /** The headings above it, and what the nearest one says to all its items. */
  context?: string;
  /** The titles of the ticked steps of an unfinished item. */
  doneSteps?: string[];
  /** The key of the ticked item of which this is a remaining step. */
  partOf?: string;
  /** The keys of the items that it depends on. They come before it. */
  needs?: string[];
  /** The keys of the boxes or tasks within it, each of which a stored state may know as an item of its own. */
  parts?: string[];
}

/** Something that looks like a task, and that Ralph will not do. */
export interface LeftOut {
  title: string;
  /** Words that follow the title and a colon, such as "it is optional". */
  reason: string;
}

export const IS_A_CRITERION = 'it is a criterion, which the final review judges';

export interface Plan {
  /** In the order in which to work on them. */
  items: PlanItem[];
  leftOut: LeftOut[];
  /** What must hold when all items are done. The final review gets them. */
  criteria: string[];
}

export type Mark =
  | { status: 'done'; commit: string; at: number }
  | { status: 'skipped'; reason: string; at: number }
  | { status: 'open' };

export interface PlanFormat {
  name: string;
  recognises(path: string, text: string): boolean;
  /** A mistake is a UserError with its file, line and fix. */
  read(text: string, path: string): Plan;
  /** Replaces the item's tick and Ralph's note on it, and changes no other byte. */
  mark(text: string, key: string, mark: Mark): string;
  /** For a plan that the worker keeps current: its edits, but with the items as they were. */
  keepEdits?(committed: string, edited: string): string;
  /** What the worker must know about this format. */
  guidance?: string;
  /** The files that `ralph init --plan` writes, by path. The first is the plan. */
  starter: Record<string, string>;
}

export function markOf({ status, commit = '', reason = '' }: PlanItem, at: number): Mark {
  switch (status) {
    case 'open':
      return { status };
    case 'done':
      return { status, commit, at };
    case 'skipped':
      return { status, reason, at };
  }
}
