/** Which tools a call of Claude has, and which of them it may use without asking. */
import type { z } from 'zod';
import { deniesWebTools } from '../../config/config.js';
import { READING_TOOLS, WEB_TOOLS, WORKING_TOOLS } from '../../config/settings.js';
import { ROLES } from '../../loop/roles/index.js';
import type { AgentHost, Invocation } from '../backend.js';
import type { System } from './events.js';

/** A tool may be named with a pattern, as in `Bash(git log *)`. */
const bareName = (tool: string) => tool.replace(/\(.*/s, '');
const isMcp = (tool: string) => tool.startsWith('mcp__');
const mcpName = (server: string) => `mcp__${server.replace(/[^\w-]/g, '_')}`;

/** A skill can approve further tools for itself, so it is offered unasked only to a worker that can run anything. */
export function mayUseSkills({ call, tools }: Invocation): boolean {
  return tools.map(bareName).includes('Skill') || (ROLES[call.role].mayEdit && tools.includes('Bash'));
}

/** The default list is not the user's choice, so no warning is given about a tool in it. */
export function isDefaultToolList(tools: string[]): boolean {
  return tools.join() === WORKING_TOOLS.join();
}

function toolsGiven({ tools }: Invocation, { config }: AgentHost): string[] {
  return tools.filter((tool) => !(deniesWebTools(config) && WEB_TOOLS.includes(bareName(tool))));
}

/** `--tools` says which tools exist, by bare name. `--allowedTools` approves them, and understands patterns. */
export function toolArgs(invocation: Invocation, host: AgentHost, hasSkills: boolean, servers: string[]): string[] {
  const { call } = invocation;
  const given = toolsGiven(invocation, host);
  // A list that names some of a server's tools approves only those.
  const wholeServers = servers.map(mcpName).filter((name) => !given.some((tool) => tool.startsWith(`${name}__`)));
  const skill = hasSkills && !given.map(bareName).includes('Skill') ? ['Skill'] : [];
  const tools = [...given, ...skill, ...wholeServers];

  const builtIn = new Set(tools.filter((tool) => !isMcp(tool)).map(bareName));
  // Left unapproved, a gate's reading tools reach only the checkout and the checks' logs.
  const approved = ROLES[call.role].mayEdit ? tools : tools.filter((tool) => !READING_TOOLS.includes(tool));
  const turnedOff = [...(call.hat?.disallowedTools ?? []), ...(deniesWebTools(host.config) ? WEB_TOOLS : [])];
  const list = (option: string, values: string[]) => (values.length > 0 ? [option, ...values] : []);
  return [
    ...['--tools', [...builtIn].join(',')],
    ...list('--allowedTools', approved),
    ...list('--disallowedTools', turnedOff),
    ...list('--add-dir', [host.tree.root, host.launcher.sharedDir]),
  ];
}

/** Warnings about what the user asked for, and Claude says at its start that it does not have. */
export function missingTools(invocation: Invocation, host: AgentHost, started: z.infer<typeof System>): string[] {
  const { call, tools } = invocation;
  const has = (name: string) =>
    started.tools.some((tool) => tool === name || tool.startsWith(`${name.replace(/__\*$/, '')}__`));
  const chosen = isDefaultToolList(tools) ? [] : toolsGiven(invocation, host).map(bareName);
  // Claude has renamed Task to Agent, and takes both.
  const missing = chosen.filter((name) => !has(name === 'Agent' ? 'Task' : name) && !has(name));

  const setting = ROLES[call.role].settings.tools;
  const fix = (name: string) =>
    isMcp(name)
      ? 'Only the worker gets MCP tools, from a server in mcp_config.'
      : 'Check its name, and permissions.deny.';
  const failedServers = started.mcp_servers.filter(({ status }) => status !== 'connected' && status !== 'pending');
  return [
    ...missing
      .filter((name) => !call.hat?.disallowedTools.includes(name))
      .map((name) => `${setting} names ${name}, which Claude does not have here. ${fix(name)}`),
    ...failedServers.map(({ name, status }) => `The MCP server ${name} in mcp_config did not start (${status}).`),
  ];
}
