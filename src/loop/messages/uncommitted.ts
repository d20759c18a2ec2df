/** The worker's files that no commit holds, and why. */
import { listed } from '../../text/figures.js';
import { code } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';
import type { State, Uncommitted } from '../state.js';

const CAUSES: Record<Uncommitted['cause'], string> = {
  refused: 'GitHub refused the push',
  ignored: '.gitignore or another ignore rule matches them',
  repository: 'a folder with its own .git is another repository',
  dependency: 'Ralph commits no new dependency folder',
  foreign: 'setup or an earlier step made them',
  unreadable: 'Ralph may not read them',
  invalid: 'git does not allow such names',
  encrypted: 'git-crypt would no longer encrypt them',
  'no-room': 'the disk has no room to commit them',
};
const MAX_LISTED = 20;

function byCause(files: Uncommitted[], quote: (path: string) => string): { cause: string; paths: string }[] {
  return Object.entries(CAUSES).flatMap(([name, cause]) => {
    const paths = files.filter((file) => file.cause === name).map(({ path }) => quote(clip(path, 300)));
    return paths.length > 0 ? { cause, paths: listed(paths, MAX_LISTED) } : [];
  });
}

/** In plain text, for agents and the log. */
export function uncommittedNotices(files: Uncommitted[] = []): string[] {
  return byCause(files, (path) => path).map(({ cause, paths }) => `Not committed, since ${cause}: ${paths}`);
}

/** In Markdown, for the pull request and the summary. */
export function uncommittedRemarks({ withheld, uncommitted = [] }: State): string[] {
  return [
    ...withheld.map(({ path }) => `Not in this pull request: ${code(path)}`),
    ...byCause(uncommitted, code).map(({ cause, paths }) => `**Not committed**, since ${cause}: ${paths}`),
  ];
}
