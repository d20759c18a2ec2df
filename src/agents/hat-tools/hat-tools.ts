/** Gives one activation of a hat what earlier ones kept, and keeps what it adds however the call ends. */
import { messageOf } from '../../errors.js';
import type { Environment } from '../../process/launcher.js';
import { hatNotesText } from '../../prompts/hat-notes.js';
import { clipTail } from '../../text/shorten.js';
import type { AgentHost } from '../backend.js';
import { openChannel } from './channel.js';
import { placeScratchpad } from './scratchpad.js';
import { runTool } from './tools.js';

const MAX_SCRATCHPAD_CHARS = 100_000;

export interface HatTools {
  env: Environment;
  /** For the end of the prompt. */
  text: string;
  /** Call it once the agent has ended. */
  close(): void;
}

export function openHatTools(host: AgentHost, cwd: string, scratch: string): HatTools {
  const { hatNotes: store, sanitiser, log } = host;
  const path = host.config.hats?.scratchpad;
  const notes = store.read();

  /** Trouble with the scratchpad must not cost a call its result. */
  function orWarn<Result>(action: () => Result): Result | undefined {
    try {
      return action();
    } catch (error) {
      log.warn(`The scratchpad is not kept for this hat: ${messageOf(error)}`);
      return undefined;
    }
  }

  const channel = openChannel(scratch, (args) => runTool(args, store, sanitiser));
  const scratchpad = path === undefined ? undefined : orWarn(() => placeScratchpad(cwd, path, notes.scratchpad));

  function keepScratchpad(): void {
    const written = scratchpad?.read();
    if (written === undefined || written === (notes.scratchpad ?? '')) return;
    const text = sanitiser.redact(written);
    if (text.length > MAX_SCRATCHPAD_CHARS) {
      log.warn(`Only the last ${MAX_SCRATCHPAD_CHARS} characters of the scratchpad are kept.`);
    }
    store.write({ ...store.read(), scratchpad: clipTail(text, MAX_SCRATCHPAD_CHARS) });
  }

  return {
    env: channel.env,
    text: hatNotesText(notes, scratchpad && path),
    close() {
      channel.close();
      orWarn(keepScratchpad);
      orWarn(() => scratchpad?.remove());
    },
  };
}
