import type { Entry } from '../entries.js';
import type { LineRange } from '../lines.js';
import type { Box, Tick } from './boxes.js';
import type { MarkdownDocument } from './document.js';

/** A plan, with what it takes to mark it. */
export interface Source extends MarkdownDocument {
  saved: string;
  tick: Tick;
}

/** An entry, and where it is in the text. */
export interface Task extends Entry, LineRange {
  /** Its outermost boxes. */
  boxes: Box[];
  /** It has no box and no status line, and Ralph has not marked it. */
  isOnlyText?: boolean;
  id?: string;
  dependsOn?: string[];
  /** Why it is not to be done, if it says so itself. */
  reasonToLeave?: string;
}
