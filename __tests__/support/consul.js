/** A real Consul in dev mode, on loopback, that calls nobody. */
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe } from '@jest/globals';

const TOOLS = fileURLToPath(new URL('../../.cache/tools/bin', import.meta.url));
const binary = [...(process.env.PATH ?? '').split(delimiter), TOOLS]
  .map((folder) => join(folder, 'consul'))
  .find((path) => existsSync(path));

const env = { CHECKPOINT_DISABLE: '1' };

/** `describe`, or `describe.skip` where Consul is not installed. */
export const describeWithConsul = binary ? describe : describe.skip;

/** Starts a Consul that refuses whoever lacks its `token`. */
export async function startConsul() {
  const [http, server, serfLan] = await freePorts(3);
  const token = randomUUID();
  const address = `127.0.0.1:${http}`;
  const rootToken = isAtLeast(1, 11) ? 'initial_management' : 'master';
  const settings = [
    'disable_update_check = true',
    'connect { enabled = false }',
    `ports { http = ${http}, server = ${server}, serf_lan = ${serfLan}, serf_wan = -1, dns = -1, grpc = -1 }`,
    // Consul refuses a setting that its version does not know.
    ...(isAtLeast(1, 14) ? ['ports { grpc_tls = -1 }'] : []),
    `acl { enabled = true, default_policy = "deny", tokens { ${rootToken} = "${token}" } }`,
  ];
  const flags = ['-dev', '-bind=127.0.0.1', '-client=127.0.0.1', '-node=test', '-log-level=error'];
  const child = spawn(binary, ['agent', ...flags, ...settings.map((setting) => `-hcl=${setting}`)], { env });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));

  async function kv(method, key, body) {
    const response = await fetch(`http://${address}/v1/kv/${key}?raw`, {
      method,
      body,
      headers: { 'X-Consul-Token': token },
    });
    const text = await response.text();
    if (!response.ok && response.status !== 404) throw new Error(`Consul answered ${response.status}: ${text}`);
    return response.ok ? text : undefined;
  }

  const consul = {
    address,
    token,
    get: (key) => kv('GET', key),
    put: (key, value) => kv('PUT', key, value),
    delete: (key) => kv('DELETE', key),
    async stop() {
      child.kill('SIGKILL');
      await closed;
    },
  };

  for (let attempt = 0; attempt < 600 && child.exitCode === null; attempt++) {
    if (await consul.put('ready', 'yes').catch(() => false)) return consul;
    await sleep(100);
  }
  await consul.stop();
  throw new Error(`Consul did not start:\n${output}`);
}

function isAtLeast(wantedMajor, wantedMinor) {
  const [, major, minor] = /v(\d+)\.(\d+)/.exec(execFileSync(binary, ['version'], { encoding: 'utf8', env }));
  return Number(major) === wantedMajor ? Number(minor) >= wantedMinor : Number(major) > wantedMajor;
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
