/**
 * `allowed_hosts`. The sandbox gives a child no network but a loopback of its own. A relay there leads to a unix
 * socket, and behind that a proxy decides what goes out. Each child has its own, so none can use another's rights.
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostOf, parseHostPattern } from '../../config/host-pattern.js';
import type { Exit, Launch } from '../launcher.js';
import { findShell } from '../programs.js';
import { argvOf } from '../sandboxes/command.js';
import type { SandboxContext, TreeAccess } from '../sandboxes/sandbox.js';
import { startFilteringProxy } from './filtering-proxy.js';
import { forwardedPorts } from './forwarded-ports.js';
import { hostPolicy } from './host-policy.js';
import { proxyVariables } from './proxy-variables.js';
import type { RelayPlan } from './relay-main.js';

export interface NetworkOptions {
  /** The bundle of relay-main.ts. */
  relayScript: string;
  /** What the base's preflight reached. It is asked as each child starts that is not part of the preflight. */
  learnedHosts(): string[];
  /** Called once a child has ended, if it was refused any. */
  onBlocked(hosts: string[]): void;
}

export interface ClosedNetwork {
  run(launch: Launch, treeAccess: TreeAccess, start: StartChild): Promise<Exit>;
}

type StartChild = (launch: Launch, treeAccess: TreeAccess) => Promise<Exit>;

/** Above the ports that Linux hands out, and unlike any that a project's tests would choose. */
const PROXY_PORT = 61_928;
/** A socket's path holds about 100 bytes, which Ralph's own folder may exceed. Sandboxes do not see the real /tmp. */
const FOLDER_PREFIX = '/tmp/ralph-network-';
/** Only a bound on memory: far fewer are shown. */
const MAX_REMEMBERED_HOSTS = 1000;
/** These look a name up for whoever connects, and a lookup carries data out. */
const RESOLVER_SOCKETS = ['/run/systemd/resolve/io.systemd.Resolve', '/run/nscd', '/run/avahi-daemon'];

/** The command replaces the shell once the relay listens, so its signals and its exit code are its own. */
const WITH_RELAY = `(NODE_OPTIONS= "$1" "$2" "$3" </dev/null &) | read -r ready || exit 126; shift 3; exec "$@"`;

export function closeNetwork(listed: string[], context: SandboxContext, options: NetworkOptions): ClosedNetwork {
  const shell = findShell(context.programPath);
  // Read now, since Ralph's own files may lie in the checkout.
  const relayCode = readFileSync(options.relayScript);

  async function run(launch: Launch, treeAccess: TreeAccess, start: StartChild): Promise<Exit> {
    const { learnHost, reaches = [] } = launch;
    const hosts = [...listed, ...reaches.map(hostOf), ...(learnHost ? [] : options.learnedHosts())];
    const allowed = hosts.flatMap((host) => parseHostPattern(host) ?? []);
    const isLearning = learnHost !== undefined;
    const blocked = new Set<string>();

    const folder = mkdtempSync(FOLDER_PREFIX);
    const socketPath = join(folder, 'proxy');
    let proxy;
    try {
      proxy = await startFilteringProxy({
        socketPath,
        policy: hostPolicy(allowed, isLearning),
        env: context.hostEnv,
        onAllowed: (host) => learnHost?.(host),
        onBlocked: (host) => blocked.size < MAX_REMEMBERED_HOSTS && blocked.add(host),
      });
      const plan = { socketPath, proxyPort: PROXY_PORT, forwards: forwardedPorts(allowed, isLearning) };
      const hidden = [...treeAccess.hidden, ...RESOLVER_SOCKETS];
      return await start(withRelay(launch, treeAccess, folder, plan), { ...treeAccess, hidden });
    } finally {
      proxy?.close();
      rmSync(folder, { recursive: true, force: true });
      if (blocked.size > 0) options.onBlocked([...blocked]);
    }
  }

  function withRelay(launch: Launch, treeAccess: TreeAccess, folder: string, plan: RelayPlan): Launch {
    const [script, planFile] = [join(folder, 'relay.mjs'), join(folder, 'plan.json')];
    writeFileSync(script, relayCode);
    writeFileSync(planFile, JSON.stringify(plan));
    const relay = [process.execPath, script, planFile];
    return {
      ...launch,
      command: { file: shell, args: ['-c', WITH_RELAY, 'sh', ...relay, ...argvOf(launch, shell)] },
      env: { ...launch.env, ...proxyVariables(plan.proxyPort, treeAccess.env) },
      mounts: { ...launch.mounts, readable: [...(launch.mounts?.readable ?? []), folder, process.execPath] },
    };
  }

  return { run };
}
