/** The instructions that tell a person how to continue, worded for each host. */
import type { Config } from '../../config/config.js';
import { messageOf } from '../../errors.js';
import { Halt } from '../halt.js';
import type { Outcome } from '../state.js';

const WORDS = {
  action: {
    again: 'run Ralph again (remove and re-add the label, or dispatch)',
    say: 'edit or comment on the labelled issue',
    raise: 'dispatch the workflow',
  },
  terminal: {
    again: 'run the same command again',
    say: 'change the request or use `ralph context add`',
    raise: 'run again',
  },
};

export const howToResume = (config: Config) => WORDS[config.host].again;
export const howToSayMore = (config: Config) => WORDS[config.host].say;
export const howToRaiseLimit = (config: Config) => WORDS[config.host].raise;

export function awaitingAnswer(question: string, config: Config): Outcome {
  return { status: 'BLOCKED', message: `${question}\n\nTo answer, ${howToSayMore(config)}.` };
}

export function stopped(reason: unknown, config: Config): Outcome {
  if (reason instanceof Halt) return reason.outcome;
  return { status: 'STOPPED', message: `${messageOf(reason)} To go on, ${howToResume(config)}.` };
}
