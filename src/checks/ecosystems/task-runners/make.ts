import type { Folder } from '../../project-files.js';
import { commandOf } from '../../shell.js';
import { requiredTest, TEST_TARGETS, type Ecosystem } from '../ecosystem.js';

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const RULE = /^(\w[^:=#\n]*):(?!:?=):?([^;#\n]*)(?:;(.*)|#.*)?((?:\n(?:\t.*|#.*|(?:if|else|endif).*|$))*)/gm;
const VARIABLE = /^(\w+)\s*[:?]?=[ \t]*(.*)$/gm;

export const make: Ecosystem = {
  marker: /^(GNUm|m|M)akefile$/,
  isTaskRunner: true,

  async checks(folder) {
    const targets = (await rulesIn(folder)).flatMap((rule) => rule.targets);
    const target = TEST_TARGETS.find((candidate) => targets.includes(candidate));
    return target === undefined ? [] : [requiredTest(`make ${target}`, fileIn(folder) ?? '')];
  },

  async scripts([program, ...rest], folder) {
    if (program !== 'make') return [];
    const rules = await rulesIn(folder);
    const named = rest.filter((word) => !/^-|=|^\d+$/.test(word));
    return (named.length > 0 ? named : (rules[0]?.targets.slice(0, 1) ?? [])).flatMap((name) => {
      const bodies = rules.filter(({ targets }) => targets.includes(name)).map(({ body }) => body);
      return bodies.length > 0 ? [{ name, body: bodies.join('\n'), folder: folder.path }] : [];
    });
  },
};

function fileIn(folder: Folder): string | undefined {
  return MAKEFILES.find((name) => folder.has(name));
}

/** Each rule as a shell script: its prerequisites, then its recipe with the plain variables filled in. */
async function rulesIn(folder: Folder): Promise<{ targets: string[]; body: string }[]> {
  const file = fileIn(folder);
  const text = file === undefined ? '' : (await folder.read(file)).replaceAll('\r', '').replaceAll('\\\n', ' ');
  const variables = new Map([
    ['MAKE', 'make'],
    ...[...text.matchAll(VARIABLE)].map(([, name = '', value = '']) => [name, value] as const),
  ]);
  const filled = (part: string) =>
    part.replace(/\$[({](\w+)[)}]/g, (_, name: string) => variables.get(name) ?? `$${name}`);

  return [...text.matchAll(RULE)].map(([, targets = '', needs = '', inline = '', recipe = '']) => {
    const first = (filled(needs).match(/[^\s|]+/g) ?? []).map((target) => commandOf(['make', target]));
    const lines = filled(`${inline}${recipe}`)
      .split('\n')
      .map((line) => `(${line.replace(/^[\s@+-]+/, '')}\n)`);
    return { targets: targets.split(/\s+/), body: [...first, ...lines].join('\n') };
  });
}
