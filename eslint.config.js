import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const HOSTS = ['action', 'cli'];
const DECISIONS = ['loop', 'agenda', 'prompts', 'report', 'config'];
const ADAPTERS = ['agents', 'checks', 'control', 'git', 'github', 'store', 'process'];

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const restrict = (folder, ...patterns) => ({
  files: [`src/${folder}/**/*.ts`],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

/** The arrows of docs/architecture.md. */
const arrows = [
  ...DECISIONS.map((folder) =>
    restrict(folder, folders([...HOSTS, 'wiring', ...ADAPTERS], 'Decisions reach the world only through ports.'), {
      regex: '^(node:(?!crypto$|path$)|@actions/|@octokit/)',
      message: 'Decisions use no files, processes, clock or network.',
    }),
  ),
  ...ADAPTERS.map((folder) => {
    const others = ADAPTERS.filter((other) => other !== folder && other !== 'process');
    return restrict(folder, folders([...HOSTS, 'wiring', ...others], 'An adapter may import no adapter but process/.'));
  }),
  restrict('wiring', folders(HOSTS, 'Shared wiring knows no host.')),
  restrict('action', folders(['cli'], 'The hosts share code through wiring/.')),
  restrict('cli', folders(['action'], 'The hosts share code through wiring/.')),
  {
    files: DECISIONS.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout', 'setInterval', 'console'],
      'no-restricted-properties': ['error', { object: 'Date', property: 'now' }],
    },
  },
  {
    files: ADAPTERS.map((folder) => `src/${folder}/**/*.ts`),
    rules: {
      'no-restricted-properties': ['error', { object: 'process', property: 'env', message: 'Pass it in.' }],
    },
  },
];

export default defineConfig(
  { ignores: ['dist/', '.cache/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
    },
  },
  arrows,
);
