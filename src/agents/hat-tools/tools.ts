/** Carries out one `ralph tools …` command line, in Ralph's own process. */
import { Command, CommanderError } from 'commander';
import type { HatNotes } from '../../agenda/hats/notes.js';
import { messageOf, UserError } from '../../errors.js';
import type { HatNotesStore } from '../../loop/ports/store.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { addMemoryCommands } from './memory.js';
import { addTaskCommands } from './task.js';

const MAX_ARGUMENT_CHARS = 8000;
const MAX_LIST_CHARS = 200_000;

export interface ToolReply {
  exitCode: number;
  text: string;
}

export function runTool(args: string[], store: HatNotesStore, sanitiser: Pick<Sanitiser, 'redact'>): ToolReply {
  let text = '';
  const write = (more: string) => (text += more);
  try {
    if (args.some(({ length }) => length > MAX_ARGUMENT_CHARS)) {
      throw new UserError(`An argument has at most ${MAX_ARGUMENT_CHARS} characters. Shorten it.`);
    }
    const notes = store.read();
    const before = JSON.stringify(notes);
    const call = { notes, now: new Date(), print: write };
    const program = new Command('ralph tools')
      .exitOverride()
      .showHelpAfterError()
      .configureOutput({ writeOut: write, writeErr: write });
    const group = (name: string) => program.command(name).option('--root <dir>', 'has no effect');
    addTaskCommands(group('task'), call);
    addMemoryCommands(group('memory'), call);

    program.parse(
      args.map((each) => sanitiser.redact(each)),
      { from: 'user' },
    );
    if (JSON.stringify(notes) !== before) store.write(withinBounds(notes));
    return { exitCode: 0, text };
  } catch (error) {
    return error instanceof CommanderError
      ? { exitCode: error.exitCode, text }
      : { exitCode: 1, text: messageOf(error) };
  }
}

function withinBounds(notes: HatNotes): HatNotes {
  // The times are left out of the count, so that a task in a full list can still be started and closed.
  const tasks = notes.tasks.map((task) => ({ ...task, status: undefined, started: undefined, closed: undefined }));
  if (JSON.stringify(tasks).length > MAX_LIST_CHARS) {
    throw new UserError(`The tasks hold at most ${MAX_LIST_CHARS} characters. Shorten some with \`task ensure\`.`);
  }
  if (JSON.stringify(notes.memories).length > MAX_LIST_CHARS) {
    throw new UserError(`The memories hold at most ${MAX_LIST_CHARS} characters. Remove some with \`memory delete\`.`);
  }
  return notes;
}
