import type { Folder } from '../../project-files.js';
import { markerFile, TEST_TARGETS, type Ecosystem } from '../ecosystem.js';

const MARKER = /^\.?justfile$/i;
const RECIPE = /^@?([\w-]+)[^:\n]*:(?!=)(.*)((?:\n(?:[ \t].*|$))*)/gm;

export const just: Ecosystem = {
  marker: MARKER,
  isTaskRunner: true,

  async checks(folder) {
    const recipes = await recipesIn(folder);
    const name = TEST_TARGETS.find((candidate) => recipes.has(candidate));
    const file = markerFile(folder, MARKER) ?? '';
    return name === undefined ? [] : [{ command: `just ${name}`, kind: 'test', file }];
  },

  async scripts([program, ...rest], folder) {
    if (program !== 'just') return [];
    const recipes = [...(await recipesIn(folder))].filter(([name]) => rest.includes(name));
    return recipes.map(([name, body]) => ({ name, body, folder: folder.path }));
  },

  toolchain: () => ({ program: 'just' }),
};

/** Each recipe as a shell script that starts with the recipes that it depends on. */
async function recipesIn(folder: Folder): Promise<Map<string, string>> {
  const file = markerFile(folder, MARKER);
  const text = file === undefined ? '' : (await folder.read(file)).replaceAll('\r', '');
  return new Map(
    [...text.matchAll(RECIPE)].map(([, name = '', needs = '', body = '']) => {
      const first = (needs.replace(/#.*/, '').match(/[\w-]+/g) ?? []).map((recipe) => `just ${recipe}`);
      return [name, first.join('\n') + body.replace(/^[ \t]+[@-]*/gm, '').replace(/\{\{.*?\}\}/g, '$$UNKNOWN')];
    }),
  );
}
