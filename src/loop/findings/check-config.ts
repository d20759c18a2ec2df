/** Recognises a change to what decides how the checks run. */
import { posix } from 'node:path';
import { z } from 'zod';
import type { ChangedFile } from '../ports/diff.js';
import { anywhere } from './globs.js';

export const isCheckConfig = anywhere([
  '{jest,vitest,vite,playwright,cypress,ava,karma,eslint,prettier}.{config,conf,setup,workspace}.*',
  '.{eslintrc,eslintignore,prettierrc,prettierignore,mocharc,nycrc,c8rc,golangci,rubocop}*',
  '{tsconfig*.json,biome.json*,deno.json*,.npmrc}',
  '{conftest.py,noxfile.py,pytest.ini,tox.ini,mypy.ini,setup.cfg,pyproject.toml,ruff.toml,.ruff.toml,.flake8,.coveragerc}',
  '{Makefile,makefile,GNUmakefile,justfile,Justfile,Taskfile.yml,Rakefile,.rspec,pom.xml,build.gradle*,phpunit.xml*}',
  '{clippy.toml,.cargo/config*,.config/nextest.toml}',
  '{.github/workflows,.github/actions,.circleci,.ci}/**',
  '{.gitlab-ci.yml,.pre-commit-config.yaml,ralph.yml,ralph.yaml,.gitattributes}',
]);

export const CHECK_KEYS = [
  'scripts',
  'jest',
  'mocha',
  'ava',
  'c8',
  'nyc',
  'tap',
  'eslintConfig',
  'prettier',
  'workspaces',
];

export const isPackageManifest = (path: string) => posix.basename(path) === 'package.json';

export function steersChecks({ path, versions }: ChangedFile): boolean {
  if (!isPackageManifest(path)) return isCheckConfig(path);
  const [before, after] = versions ? [checkSettingsIn(versions.before), checkSettingsIn(versions.after)] : [];
  return before === undefined || before !== after;
}

/** Undefined if the manifest cannot be read. */
function checkSettingsIn(manifest: string): string | undefined {
  try {
    const fields = z.record(z.string(), z.unknown()).parse(JSON.parse(manifest.trim() || '{}'));
    return JSON.stringify(CHECK_KEYS.map((key) => fields[key]));
  } catch {
    return undefined;
  }
}
