// Runs a TypeScript entry point. Plain JavaScript with no dependencies, because on a fresh clone it installs them.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const readPackage = (folder) => {
  const file = new URL(`${folder}/package.json`, root);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
};
const isInstalled = ([name, version]) => readPackage(`node_modules/${name}`).version === version;

if (!Object.entries(readPackage('.').devDependencies).every(isInstalled)) {
  console.error('Installing npm packages…');
  // To stderr, so that a first run prints the same output as any other.
  const install = spawnSync('npm ci --include=dev --no-audit --no-fund', { cwd: root, shell: true, stdio: [0, 2, 2] });
  if (install.status !== 0) process.exit(install.status ?? 1);
}

const entry = new URL(process.argv[2], root);
process.argv.splice(1, 2, fileURLToPath(entry));
(await import('tsx/esm/api')).register();
try {
  await import(entry.href);
} catch (error) {
  console.error(error?.name === 'ScriptError' ? error.message : error);
  process.exit(1);
}
