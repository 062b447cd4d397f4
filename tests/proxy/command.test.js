import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { readOptions } from '../../js/proxy/options.ts';
import { core, send, startProvider } from './support.js';

test('the command listens on loopback and prints one JSON line for a request', async (t) => {
  const provider = await startProvider(t);
  const args = ['--import', 'tsx', 'js/proxy/main.ts', '--upstream', provider.url, '--port', '0'];
  const proxy = spawn(process.execPath, args, { cwd: new URL('../..', import.meta.url) });
  t.after(() => proxy.kill());
  const greeting = String(await once(proxy.stderr, 'data'));
  const url = greeting.match(/Listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
  assert.ok(url, greeting);
  await send(url, { body: JSON.stringify({ prompt: `${core.formatMetadata('Ferry', 'chat-2')}Row.` }) });
  assert.equal(JSON.parse(await once(proxy.stdout, 'data')).operation, 'chat-2');
  assert.equal(provider.received[0].body.toString(), '{"prompt":"Row."}');
});

test('bad options are explained', () => {
  for (const [args, message] of [
    ['--port 1', /--upstream is required/],
    ['--upstream localhost:5001', /http:\/\//],
    ['--upstream http://me:key@localhost:5001', /no password/],
    ['--upstream http://localhost:5001 --port 1e3', /--port must be/],
    ['--upstream http://localhost:5001 --port 5001', /the proxy itself/],
  ]) {
    assert.throws(() => readOptions(args.split(' ')), message);
  }
});
