/** Turns what an agent's program said into a failure that names the fix. */
import type { AgentCall, AgentFailure } from '../loop/ports/agent.js';
import { ROLES } from '../loop/roles/index.js';
import { couldNotStart, fatal, transient } from './backend.js';
import type { CliPackage } from './programs/program.js';

/** Why a model call failed, as far as that decides what to do about it. */
export type Problem =
  | 'bad-key'
  | 'forbidden'
  | 'no-credit'
  | 'spending-cap'
  | 'unknown-model'
  | 'too-long'
  /** The model will not do the work. */
  | 'declined'
  | 'bad-request'
  | 'outage';

/** What differs between programs in the advice. */
export interface Adviser {
  name: string;
  /** The cause and the fix, if the credential is refused. */
  ifKeyRefused: string;
  /** What to call the address of the model's API. */
  endpoint: string;
}

/** Providers report a spending limit with status 400, 403 or 429, so only its words tell it from other failures. */
export const SPENDING_CAP =
  /specified (workspace )?API usage limits|spend(ing)?[ _](limit|cap)|hard[ _]limit|budget has been exceeded/i;

export const keyRefused = (from: string) => `The key in ${from} was refused. Replace it with a valid key.`;

export function explain(problem: Problem, said: string, adviser: Adviser, call: AgentCall): AgentFailure {
  const { name, endpoint } = adviser;
  const saying = (...advice: string[]) => fatal(`${advice.join(' ')} ${name} said: ${said}`);
  const modelSetting = call.model ? 'escalation_model' : ROLES[call.role].settings.model;
  switch (problem) {
    case 'bad-key':
      return saying(adviser.ifKeyRefused);
    case 'forbidden':
      return saying(
        "The model's API denied access (403), which a new key seldom mends.",
        `Check that this account may use the model, that the API serves this machine's region, and that no gateway or proxy blocks ${endpoint}.`,
      );
    case 'spending-cap':
      return saying(
        "The model's account has reached the spending limit that is set for it.",
        "Raise the limit in the provider's console, or wait until it resets. max_cost_usd is not the cause.",
      );
    case 'declined':
      return saying(
        "The model declined the work under its provider's usage policy.",
        `Reword the request, or set ${modelSetting} to another model.`,
      );
    case 'no-credit':
      return saying("The model's account has no credit left.", 'Add credit or raise its spending limit.');
    case 'unknown-model':
      return saying('The model was not found.', `Set ${modelSetting} to a model that this account can use.`);
    case 'too-long':
      return saying('The prompt is too long for the model.', 'Shorten the request or choose a larger model.');
    case 'bad-request':
      return saying("The model's API refused the request.", `Check the model settings and ${endpoint}.`);
    case 'outage':
      return transient(`${name} got no answer from the model: ${said}`);
  }
}

const BAD_ARGUMENT =
  /^(error: )?(unknown (option|argument|flag)|unexpected argument|invalid value)|^error: (option |--)/im;

/** For a program that ended with nothing but its standard error to go by. `fixes` are for what only it says there. */
export function explainCrash(
  code: number,
  stderr: string,
  { name, npm }: CliPackage,
  fixes: [RegExp, string][],
): AgentFailure {
  const said = stderr.trim();
  const cause = `${name} exited with code ${code} and no result${said ? `: ${said}` : '.'}`;
  if (couldNotStart(code)) return fatal(`${cause}\nCheck that it runs on this machine, or in container_image.`);
  if (BAD_ARGUMENT.test(said)) {
    return fatal(`${cause}\nCheck the back end's arguments in ralph.yml, or use the tested version, ${npm.version}.`);
  }
  const [, fix] = fixes.find(([words]) => words.test(said)) ?? [];
  return fix ? fatal(`${cause}\n${fix}`) : transient(cause);
}
