import type { Config } from '../../config/config.js';
import type { AgentName } from '../../config/settings.js';
import { answerer } from './answerer.js';
import type { Judge, Role } from './names.js';
import { planner } from './planner.js';
import { reviewer } from './reviewer.js';
import type { JudgeDefinition, RoleDefinition } from './role.js';
import { security } from './security.js';
import { worker } from './worker.js';

export const ROLES: { [Name in Role]: Name extends Judge ? JudgeDefinition : RoleDefinition } = {
  worker,
  reviewer,
  security,
  answerer,
  planner,
};

interface RoleSettings {
  agent: AgentName;
  model: string | undefined;
  maxTurns: number | undefined;
  tools: string[];
}

export function settingsOf(role: Role, config: Config): RoleSettings {
  const { mayEdit, settings } = ROLES[role];
  return {
    agent: mayEdit ? config.agent : (config.reviewer_agent ?? config.agent),
    model: config[settings.model],
    maxTurns: config[settings.maxTurns],
    tools: config[settings.tools],
  };
}
