/** What people paste from the docs is valid, and what they click on is there. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from '@jest/globals';
import Ajv from 'ajv';
import GithubSlugger from 'github-slugger';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString } from 'mdast-util-to-string';
import { visit } from 'unist-util-visit';
import { parse, stringify } from 'yaml';
import { resolveSettings } from '../src/config/resolve.js';
import { readSettingsFile } from '../src/config/files/settings-file.js';
import { errorsIn } from './support/workflow-parser.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

const INPUTS = Object.keys(parse(read('action.yml')).inputs);
const fitsSchema = new Ajv({ strict: false }).compile(JSON.parse(read('ralph.schema.json')));
const PAGES = ['README.md', 'CONTRIBUTING.md', 'SECURITY.md']
  .concat(readdirSync(join(ROOT, 'docs'), { recursive: true }).map((path) => `docs/${path}`))
  .filter((path) => path.endsWith('.md'));
const TREES = new Map(PAGES.map((page) => [page, fromMarkdown(read(page))]));

function nodesIn(page, type) {
  const nodes = [];
  visit(TREES.get(page), type, (node) => void nodes.push(node));
  return nodes;
}

/** A block is a whole workflow, a part of a job, a list of steps, or else a `ralph.yml`. */
async function mistakesIn(text) {
  const value = parse(text) ?? {};
  if (value.jobs) return mistakesInWorkflow(value);
  const job = Array.isArray(value) ? { steps: value } : value;
  if (job.steps) return mistakesInWorkflow({ on: 'issues', jobs: { ralph: { 'runs-on': 'ubuntu-latest', ...job } } });
  return mistakesInSettings(text);
}

async function mistakesInWorkflow(workflow) {
  const steps = Object.values(workflow.jobs).flatMap((job) => job.steps);
  const inputs = steps.filter(({ uses }) => uses?.startsWith('OWNER/ralph@')).map((step) => step.with);
  return [
    ...(await errorsIn(stringify(workflow))),
    ...inputs.flatMap(Object.keys).flatMap((name) => (INPUTS.includes(name) ? [] : `${name} is no input`)),
    ...inputs.flatMap((values) => complaintsOf(() => void resolveSettings({ values }))),
  ];
}

function mistakesInSettings(text) {
  return complaintsOf(() => {
    const file = readSettingsFile(text, 'ralph.yml');
    resolveSettings(...file.layers);
    file.hats();
    return fitsSchema(parse(text)) ? file.warnings : fitsSchema.errors.map(({ message }) => message);
  });
}

function complaintsOf(action) {
  try {
    return action() ?? [];
  } catch (error) {
    return [error.message];
  }
}

function isBroken(page, address) {
  if (/^https?:/.test(address)) return false;
  const [file, anchor] = address.split('#');
  const target = file ? posix.join(posix.dirname(page), file) : page;
  if (!existsSync(join(ROOT, target))) return true;
  if (!anchor) return false;
  const slugger = new GithubSlugger();
  return !nodesIn(target, 'heading').some((heading) => slugger.slug(toString(heading)) === anchor);
}

describe('a YAML block', () => {
  const blocks = PAGES.flatMap((page) =>
    nodesIn(page, 'code')
      .filter(({ lang }) => /^ya?ml$/.test(lang))
      .map(({ value, position }) => [`${page}:${position.start.line}`, value]),
  );

  test.each(blocks)('is valid at %s', async (_, text) => expect(await mistakesIn(text)).toEqual([]));

  test.each([
    ['a key that a step lacks', '- uses: OWNER/ralph@v1\n  with: {}\n  environment: {}'],
    ['an input that Ralph lacks', '- uses: OWNER/ralph@v1\n  with: { sand_box: none }'],
    ['a wrong input', 'steps:\n  - uses: OWNER/ralph@v1\n    with: { sandbox: docker }'],
    ['a wrong setting', 'max_iterations: many'],
    ['a setting that Ralph ignores', 'colour: red'],
    ['two hats with one trigger', 'hats: { writer: { triggers: [go] }, critic: { triggers: [go] } }'],
  ])('would be refused for %s', async (_, text) => expect(await mistakesIn(text)).not.toEqual([]));
});

describe('a link', () => {
  test.each(PAGES)('in %s leads to a file and a heading that exist', (page) => {
    const pictures = nodesIn(page, 'html').flatMap(({ value }) => /src="(.*?)"/.exec(value)?.[1] ?? []);
    const addresses = [...nodesIn(page, ['link', 'image']).map(({ url }) => url), ...pictures];
    expect(addresses.filter((address) => isBroken(page, address))).toEqual([]);
  });

  test.each(['docs/nowhere.md', 'docs/recipes.md#nowhere'])('to %s would be refused', (address) => {
    expect(isBroken('README.md', address)).toBe(true);
  });

  test('from the README leads to every page', () => {
    const linked = nodesIn('README.md', 'link').map(({ url }) => url.split('#')[0]);
    expect(PAGES.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([]);
  });
});
