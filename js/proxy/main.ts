// `npm run proxy -- --upstream URL [--port N]`: logs each request's tag, strips it and forwards the rest.
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { type Options, readOptions, USAGE } from './options.ts';
import { createProxy } from './server.ts';

function exitWith(message: string, status: number): never {
  console.error(message);
  process.exit(status);
}

async function loadCore(): Promise<typeof import('../../pkg/scenekeeper.js')> {
  const dist = new URL('../../dist/', import.meta.url);
  try {
    const core = await import(new URL('scenekeeper.js', dist).href);
    core.initSync({ module: readFileSync(new URL('scenekeeper_bg.wasm', dist)) });
    return core;
  } catch (error) {
    return exitWith(`Could not load the extension's core. Run "npm run build". ${(error as Error).message}`, 1);
  }
}

function parseCommandLine(): Options {
  try {
    const options = readOptions(process.argv.slice(2));
    if (options) return options;
    console.log(USAGE);
    return process.exit(0);
  } catch (error) {
    return exitWith(`${(error as Error).message}\n\n${USAGE}`, 2);
  }
}

const { upstream, port } = parseCommandLine();
const { untagRequest } = await loadCore();
const server = createProxy({ upstream, untag: untagRequest, log: (line) => console.log(JSON.stringify(line)) });
server.on('error', (error) => exitWith(`Could not listen on port ${port}: ${error.message}`, 1));
server.listen(port, '127.0.0.1', () => {
  // On stderr, so that stdout is nothing but JSON lines. Without the upstream's path, which some providers put a key in.
  const address = server.address() as AddressInfo;
  console.error(`Listening on http://127.0.0.1:${address.port} and forwarding to ${upstream.origin}`);
});
