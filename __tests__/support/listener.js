import { once } from 'node:events';
import { createServer } from 'node:http';

/** A server on loopback that no request should reach. It refuses them all, and lists them in `heard`. */
export async function startListener() {
  const heard = [];
  const server = createServer(({ method, url }, response) => {
    heard.push(`${method} ${url}`);
    response.writeHead(400).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    heard,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
