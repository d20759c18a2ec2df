/** `ralph.config.toml`, which sits beside an ExecPlan. */
import { parse, TomlError } from 'smol-toml';
import { UserError } from '../../errors.js';
import { assertReadable, lineAt, pasteFix, plainText } from '../../text/plain-text.js';
import { isUnset, shown, type Layer } from '../resolve.js';

export interface RunnerFile {
  layer: Layer;
  /** As written: it may be relative or start with `~`. */
  targetRepoPath?: string;
}

const MAX_CHARACTERS = 100_000;

export function readRunnerFile(saved: string, path: string): RunnerFile {
  assertReadable(saved, path, MAX_CHARACTERS);
  const text = plainText(saved);
  const { model_reasoning_effort: effort, target_repo_path: target } = parseToml(text, path);

  // The parser keeps no positions, so a key's line is looked up by its name.
  const where = (key: string) => {
    const offset = text.search(new RegExp(`^[ \\t]*["']?${key}\\b`, 'm'));
    return `${path}:${lineAt(text, Math.max(offset, 0))}`;
  };

  if (!isUnset(target) && typeof target !== 'string') {
    throw new UserError(`${where('target_repo_path')}: target_repo_path must be a quoted path, got ${shown(target)}`);
  }
  return {
    layer: { values: { reasoning_effort: effort }, where: () => where('model_reasoning_effort') },
    targetRepoPath: typeof target === 'string' && target.trim() ? target.trim() : undefined,
  };
}

function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = error.message.replace(/\n.*/s, '');
    const fix = pasteFix(text) ?? 'Write each line as name = "value".';
    throw new UserError(`${path}:${error.line}: ${problem}. ${fix}`);
  }
}
