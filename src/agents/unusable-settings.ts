import type { Config } from '../config/config.js';
import { WEB_TOOLS } from '../config/settings.js';
import { isDefaultToolList } from './claude/tools.js';

/** Warnings about what the user asked for the worker, and that it will not get whatever its program offers. */
export function unusableSettings({ agent, mcp_config, allowed_hosts, worker_allowed_tools: tools }: Config): string[] {
  const chosen = isDefaultToolList(tools) ? [] : tools;
  const web = chosen.filter((tool) => allowed_hosts && WEB_TOOLS.some((name) => tool.startsWith(name)));
  const takesServers = agent === 'claude' || agent === 'codex';
  return [
    agent !== 'claude' &&
      chosen.length > 0 &&
      `worker_allowed_tools applies to Claude alone. The ${agent} worker has its own tools.`,
    agent === 'claude' &&
      web.length > 0 &&
      `The worker does not get ${web.join(' or ')} from worker_allowed_tools, since allowed_hosts could not limit it.`,
    !takesServers && mcp_config !== undefined && `mcp_config applies to Claude and Codex, and not to ${agent}.`,
  ].filter((warning) => warning !== false);
}
