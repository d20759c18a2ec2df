export type { AgentHost } from './backend.js';
export { activitiesOf, inspectAgent, kindOf } from './backends.js';
export type { Installation } from './programs/inspect.js';
export { agentsNeeded, createAgent, type PreparedAgent } from './create-agent.js';
export { emit, tools } from './hat-tools/emit.js';
export { claudeModel } from './claude/claude.js';
export { readKnowledge } from './knowledge/knowledge.js';
