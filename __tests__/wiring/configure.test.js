import { expect, test } from '@jest/globals';
import { STARTER_HATS } from '../../src/config/hats/starter.js';
import { configure } from '../../src/wiring/configure.js';

const read = async (path) => (path === 'ralph.yml' ? STARTER_HATS : undefined);
const files = { names: async () => [], read, readExact: read };
const remote = { recentSubjects: async () => [] };

test.each([
  ['at a terminal', true, { host: 'terminal' }, {}],
  ['at a terminal, beside a plan', false, { host: 'terminal' }, { plan: 'todo.org' }],
  ['at a terminal, for an issue', false, { host: 'terminal', isIssue: true }, {}],
  ['on GitHub', false, { host: 'action' }, {}],
  ['on GitHub, when they are asked for', true, { host: 'action' }, { agenda: 'hats' }],
])("%s, that the file's hats are worn is %s", async (_where, worn, place, values) => {
  const config = await configure({ ...place, given: [{ values }], files, remote, prefix: '', log: { warn() {} } });

  expect(config.hats !== undefined).toBe(worn);
});
