import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** Holds what is slow to make and the same for every checkout. */
export const cacheDir = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'scenekeeper');

export const isRoot = process.getuid?.() === 0;

/** A failure that its message explains, shown without a stack trace. */
export class ScriptError extends Error {
  override name = 'ScriptError';
}

/** Runs a program in the checkout with its output shown, and throws if it fails. */
export function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) throw new ScriptError(`Failed: ${program} ${args.join(' ')}${error ? ` (${error.message})` : ''}`);
}

/** Runs a script from node_modules, which works on every platform, unlike the links in node_modules/.bin. */
export function runPackage(script: string, args: string[]): void {
  run(process.execPath, [join(root, 'node_modules', script), ...args]);
}

export function output(program: string, args: string[]): string {
  return execFileSync(program, args, { cwd: root, encoding: 'utf8', maxBuffer: 1 << 26 }).trim();
}

/** The full path of the first of these programs that is on PATH. */
export function which(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}

export function readJson<T>(file: string): T {
  return JSON.parse(readFileSync(resolve(root, file), 'utf8'));
}

/** The files under a folder of the checkout, as sorted relative paths with forward slashes. */
export function listFiles(folder: string): string[] {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && !name.endsWith('~'))
    .flatMap((entry) => (entry.isDirectory() ? listFiles(`${folder}/${entry.name}`) : `${folder}/${entry.name}`))
    .sort();
}
