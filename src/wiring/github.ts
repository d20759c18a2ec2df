/** The adapters through which both hosts read an issue and its artifacts. */
import { ArtifactLibrary } from '../github/artifacts/library.js';
import type { GitHub } from '../github/client.js';
import type { Parent } from '../github/family/parent.js';
import { readCi } from '../github/read/ci.js';
import type { DirectiveSettings, Dispatch } from '../github/read/commands/directives.js';
import { IssueReader } from '../github/read/issue-reader.js';
import type { People } from '../github/read/people.js';
import { IssueSource } from '../github/read/request/source.js';
import type { Notes } from '../loop/ports/store.js';
import type { HostEnvironment } from '../process/launcher.js';
import type { Sanitiser } from '../text/sanitiser.js';
import { ownFile } from './own-files.js';

interface IssueOptions {
  github: GitHub;
  issue: number;
  people: People;
  settings: DirectiveSettings;
  notes: Notes;
  sanitiser: Sanitiser;
  baseBranch: string;
  /** Ralph's own workflow, whose runs do not count as the project's CI. */
  ownWorkflow: string | undefined;
  dispatch: Dispatch | undefined;
  parent?: Parent;
}

/** `Source` lets a host change how the issue is read. */
export function openIssueSource(
  options: IssueOptions,
  Source = IssueSource,
): { reader: IssueReader; source: IssueSource } {
  const { github, sanitiser, ownWorkflow, parent } = options;
  const reader = new IssueReader(github, options.issue);
  const source = new Source({
    reader,
    people: options.people,
    settings: options.settings,
    notes: options.notes,
    sanitiser,
    dispatch: options.dispatch,
    parent,
    readCi(commit) {
      const baseBranch = parent?.membership?.branch ?? options.baseBranch;
      return readCi({ github, baseBranch, ownWorkflow, sanitiser }, commit);
    },
  });
  return { reader, source };
}

/** Starts a thread, which the caller closes. */
export function openArtifactLibrary(env: HostEnvironment): ArtifactLibrary {
  return new ArtifactLibrary(ownFile('artifact.js'), env);
}
