/** Writes the attempts' last changes in the form that SWE-bench's harness grades. */
import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf, UserError } from '../../../errors.js';
import { isFolder } from '../../../process/paths.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { resolved } from '../../runs/worktree-location.js';
import type { Entry } from '../instance.js';

/** Call it before any money is spent. */
export function assertCanWritePredictions(file: string, instancesFile: string | undefined): void {
  const refusal = (why: string) => new UserError(`--predictions names ${file}, ${why}. Choose another file.`);
  if (isFolder(file)) throw refusal('which is a folder');
  if (resolved(resolve(file)) === instancesFile) throw refusal('which holds the instances');
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw refusal(`which cannot be written (${messageOf(error)})`);
  }
}

export function writePredictions(file: string, entries: Entry[], model: string, sanitiser: Sanitiser): void {
  const lines = entries.flatMap(({ instance, result }) => {
    if (!result || !('attempt' in result)) return [];
    // Masking what only looks like a token would leave a patch that does not apply.
    const patch = sanitiser.redactKnown(result.attempt.patch);
    return `${JSON.stringify({ instance_id: instance.id, model_name_or_path: model, model_patch: patch })}\n`;
  });
  writeFileSync(file, lines.join(''));
}
