/** A run on a request that is given at the terminal. */
import { join, relative } from 'node:path';
import { UserError } from '../../../errors.js';
import { resolveCommit } from '../../../git/history.js';
import { textOf } from '../../../loop/request.js';
import { newState } from '../../../loop/state.js';
import { itoState } from '../../../store/ito.js';
import { NOTES } from '../../../store/names.js';
import { notesIn } from '../../../store/notes.js';
import { importItoNotes } from '../../runs/ito.js';
import { earlierState, recordedBranch, recordOf } from '../../runs/record.js';
import { commandFor, type RunLocation } from '../../runs/run-location.js';
import type { Terminal } from '../../screen/terminal.js';
import { findRequest, localSource, requestTextOf } from './request.js';
import type { RunSource, RunOptions } from './source.js';

export async function localRunSource(
  location: RunLocation,
  { request, prompt, flags }: RunOptions,
  terminal: Terminal,
): Promise<RunSource> {
  const { name, paths, repository } = location;
  const { log, sanitiser } = terminal;
  const earlier = earlierState(location);
  if (earlier?.request?.pieces.some((each) => each.kind === 'title')) {
    throw new UserError(
      `The run ${name} works on an issue. Go on with \`ralph run --issue ${name.replace('issue-', '')}\`.`,
    );
  }
  const asked = await findRequest(location, { request, prompt }, { flags, log });
  const { ask, project } = asked;
  const text = requestTextOf(asked, textOf(earlier?.request, 'body'));
  const wanted = project.config.branch_prefix + name;
  const branch = (await branchInUse(location, earlier?.branch)) ?? wanted;
  if (branch !== wanted) log.say('ralph', `Staying on ${branch}, which has this run's work`);
  const blank = newState({ changeId: name, branch, contextFile: join(paths.context, NOTES) });

  return {
    project,
    blank,
    source: localSource(asked, notesIn(paths.context), sanitiser),
    title: ask.kind === 'file' ? relative(repository.cwd, ask.file) : text,
    record: { ...asked.lasting, branch, prompt: ask.kind === 'file' ? ask.file : undefined },
    nextStep: ({ run }) =>
      run.outcome?.status === 'SHIPPED'
        ? `To bring the work onto your branch: ${commandFor(location, 'gather')}`
        : `To take the unfinished work: ${commandFor(location, 'gather')}, with --all for commits that fail the checks`,
    resume(store) {
      const own = store.load();
      const imported = own ? undefined : itoState(project.folder, blank);
      if (imported) importItoNotes(location, project.folder);
      if (imported) log.say('ralph', `Imported the history and notes of ${name} from .ito`);
      return Promise.resolve({ state: { ...(own ?? imported ?? blank), branch }, imported: imported !== undefined });
    },
  };
}

/** The branch that the run has worked on, unless it has been deleted since. */
async function branchInUse(location: RunLocation, inState: string | undefined): Promise<string | undefined> {
  const branch = inState ?? recordedBranch(recordOf(location), location.name);
  return branch && (await resolveCommit(location.repository.git, `refs/heads/${branch}`)) ? branch : undefined;
}
