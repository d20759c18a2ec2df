import { z } from 'zod';

/** An agent can ask for any number of hosts, and the state and the status comment must stay small. */
const MAX_BLOCKED_HOSTS = 50;

/** What people are told about the sandbox in the latest run. */
export const Confinement = z.object({
  /** Why `sandbox: auto` ran with no sandbox. */
  unsandboxed: z.string().optional(),
  /** The first hosts that `allowed_hosts` refused. */
  blockedHosts: z.array(z.string()),
  hasMoreBlocked: z.boolean().optional(),
});
export type Confinement = z.infer<typeof Confinement>;

export function withBlockedHosts(before: Confinement | undefined, hosts: string[]): Confinement {
  const all = [...new Set([...(before?.blockedHosts ?? []), ...hosts])];
  const blockedHosts = all.slice(0, MAX_BLOCKED_HOSTS);
  return { ...before, blockedHosts, ...(all.length > MAX_BLOCKED_HOSTS && { hasMoreBlocked: true }) };
}
