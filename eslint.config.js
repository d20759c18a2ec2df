import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import ts from 'typescript-eslint';

const HOSTS = ['action', 'cli'];
const ADAPTERS = ['agents', 'checks', 'control', 'git', 'github', 'store', 'process'];
const LOOP = ['loop', 'agenda', 'prompts'];
const DECISIONS = [...LOOP, 'report', 'config'];
const BASICS = ['text', 'errors.ts'];

const inSource = (names) => names.map((name) => `./src/${name}`);
const filesIn = (names) => names.map((name) => (name.endsWith('.ts') ? `src/${name}` : `src/${name}/**/*.ts`));
const forbid = (importers, imported, message) => ({ target: inSource(importers), from: inSource(imported), message });

/** The arrows of docs/architecture.md. */
const zones = [
  forbid(BASICS, [...HOSTS, 'wiring', ...ADAPTERS, ...DECISIONS], 'The basics import nothing else of Ralph.'),
  forbid(DECISIONS, [...HOSTS, 'wiring', ...ADAPTERS], 'Decisions reach the world only through ports.'),
  forbid([...LOOP, 'config'], ['report'], 'Reports read the loop, and the loop knows no report.'),
  forbid([...ADAPTERS, 'wiring'], HOSTS, 'Shared code knows no host.'),
  forbid(ADAPTERS, ['wiring'], 'The wiring puts adapters together, and they do not know it.'),
  ...ADAPTERS.map((adapter) => {
    const others = ADAPTERS.filter((other) => other !== adapter && other !== 'process');
    return forbid([adapter], others, 'An adapter may import no adapter but process/.');
  }),
  forbid(['action'], ['cli'], 'The hosts share code through wiring/.'),
  forbid(['cli'], ['action'], 'The hosts share code through wiring/.'),
];

const structure = [
  {
    files: ['src/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-duplicates': ['error', { 'prefer-inline': true }],
      'import-x/order': [
        'error',
        { groups: ['builtin', 'external', 'parent', 'sibling'], alphabetize: { order: 'asc' } },
      ],
      'import-x/no-restricted-paths': ['error', { zones }],
      // All that the bundle holds is listed under `dependencies`.
      'import-x/no-extraneous-dependencies': ['error', { devDependencies: false }],
    },
  },
  {
    files: filesIn([...DECISIONS, ...BASICS]),
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(node:(?!buffer$|crypto$|path$)|@actions/|@octokit/)',
              message: 'Decisions use no files, processes, clock or network.',
            },
          ],
        },
      ],
      'no-restricted-globals': ['error', 'process', 'fetch', 'setTimeout', 'setInterval', 'console'],
      'no-restricted-properties': ['error', { object: 'Date', property: 'now' }],
    },
  },
  {
    files: filesIn(ADAPTERS),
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
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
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
  structure,
);
