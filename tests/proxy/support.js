// The built core, and loopback servers that end with their test.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import * as core from '../../dist/scenekeeper.js';
import { createProxy } from '../../js/proxy/server.ts';

core.initSync({ module: readFileSync(new URL('../../dist/scenekeeper_bg.wasm', import.meta.url)) });

export { core };

async function listen(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A provider that records what it gets and answers through `reply(response, request)`. */
export async function startProvider(t, reply = (response) => response.end('{}')) {
  const received = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    received.push({ method, url, headers, body: await buffer(incoming) });
    reply(response, incoming);
  });
  return { url: await listen(t, server), received };
}

/** A proxy in front of a new provider. `logged()` waits for the next log line. */
export async function startProxy(t, reply, basePath = '') {
  const provider = await startProvider(t, reply);
  const lines = [];
  const upstream = new URL(provider.url + basePath);
  const server = createProxy({
    upstream,
    untag: core.untagRequest,
    log: (line) => server.emit('line', lines.push(line)),
  });
  async function logged() {
    if (lines.length === 0) await once(server, 'line');
    return lines.shift();
  }
  return { url: await listen(t, server), provider, logged };
}

/** Unlike `fetch`, sends any header and target, follows no redirect and unpacks nothing. */
export function open(url, { body = '{}', ...options } = {}) {
  return request(url, { method: 'POST', agent: false, ...options }).end(body);
}

export async function send(url, options) {
  const [response] = await once(open(url, options), 'response');
  return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
}
