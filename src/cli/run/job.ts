/** What differs between a run on a local request and one on an issue. */
import { join, relative } from 'node:path';
import type { Layer } from '../../config/resolve.js';
import { UserError } from '../../config/user-error.js';
import type { Ledger } from '../../loop/ledger.js';
import type { RequestSource } from '../../loop/ports/source.js';
import { textOf } from '../../loop/request.js';
import { newState, type State } from '../../loop/state.js';
import { importIto } from '../../store/ito.js';
import { NOTES } from '../../store/names.js';
import { notesIn } from '../../store/notes.js';
import type { FolderStore } from '../../store/store.js';
import type { Project } from '../project.js';
import { earlierState, type RunRecord } from '../record.js';
import { commandFor, type Site } from '../site.js';
import type { Terminal } from '../terminal.js';
import { findRequest, localSource, requestTextOf } from './request.js';

export interface RunOptions {
  request: string | undefined;
  flags: Layer;
  dryRun: boolean;
}

export interface Resumption {
  state: State;
  /** The state came from elsewhere, and knows nothing of the worktree. */
  imported: boolean;
  ledger?: Ledger;
}

/** Opening one writes none of the run's files, so a dry run can. */
export interface Job {
  project: Project;
  /** The state of a run that has none yet. */
  blank: State;
  source: RequestSource;
  /** Where the request comes from, in words. */
  title: string;
  lasting: RunRecord;
  /** The state to go on from. */
  resume(store: FolderStore, hasWorktree: boolean): Promise<Resumption>;
  /** What the user can do with the commits. */
  nextStep(state: State): string;
}

export async function localJob(site: Site, { request, flags }: RunOptions, terminal: Terminal): Promise<Job> {
  const { name, paths, repository } = site;
  const { log, sanitiser } = terminal;
  const earlier = earlierState(site);
  if (earlier?.request?.pieces.some((each) => each.kind === 'title')) {
    throw new UserError(
      `The run ${name} works on an issue. Go on with \`ralph run --issue ${name.replace('issue-', '')}\`.`,
    );
  }
  const asked = await findRequest(site, request, { flags, log });
  const { ask, project } = asked;
  const text = requestTextOf(asked, textOf(earlier?.request, 'body'));
  const blank = newState({ changeId: name, branch: `ralph/${name}`, contextFile: join(paths.context, NOTES) });

  return {
    project,
    blank,
    source: localSource(asked, notesIn(paths.context), sanitiser),
    title: ask.kind === 'file' ? relative(repository.cwd, ask.file) : text,
    lasting: { ...asked.lasting, prompt: ask.kind === 'file' ? ask.file : undefined },
    nextStep: ({ run }) =>
      run.outcome?.status === 'SHIPPED'
        ? `To bring the work onto your branch: ${commandFor(site, 'gather')}`
        : `To take the unfinished work: ${commandFor(site, 'gather')}, with --all for commits that fail the checks`,
    resume(store) {
      const own = store.load();
      const imported = own ? undefined : importIto(project.folder, blank, store.notes);
      if (imported) log.say('ralph', `Imported the history and notes of ${name} from .ito`);
      return Promise.resolve({ state: own ?? imported ?? blank, imported: imported !== undefined });
    },
  };
}
