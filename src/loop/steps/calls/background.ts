/** What the request points to, for the worker and the reviewer. It is no part of the request itself. */
import { backgroundText } from '../../../prompts/background.js';
import type { AttachedImage } from '../../ports/agent.js';
import { timeLimit, type Step } from '../step.js';

const DOWNLOADS_MS = 30_000;

interface CallBackground {
  /** Follows the request in a prompt. Empty if the request points to nothing. */
  text: string;
  images: AttachedImage[];
}

export async function backgroundOf(step: Step): Promise<CallBackground> {
  const { state, source, sanitiser, stop } = step;
  const background = await source.background?.(state, timeLimit(DOWNLOADS_MS, step).ms, stop);
  // No call follows a stop, and what the stop cut short was not left out of any.
  if (!background || stop.aborted) return { text: '', images: [] };

  const leftOut = background.leftOut.map((each) => sanitiser.redact(each));
  if (leftOut.join('\n') !== (state.request?.backgroundLeftOut ?? []).join('\n')) {
    step.record({ type: 'background-read', leftOut });
  }
  return { text: backgroundText(background), images: background.images.map(({ image }) => image) };
}
