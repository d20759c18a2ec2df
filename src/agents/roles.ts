import type { Config } from '../config/config.js';
import type { AgentName } from '../config/settings.js';
import type { Role } from '../loop/ports/agent.js';

export interface RoleSettings {
  agent: AgentName;
  model: string | undefined;
  maxTurns: number | undefined;
  tools: string[];
}

export function settingsOf(role: Role, config: Config): RoleSettings {
  const gateAgent = config.reviewer_agent ?? config.agent;
  switch (role) {
    case 'worker':
      return {
        agent: config.agent,
        model: config.worker_model,
        maxTurns: config.max_turns_worker,
        tools: config.worker_allowed_tools,
      };
    case 'reviewer':
      return {
        agent: gateAgent,
        model: config.reviewer_model,
        maxTurns: config.max_turns_reviewer,
        tools: config.reviewer_tools,
      };
    case 'security':
      return {
        agent: gateAgent,
        model: config.security_gate_model,
        maxTurns: config.max_turns_security_gate,
        tools: config.security_gate_tools,
      };
  }
}

export const MODEL_SETTINGS: Record<Role, string> = {
  worker: 'worker_model',
  reviewer: 'reviewer_model',
  security: 'security_gate_model',
};
