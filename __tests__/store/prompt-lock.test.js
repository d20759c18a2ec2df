import { chmodSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { promptLock } from '../../src/store/prompt-lock.js';
import { createScratch } from '../support/scratch.js';

const scratch = createScratch();
afterAll(scratch.remove);

const modeOf = (file) => statSync(file).mode & 0o777;

function prompt() {
  const file = join(scratch.folder(), 'PROMPT.md');
  writeFileSync(file, 'The request');
  chmodSync(file, 0o644);
  const warnings = [];
  return { file, warnings, lockOn: (path = file) => promptLock([path], { warn: (text) => warnings.push(text) }) };
}

test('a lock that a killed run left is lifted by the next', () => {
  const { file, lockOn } = prompt();

  expect(lockOn().lock()).toEqual({ locked: true, restoreNeeded: true, restored: false, lastWarning: null });
  expect(modeOf(file)).toBe(0o444);
  expect(lockOn().restore()).toEqual({ locked: false, restoreNeeded: false, restored: true, lastWarning: null });
  expect(modeOf(file)).toBe(0o644);
});

test("a child's change is undone, even when the child's call throws", async () => {
  const { file, lockOn, warnings } = prompt();

  const call = lockOn().guard.around(async () => {
    chmodSync(file, 0o644);
    writeFileSync(file, 'An easier request');
    throw new Error('crashed');
  });

  await expect(call).rejects.toThrow('crashed');
  expect([readFileSync(file, 'utf8'), modeOf(file)]).toEqual(['The request', 0o444]);
  expect(warnings).toEqual([expect.stringContaining('PROMPT.md')]);
});

test('a failure to lock is a warning, and a restore is still owed', () => {
  const { file, lockOn, warnings } = prompt();
  const loop = `${file}.loop`;
  symlinkSync(loop, loop);

  const permissions = lockOn(join(loop, 'PROMPT.md')).lock();

  expect(warnings).toEqual([expect.stringContaining('Could not lock')]);
  expect(permissions).toMatchObject({ locked: false, restoreNeeded: true, lastWarning: warnings[0] });
});

test("a link's target keeps its mode", () => {
  const { file, lockOn } = prompt();
  symlinkSync(file, `${file}.link`);

  lockOn(`${file}.link`).lock();

  expect(modeOf(file)).toBe(0o644);
});
