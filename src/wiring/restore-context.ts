/** Brings an issue's context back from an artifact, in Ralph's own format or the Docker action's. */
import { restoreArtifact, type RestoreOptions } from '../github/artifacts/restore.js';
import { prefixOf, withPrefix } from '../github/branch-names.js';
import type { IssueSource } from '../github/read/request/source.js';
import { visibleText } from '../github/read/request/visible-text.js';
import { newState, type State } from '../loop/state.js';
import { openArchive } from '../store/archive.js';
import { importDockerActionFolder, isDockerActionFolder } from '../store/docker-action.js';
import { NOTES, PREVIOUS_STATE, STATE, STATE_FOLDER } from '../store/names.js';
import { parseState } from '../store/state-file.js';
import type { FolderStore } from '../store/store.js';

export const changeIdOf = (issue: number) => `issue-${issue}`;

export function blankStateOf(issue: number, branch: string): State {
  return newState({ changeId: changeIdOf(issue), branch, contextFile: `${STATE_FOLDER}/${NOTES}` });
}

interface ContextOptions extends Omit<RestoreOptions<unknown>, 'open'> {
  store: FolderStore;
  source: IssueSource;
  /** The state to go on from, for whatever an imported folder does not say. */
  blank: State;
}

/** Puts the context's files into the store. */
export async function restoreContext(options: ContextOptions): Promise<{ state: State; artifact: number } | undefined> {
  const { store, source, blank } = options;
  const restored = await restoreArtifact({ ...options, open: (zip) => contextIn(zip, options.issue) });
  if (!restored) return undefined;
  const { context: files, id: artifact } = restored;
  store.adopt(files);

  if (!isDockerActionFolder(files)) {
    return { state: await underPresentPrefix(store.load() ?? blank, options), artifact };
  }
  const view = await source.look(blank);
  const { pieces } = await source.requestIn(view, []);
  const { branch, remoteHead } = view.snapshot;
  return {
    state: importDockerActionFolder(files, { ...blank, branch }, { pieces, remoteHead, visible: visibleText }),
    artifact,
  };
}

/**
 * Work that was never pushed goes on under a changed `branch_prefix`. The state is renamed here, since the loop takes
 * a new branch name to mean that the old branch was merged.
 */
export async function underPresentPrefix(
  state: State,
  { source, blank }: Pick<ContextOptions, 'source' | 'blank'>,
): Promise<State> {
  if (prefixOf(state.branch) === prefixOf(blank.branch)) return state;
  const { branch } = (await source.look(state)).snapshot;
  const isRenamed = withPrefix(branch, '') === withPrefix(state.branch, '');
  return isRenamed ? { ...state, branch } : state;
}

function contextIn(zip: Buffer, issue: number): Record<string, Uint8Array> {
  const files = openArchive(zip);
  const text = (name: string) => new TextDecoder().decode(files[name]).trim();
  if (isDockerActionFolder(files)) {
    if (['', String(issue)].includes(text('issue-number.txt'))) return files;
  } else {
    if (!(STATE in files)) throw new Error(`it holds no ${STATE}`);
    const state = parseState(text(STATE)) ?? parseState(text(PREVIOUS_STATE));
    if (!state) throw new Error(`its ${STATE} is damaged`);
    if (state.changeId === changeIdOf(issue) && prefixOf(state.branch, issue) !== undefined) return files;
  }
  throw new Error('it belongs to another issue');
}
