/** Runs inside a sandbox whose network is closed, and leads ports on its loopback to the filtering proxy's socket. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { splice } from './splice.js';

export interface RelayPlan {
  socketPath: string;
  /** Where programs find the proxy. */
  proxyPort: number;
  /** Each stands in for `host`, which is on the machine's own loopback. */
  forwards: { address: string; port: number; host: string }[];
}

const plan = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as RelayPlan;

// Under its own name, the relay outlives a script that ends every `node`.
process.title = 'ralph-relay';
// An agent that is interrupted may still need its model.
process.on('SIGINT', () => undefined);

async function listen(address: string, port: number, serve: (client: Socket) => void): Promise<void> {
  await once(createServer({ allowHalfOpen: true, noDelay: true }, serve).listen(port, address), 'listening');
}

function forward(client: Socket, host: string): void {
  client.on('error', () => client.destroy());
  request({ socketPath: plan.socketPath, method: 'CONNECT', path: host, agent: false })
    .on('error', () => client.destroy())
    .on('connect', ({ statusCode }, server, head) => {
      server.allowHalfOpen = true;
      server.unshift(head);
      if (statusCode !== 200) server.destroy();
      splice(client, server);
    })
    .end();
}

await listen('127.0.0.1', plan.proxyPort, (client) => {
  splice(client, connect({ path: plan.socketPath, allowHalfOpen: true }));
});
// A machine may lack IPv6, and a host that is named twice needs only one listener.
await Promise.allSettled(
  plan.forwards.map(({ address, port, host }) => listen(address, port, (client) => forward(client, host))),
);
console.log('ready');
