/** Finds candidates among the base's latest commits. */
import { basename } from 'node:path';
import { entriesOf } from '../../../git/git.js';
import { changedPaths } from '../../../git/history.js';
import type { Evaluation } from '../evaluation.js';
import { isSourceFile, isTestFile } from '../file-roles.js';
import type { Candidate, Skipped } from '../instance.js';

const ID_DIGITS = 10;

/** Newest first. A merge stands for all that it brought to its first parent. */
export async function* searchHistory(evaluation: Evaluation, last: number): AsyncGenerator<Candidate | Skipped> {
  const { source, project, location } = evaluation;
  const { prefix } = project;
  const name = basename(location.repository.root).replace(/[^\w.-]+/g, '_');
  const flags = ['-z', '--first-parent', `--max-count=${last}`, '--encoding=UTF-8', '--format=%H%n%P%n%ct%n%B'];

  for (const entry of entriesOf(await source.run(['log', ...flags, project.files.commit, '--']))) {
    const [commit = '', parents = '', seconds = '', ...lines] = entry.split('\n');
    const [parent = '', ...merged] = parents.split(' ');
    const message = lines.join('\n').trim();
    const id = `${name}-${commit.slice(0, ID_DIGITS)}`;
    const [title = ''] = message.split('\n');
    const paths = parent ? await changedPaths(source, parent, commit) : [];
    const changesBoth =
      paths.some((path) => isTestFile(path, prefix)) && paths.some((path) => isSourceFile(path, prefix));

    if (!parent) yield { id, title, reason: 'no_parent' };
    else if (!changesBoth) yield { id, title, reason: 'not_source_and_tests' };
    else if (!message) yield { id, title, reason: 'no_message' };
    else {
      const committedAt = Number(seconds) * 1000;
      yield { id, title, parent, change: { kind: 'commit', commit, message, committedAt, isMerge: merged.length > 0 } };
    }
  }
}
