import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { missingProgram } from '../../../src/checks/output/missing-program.js';
import { workflowStepFor } from '../../../src/checks/toolchains.js';
import { installed, scratchFolder, testIf, writeFiles } from '../../process/launcher-harness.js';

function missingIn(command) {
  const cwd = scratchFolder();
  writeFiles(cwd, {
    'package.json': { scripts: { test: 'absent-tool --all' } },
    Makefile: 'direct:\n\tabsent-tool\nshell:\n\ttrue && absent-tool\nown:\n\t./run.sh\n',
    script: '#!/usr/bin/env absent-tool\n',
  });
  const { stdout, status } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], { cwd, encoding: 'utf8' });
  return missingProgram(stdout, status);
}

test.each(['absent-tool', 'bash -c absent-tool', './script', 'npm test'])('%s names the program', (command) => {
  expect(missingIn(command)).toBe('absent-tool');
});

testIf(installed('make'))('make names a program, and not a file of the project', () => {
  expect(['make direct', 'make shell', 'make own'].map(missingIn)).toEqual(['absent-tool', 'absent-tool', undefined]);
});

test.each(['./run.sh', 'sh run.sh', 'bash run.sh', 'absent-tool; ./run.sh', 'absent-tool; exit 1'])(
  '%s is a failure of the project',
  (command) => {
    expect(missingIn(command)).toBeUndefined();
  },
);

test.each([
  ['/usr/bin/python3: No module named pytest\n', 1, 'pytest'],
  ['/usr/bin/python3: No module named app\n', 1, undefined],
  ["E   ModuleNotFoundError: No module named 'pytest'", 1, undefined],
  ['error: no such command: `nextest`\n\nhelp: view all installed commands', 101, 'cargo-nextest'],
  ["error: 'cargo-clippy' is not installed for the toolchain 'stable'", 1, 'cargo-clippy'],
  ['Error: JAVA_HOME is not defined correctly.\n  We cannot execute', 1, 'java'],
  ['error: Failed to spawn: `pytest`\n  Caused by: No such file or directory', 2, 'pytest'],
  ['sh: 1: vitest: not found\n ELIFECYCLE  Test failed. See above for more details.', 1, 'vitest'],
])('%j with exit code %i gives %s', (output, code, program) => {
  expect(missingProgram(output, code)).toBe(program);
});

test.each([
  ['go', { uses: 'actions/setup-go@v6' }],
  ['cargo-nextest', { run: 'cargo install cargo-nextest' }],
  ['pytest', { run: 'python3 -m pip install pytest' }],
  ['absent-tool', { run: expect.stringContaining('install -y absent-tool') }],
])('the step for %s', (program, step) => {
  expect(parse(workflowStepFor(program))).toMatchObject([step]);
});
