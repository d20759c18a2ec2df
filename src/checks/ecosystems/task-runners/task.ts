import { fromYaml, listAt, mappingAt, textAt, type Mapping } from '../../documents.js';
import type { Folder } from '../../project-files.js';
import { commandOf } from '../../shell.js';
import { markerFile, TEST_TARGETS, type Ecosystem } from '../ecosystem.js';

const MARKER = /^[Tt]askfile(\.dist)?\.ya?ml$/;

export const task: Ecosystem = {
  marker: MARKER,
  isTaskRunner: true,

  async checks(folder) {
    const tasks = await tasksIn(folder);
    const name = TEST_TARGETS.find((candidate) => candidate in tasks);
    const file = markerFile(folder, MARKER) ?? '';
    return name === undefined ? [] : [{ command: `task ${name}`, kind: 'test', file }];
  },

  async scripts([program, ...rest], folder) {
    if (program !== 'task') return [];
    const tasks = Object.entries(await tasksIn(folder)).filter(([name]) => rest.includes(name));
    return tasks.map(([name, definition]) => ({ name, body: bodyOf(definition), folder: folder.path }));
  },

  toolchain: () => ({ program: 'task' }),
};

async function tasksIn(folder: Folder): Promise<Mapping> {
  const file = markerFile(folder, MARKER);
  return file === undefined ? {} : mappingAt(fromYaml(await folder.read(file)), 'tasks');
}

/** A task is a command, a list of them, or a mapping with `deps` and `cmds` or `cmd`. */
function bodyOf(definition: unknown): string {
  const run = (name: string) => (name ? commandOf(['task', name]) : '');
  const first = listAt(definition, 'deps').map((item) => run(textAt(item) || textAt(item, 'task')));
  const commands = [...listAt(definition), ...listAt(definition, 'cmds')];
  const lines = commands.map((item) => textAt(item) || textAt(item, 'cmd') || run(textAt(item, 'task')));
  return [...first, ...lines].join('\n').replace(/\{\{.*?\}\}/g, '$$UNKNOWN');
}
