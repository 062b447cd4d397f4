// Starts SillyTavern with the extension and a sample roleplay. Its data stays in .local/ from one start to the next.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildIfStale } from './lib/builder.ts';
import { readJson, root, ScriptError } from './lib/shell.ts';
import {
  installExtension,
  skipStockContent,
  startSillyTavern,
  tryPort,
  userPath,
  writeCharacter,
  writeSettings,
  writeUserFile,
} from './lib/sillytavern.ts';

const DEFAULT_PORT = 8000;
const SAMPLE_CHAT = 'The Heron Key';
const dataRoot = join(root, '.local');

async function choosePort(): Promise<number | undefined> {
  const asked = process.env.PORT;
  if (!asked) return tryPort(DEFAULT_PORT);
  if (!/^\d+$/.test(asked) || Number(asked) > 65535) throw new ScriptError(`PORT is not a port number: ${asked}`);
  const port = await tryPort(Number(asked));
  if (!port) throw new ScriptError(`Port ${asked} is not free. Choose another PORT, or leave it unset.`);
  return port;
}

async function writeSample(): Promise<void> {
  const { data: character } = readJson<{ data: { name: string } }>('sample/maren-voss.card.json');
  skipStockContent(dataRoot);
  await writeCharacter(dataRoot, character, SAMPLE_CHAT);
  const chat = readFileSync(join(root, 'sample/the-heron-key.jsonl'));
  writeUserFile(dataRoot, `chats/${character.name}/${SAMPLE_CHAT}.jsonl`, chat);
  writeSettings(dataRoot, {
    username: 'Tobin',
    active_character: `${character.name}.png`,
    power_user: { auto_load_chat: true },
  });
}

const port = await choosePort();
// The flag lets a --dev or --js build be tried without replacing it.
if (!process.argv.includes('--no-build')) buildIfStale();
if (!existsSync(userPath(dataRoot, 'settings.json'))) await writeSample();
installExtension(dataRoot);

// Exiting stops the server, which a signal's default action would leave running.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());

console.log('Starting SillyTavern…');
const server = await startSillyTavern({ dataRoot, port, onOutput: (text) => process.stdout.write(text) });
console.log(`
  SillyTavern with Scenekeeper: ${server.url}

  Open Scenes in the top bar. To use a model, connect one under API Connections (the plug).
  Your data is kept in ${dataRoot}. Ctrl+C stops the server.
`);
if (await server.closed) throw new ScriptError('SillyTavern stopped with an error.');
