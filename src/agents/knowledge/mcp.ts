/** The servers that `mcp_config` names. */
import { posix } from 'node:path';
import { z } from 'zod';
import { isMapping } from '../../config/files/mapping.js';
import { UserError } from '../../errors.js';
import type { BaseTree } from '../../loop/ports/base-tree.js';
import type { Environment } from '../../process/launcher.js';
import { textOf } from './instructions.js';
import { parseSettings } from './settings-file.js';

const texts = z.record(z.string(), z.coerce.string()).default({});
const Server = z.union(
  [
    z.object({ command: z.string().min(1), args: z.array(z.coerce.string()).default([]), env: texts }),
    z.object({ url: z.string().min(1), type: z.enum(['http', 'sse']).catch('http'), headers: texts }),
  ],
  { error: 'a server needs a "command", with a list of "args", or a "url"' },
);
const Servers = z.record(z.string(), Server, { error: 'expected an object of servers by name' });
export type McpServers = z.infer<typeof Servers>;

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

/** `name` is from the working directory, `prefix`. `env` is what the worker has, and fills in `${VARIABLE}`. */
export async function mcpServersIn(
  base: BaseTree,
  prefix: string,
  name: string,
  env: Environment,
): Promise<McpServers> {
  const file = posix.isAbsolute(name) ? undefined : await base.read(prefix + name);
  if (!file) {
    throw new UserError(
      `mcp_config names ${name}, which the base branch does not have. Commit the file, or correct its path from the working directory.`,
    );
  }

  const { settings, problem } = parseSettings(textOf(file));
  const servers = Servers.safeParse(withoutDisabled(settings.mcpServers ?? settings.servers));
  const issue = servers.error?.issues[0];
  if (problem !== undefined || !servers.success) {
    const cause = problem ?? `${['mcpServers', ...(issue?.path ?? [])].join('.')}: ${issue?.message ?? ''}`;
    throw new UserError(`${name}, which mcp_config names, cannot be read: ${cause}. Correct it on the base branch.`);
  }

  function valueOf(_: string, variable: string, fallback: string | undefined): string {
    const value = env[variable] || fallback;
    if (value !== undefined) return value;
    throw new UserError(`${name} uses ${variable}, which the worker does not have. Set it, and list it in pass_env.`);
  }
  const fill = (_: string, value: unknown) => (typeof value === 'string' ? value.replace(VARIABLE, valueOf) : value);
  return Servers.parse(JSON.parse(JSON.stringify(servers.data, fill)));
}

function withoutDisabled(servers: unknown): unknown {
  const isOff = (server: unknown) => isMapping(server) && (server.disabled === true || server.enabled === false);
  return isMapping(servers) ? Object.fromEntries(Object.entries(servers).filter(([, each]) => !isOff(each))) : servers;
}
