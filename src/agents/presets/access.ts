/** Finds out whether a preset can reach its models, before anything is installed or paid for. */
import type { Config } from '../../config/config.js';
import { messageOf, UserError } from '../../errors.js';
import { ROLES, settingsOf } from '../../loop/roles/index.js';
import { firstSet } from '../../process/environment.js';
import { inspectProgram, type InspectionHost, type Installation } from '../programs/inspect.js';
import type { AccessHost, ModelAccess, Preset } from './preset.js';

export function accessFor(preset: Preset, model: string | undefined, host: AccessHost): ModelAccess {
  const access = preset.accessTo(model, host);
  const { config, env } = host;
  const ralphsToken = config.host === 'action' ? config.github_token : firstSet(env, 'GH_TOKEN', 'GITHUB_TOKEN');
  const [holder] = Object.entries(access.env).find(([, value]) => value === ralphsToken?.trim()) ?? [];
  if (!holder) return access;
  throw new UserError(
    `${holder} holds Ralph's own GitHub token, which no agent may have. Give ${preset.name} a key of its own.`,
  );
}

/** Tries every model that the settings give this agent, and names the keys that they use. */
export function checkAccess(preset: Preset, host: AccessHost): string[] {
  const sources = modelsOf(preset.name, host.config).map((model) => accessFor(preset, model, host).from);
  return [...new Set(sources)];
}

function modelsOf(agent: string, config: Config): (string | undefined)[] {
  const judges = (['reviewer', 'security'] as const).filter((role) => ROLES[role].isEnabled(config));
  const roles = ['worker' as const, ...judges].map((role) => settingsOf(role, config));
  const models = roles.filter((role) => role.agent === agent).map((role) => role.model);
  if (config.agent === agent) return config.escalation_model ? [...models, config.escalation_model] : models;

  // A hat that runs on another agent than the worker's is given no model.
  const isUsedByHat = config.hats?.hats.some((hat) => hat.backend?.agent === agent);
  return isUsedByHat ? [...models, undefined] : models;
}

export function inspectPreset(preset: Preset, host: InspectionHost): Promise<Installation> {
  return inspectProgram(preset, host, () => {
    try {
      return { kind: 'key', from: checkAccess(preset, host).join(' and ') };
    } catch (error) {
      return { kind: 'none', problem: messageOf(error) };
    }
  });
}

export function missingKey(agent: string, variables: string, { config }: AccessHost): UserError {
  const place = config.host === 'action' ? "in the step's env, from a repository secret" : 'in the environment';
  return new UserError(`The ${agent} agent has no key. Set ${variables} ${place}.`);
}
