import { MIN_SECRET_LENGTH } from '../text/sanitiser.js';
import type { Environment, HostEnvironment } from './launcher.js';
import { looksSecret, secretsInPassed } from './secrets.js';

// RUNNER_TRACKING_ID must stay off this list: the runner finds leftover processes by it.
const WITHHELD = [
  // The action's inputs and saved state, and the runner's own services.
  /^(INPUT|STATE|ACTIONS)_/i,
  // Files through which a step steers the steps after it.
  /^GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$/i,
  // Ways to borrow the user's credentials.
  /^(GIT_CONFIG(_.*)?|GIT_SSH(_COMMAND)?|.*ASKPASS.*|SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO)$/i,
  // Set when Ralph is started from a git hook, and they would point a child's git at the user's checkout.
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE)$/i,
  // Consul steers the run.
  /^CONSUL_/i,
];

/** The job's toolchain environment: everything but credentials and the means to steer the job. */
export function scrubEnvironment(env: HostEnvironment, passed: string[], secrets: string[]): Environment {
  // A very short secret would be found inside PATH by chance.
  const holds = (value: string, secret: string) =>
    secret.length >= MIN_SECRET_LENGTH ? value.includes(secret) : secret !== '' && value === secret;
  const isWithheld = (name: string, value: string) =>
    WITHHELD.some((pattern) => pattern.test(name)) ||
    looksSecret(name, value) ||
    secrets.some((secret) => holds(value, secret));

  return pickVariables(env, (name, value) => passed.includes(name) || !isWithheld(name, value));
}

/** What to mask of each variable that only `pass_env` lets through. */
export function passedSecrets(env: HostEnvironment, passed: string[], secrets: string[]): Map<string, string[]> {
  const givenAnyway = scrubEnvironment(env, [], secrets);
  const names = passed.filter((name) => env[name] && !(name in givenAnyway));
  return new Map(names.map((name) => [name, secretsInPassed(name, env[name] ?? '')]));
}

/** The names that were scrubbed as secrets, and that a project could need. The runner's own are of no use to one. */
export function withheldNames(env: HostEnvironment, scrubbed: Environment): string[] {
  const isRunners = (name: string) => WITHHELD.some((pattern) => pattern.test(name));
  return Object.keys(env)
    .filter((name) => env[name] && !(name in scrubbed) && !isRunners(name))
    .sort();
}

export function pickVariables(env: HostEnvironment, keep: (name: string, value: string) => boolean): Environment {
  const picked: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && keep(name, value)) picked[name] = value;
  }
  return picked;
}

/** The first of these variables that is not empty. A workflow sets one to the empty string when its secret is missing. */
export function firstSet(env: HostEnvironment, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}

export function isSwitchedOn(env: HostEnvironment, name: string): boolean {
  return /^(1|true|yes|on)$/i.test(env[name] ?? '');
}

/** Either spelling of a proxy variable counts, and the lower-case one wins, as with curl. */
export function proxyVariable(env: HostEnvironment, name: 'HTTP_PROXY' | 'HTTPS_PROXY' | 'NO_PROXY'): string {
  return firstSet(env, name.toLowerCase(), name) ?? '';
}
