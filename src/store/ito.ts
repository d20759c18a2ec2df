/** Reads what ito keeps for one change, and changes none of it. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../errors.js';
import type { State } from '../loop/state.js';
import { plainText } from '../text/plain-text.js';
import { NOTES, STATE } from './names.js';
import { notesIn } from './notes.js';

const ItoState = z.object({
  iteration: z.int().nonnegative(),
  history: z.array(
    z.object({
      timestamp: z.number(),
      duration: z.number(),
      completionPromiseFound: z.boolean(),
      fileChangesCount: z.int(),
    }),
  ),
});

const folderOf = (project: string, changeId: string) => join(project, '.ito', '.state', 'ralph', changeId);

export function itoNotes(project: string, changeId: string): string {
  return plainText(notesIn(folderOf(project, changeId)).read()).trim();
}

/** Undefined if the project has no such change. */
export function itoState(project: string, blank: State): State | undefined {
  const folder = folderOf(project, blank.changeId);
  if (![STATE, NOTES].some((name) => existsSync(join(folder, name)))) return undefined;
  const { iteration, history } = read(join(folder, STATE));

  const last = Math.max(iteration, history.length);
  return {
    ...blank,
    iteration: last,
    // A completion promise that ito found stays in the history, and does not count as a claim to be done.
    history: history.map((each, index) => ({
      ...each,
      iteration: last - history.length + index + 1,
      summary: 'Imported from ito.',
      costUsd: 0,
      gates: [],
    })),
  };
}

function read(file: string): z.infer<typeof ItoState> {
  if (!existsSync(file)) return { iteration: 0, history: [] };
  try {
    return ItoState.parse(JSON.parse(plainText(readFileSync(file, 'utf8'))));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `${error.issues[0]?.path.join('.') ?? ''} is not valid` : messageOf(error);
    throw new UserError(`Cannot import ${file}: ${cause}. Correct or remove it, or choose another --name.`);
  }
}
