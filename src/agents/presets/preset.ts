import type { Config } from '../../config/config.js';
import type { Environment } from '../../process/launcher.js';
import type { AgentHost, Invocation } from '../backend.js';
import type { CliPackage } from '../programs/program.js';
import type { JsonObject } from '../text/json.js';

/** An agent program that holds its own key and answers in text, as `agent_command` would, but that Ralph sets up. */
export interface Preset extends CliPackage {
  /** Throws a `UserError` that names the fix if a call with this model could not work. */
  accessTo(model: string | undefined, host: AccessHost): ModelAccess;
  commandFor(call: PresetCall, host: AgentHost): Promise<PresetCommand>;
  /** What one line of the program's JSON output says. */
  read(event: JsonObject): Report[];
}

export interface AccessHost {
  config: Config;
  env: AgentHost['env'];
}

export interface ModelAccess {
  /** The setting or variable that holds the key, or that names a server which needs none. */
  from: string;
  /** What the program needs to call the model. Checks do not get the secrets among these. */
  env: Environment;
  reaches: URL[];
}

export interface PresetCall extends Pick<Invocation, 'call' | 'model' | 'scratch' | 'imageFiles'> {
  /** An empty folder for the program's settings and state, so that nothing an earlier call wrote configures this one. */
  home: string;
  mayEdit: boolean;
  /** The repository's instructions as the base has them, or empty. */
  instructions: string;
}

export interface PresetCommand {
  args: string[];
  env: Environment;
  input: string;
}

export interface ModelError {
  message: string;
  /** The HTTP status, where the program gives it. */
  status?: number;
}

export type Report =
  | { kind: 'message'; text: string }
  /** A few more characters of the message since the last tool call. */
  | { kind: 'fragment'; text: string }
  | { kind: 'tool'; name: string; input: JsonObject }
  | { kind: 'used'; tokens: number; costUsd?: number }
  | ({ kind: 'error' } & ModelError);
