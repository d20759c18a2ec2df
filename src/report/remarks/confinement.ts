/** What people are told about the sandbox and the network. */
import type { State } from '../../loop/state.js';
import { code, inline } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';

export function confinementRemarks({ confinement }: State): string[] {
  if (!confinement) return [];
  const { unsandboxed, blockedHosts, hasMoreBlocked } = confinement;
  const hosts = blockedHosts.map((host) => code(host)).join(', ') + (hasMoreBlocked ? ' and more' : '');
  return [
    unsandboxed !== undefined &&
      `Agents and checks ran without a sandbox, because ${inline(clip(unsandboxed, 2000))}. Set \`sandbox: bubblewrap\` to make that an error.`,
    blockedHosts.length > 0 &&
      `The sandbox blocked ${hosts}. If the work needs a host, and you trust it with your source, add it to \`allowed_hosts\`.`,
  ].filter((remark) => remark !== false);
}

export function allowedHostsLine(listed: string[], learned: string[]): string {
  const shown = (hosts: string[]) => hosts.join(', ') || 'none';
  return `Allowed hosts, besides the model. Reached in the preflight: ${shown(learned)}. In allowed_hosts: ${shown(listed)}`;
}
