import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';

/** A proxy that tunnels to the stand-in and nowhere else. `tunnels` lists the hosts that were asked for. */
export async function startProxy(github) {
  const tunnels = [];
  const sockets = [];
  const server = createServer().on('connect', ({ url }, client) => {
    tunnels.push(url);
    const upstream = connect(Number(new URL(github.origin).port), '127.0.0.1');
    for (const socket of [client, upstream]) sockets.push(socket.on('error', () => socket.destroy()));
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    tunnels,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
