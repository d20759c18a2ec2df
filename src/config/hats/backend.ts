/** Turns `cli` and a hat's `backend` into what Ralph runs. */
import { UserError } from '../../errors.js';
import type { HatBackend } from './hat.js';
import { agentFor, type BackendSection } from './schema.js';

/** Gives the back end that stands in for one that Ralph lacks, or throws. `problem` names the place and the back end. */
export type OnUnsupported = (problem: string) => HatBackend;

export const SUPPORTED_BACKENDS =
  'claude, codex, gemini, opencode or copilot, or run it as "custom" with its "command" and "args"';

export function readBackend(section: BackendSection, place: string, onUnsupported: OnUnsupported): HatBackend {
  const { command, args, prompt_mode: promptMode, prompt_flag: promptFlag } = section;
  const type = section.type ?? (command ? 'custom' : 'auto');

  if (type === 'custom') {
    if (!command) throw new UserError(`${place}: a custom back end needs a program. Add "command: <program>".`);
    return { agent: 'command', custom: { command, promptMode, promptFlag }, args };
  }
  if (isUnsupported(type)) return onUnsupported(`${place}: the back end "${type}" is not supported`);
  return { agent: agentFor(type), args };
}

export function isUnsupported(type: string | undefined): boolean {
  return type !== undefined && type !== 'auto' && type !== 'custom' && !agentFor(type);
}
