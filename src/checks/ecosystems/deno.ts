import { fromJsonc, mappingAt, stringsAt, textAt, type Mapping } from '../documents.js';
import type { Folder } from '../project-files.js';
import { commandOf } from '../shell.js';
import { isProject, markerFile, type Ecosystem } from './ecosystem.js';
import { provideFromNpm } from './javascript/provide.js';

const MARKER = /^deno\.jsonc?$/;

export const deno: Ecosystem = {
  marker: MARKER,

  async checks(folder) {
    const file = markerFile(folder, MARKER) ?? '';
    if ('test' in (await tasksIn(folder))) return [{ command: 'deno task test', kind: 'test', file }];
    // Beside a package.json, the file is mostly there for publishing.
    return folder.has('package.json') ? [] : [{ command: 'deno test -A', kind: 'test', file }];
  },

  async scripts([program, subcommand, ...rest], folder) {
    const name = rest.find((word) => !word.startsWith('-'));
    if (program !== 'deno' || subcommand !== 'task' || name === undefined) return [];
    const definition = (await tasksIn(folder))[name];
    const first = stringsAt(definition, 'dependencies').map((other) => commandOf(['deno', 'task', other]));
    const body = [...first, textAt(definition) || textAt(definition, 'command')].join('\n');
    return body ? [{ name, body, folder: folder.path }] : [];
  },

  setup({ folders, checks, mode }) {
    const isUsed =
      folders.some((folder) => isProject(folder, deno) && !folder.has('package.json')) ||
      checks.some(({ command }) => /\bdeno /.test(command));
    return isUsed && mode !== 'none' ? [provideFromNpm({ program: 'deno', packages: ['deno'] }, '')] : [];
  },
};

async function tasksIn(folder: Folder): Promise<Mapping> {
  const file = markerFile(folder, MARKER);
  return file === undefined ? {} : mappingAt(fromJsonc(await folder.read(file)), 'tasks');
}
