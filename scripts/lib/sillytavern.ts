// Prepares and starts a real SillyTavern that stays on loopback, for `npm start`, the tests and the benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { project, readExtension } from './dist.ts';
import { cacheDir, readJson, root, run, ScriptError } from './shell.ts';

const OFFLINE_CONFIG = {
  listen: false,
  browserLaunch: { enabled: false },
  whitelistDockerHosts: false,
  enableDownloadableTokenizers: false,
  enableServerPluginsAutoUpdate: false,
  extensions: { autoUpdate: false, models: { autoDownload: false } },
  // As an npm dependency SillyTavern cannot load its image codecs, and logs a stack trace for each thumbnail.
  thumbnails: { enabled: false },
  // At the default level every prompt is printed.
  logging: { minLogLevel: 2 },
};

/** The folder of the pinned SillyTavern, or of the one that SILLYTAVERN_VERSION names, installed on first use. */
export function sillyTavernDir(): string {
  const version = process.env.SILLYTAVERN_VERSION;
  if (!version || version === project.devDependencies.sillytavern) {
    return realpathSync(join(root, 'node_modules/sillytavern'));
  }
  if (!/^\d+\.\d+\.\d+$/.test(version)) throw new ScriptError('SILLYTAVERN_VERSION must look like 1.18.0.');
  const prefix = join(cacheDir, `sillytavern-${version}`);
  // npm writes this file last, so an interrupted install is repeated.
  if (!existsSync(join(prefix, 'node_modules/.package-lock.json'))) {
    run('npm', ['install', '--prefix', prefix, '--no-audit', '--no-fund', `sillytavern@${version}`]);
  }
  return join(prefix, 'node_modules/sillytavern');
}

export const userPath = (dataRoot: string, ...parts: string[]) => join(dataRoot, 'default-user', ...parts);

export function writeUserFile(dataRoot: string, file: string, content: string | Uint8Array): void {
  mkdirSync(dirname(userPath(dataRoot, file)), { recursive: true });
  writeFileSync(userPath(dataRoot, file), content);
}

/** Writes the stock settings with these changes; an object is laid over the section of its name. */
export function writeSettings(dataRoot: string, changes: Record<string, unknown>): void {
  const settings = readJson<Record<string, unknown>>(join(sillyTavernDir(), 'default/content/settings.json'));
  // The stock API is AI Horde, which the page contacts as soon as it loads.
  for (const [key, value] of Object.entries({ firstRun: false, main_api: 'openai', ...changes })) {
    settings[key] = typeof value === 'object' ? Object.assign(settings[key] ?? {}, value) : value;
  }
  writeUserFile(dataRoot, 'settings.json', JSON.stringify(settings));
}

/** Keeps SillyTavern's own character, lorebook and wallpapers out of a new data folder. */
export function skipStockContent(dataRoot: string): void {
  const index = join(sillyTavernDir(), 'default/content/index.json');
  const unwanted = readJson<{ type: string; filename: string }[]>(index)
    .filter(({ type }) => ['character', 'sprites', 'world', 'background'].includes(type))
    .map(({ filename }) => filename)
    .filter((filename) => !filename.includes('transparent'));
  // What this log names counts as already given to the user.
  writeUserFile(dataRoot, 'content.log', unwanted.join('\n'));
}

/** Replaces the installed extension with a copy of the current build. */
export function installExtension(dataRoot: string): void {
  const folder = join('extensions', project.name);
  rmSync(userPath(dataRoot, folder), { recursive: true, force: true });
  for (const [file, bytes] of Object.entries(readExtension())) writeUserFile(dataRoot, join(folder, file), bytes);
}

/** Writes a character as `NAME.png`. `data` is a V2 card's data, and `chat` names the chat that it opens on. */
export async function writeCharacter(dataRoot: string, data: { name: string }, chat?: string): Promise<void> {
  const { write } = await import(pathToFileURL(join(sillyTavernDir(), 'src/character-card-parser.js')).href);
  const card = { spec: 'chara_card_v2', spec_version: '2.0', ...data, data, chat };
  const portrait = readFileSync(join(sillyTavernDir(), 'public/img/ai4.png'));
  writeUserFile(dataRoot, `characters/${data.name}.png`, write(portrait, JSON.stringify(card)));
}

/** The port itself if nothing listens on it, or any free one for 0. */
export async function tryPort(port: number): Promise<number | undefined> {
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch {
    return undefined;
  }
  const address = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return address.port;
}

export interface Server {
  url: string;
  /** Gives the exit code once the server has ended. */
  closed: Promise<number | null>;
  stop(): Promise<void>;
}

export interface ServerOptions {
  dataRoot: string;
  /** Any free port by default. */
  port?: number;
  /** Gets what the server prints once it is up. */
  onOutput?(text: string): void;
}

export async function startSillyTavern({ dataRoot, port, onOutput }: ServerOptions): Promise<Server> {
  const folder = sillyTavernDir();
  const config = join(dataRoot, 'config.yaml');
  if (!existsSync(config)) writeFileSync(config, JSON.stringify(OFFLINE_CONFIG));
  const chosen = port ?? (await tryPort(0));
  const args = ['server.js', '--configPath', config, '--dataRoot', dataRoot, '--port', String(chosen)];
  // SillyTavern would take this checkout's commit for its own, and compile its libraries again after each one.
  const GIT_CEILING_DIRECTORIES = [dirname(folder), dataRoot].join(delimiter);
  const child = spawn(process.execPath, args, { cwd: folder, env: { ...process.env, GIT_CEILING_DIRECTORIES } });
  const kill = () => child.kill();
  process.once('exit', kill);
  const closed = once(child, 'close')
    .then(([code]) => code)
    .finally(() => process.off('exit', kill));

  let log = '';
  const isUp = () => /Go to:.*\s+=+\n/.test(log);
  await new Promise<void>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        if (isUp()) return onOutput?.(text);
        log += text;
        if (isUp()) resolve();
      });
    }
    closed.then(() => reject(new ScriptError(`SillyTavern did not start:\n${log}`)), reject);
  });
  return {
    url: `http://127.0.0.1:${chosen}/`,
    closed,
    async stop() {
      kill();
      await closed;
    },
  };
}
