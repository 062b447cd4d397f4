import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { project, readExtension } from './dist.ts';
import { root } from './shell.ts';

/** The extension inside one folder, ready to unpack into SillyTavern's extensions folder. */
export function zipExtension(): Uint8Array {
  const files = Object.entries({ ...readExtension(), LICENSE: readFileSync(join(root, 'LICENSE')) });
  return zipSync(Object.fromEntries(files.map(([file, bytes]) => [`${project.name}/${file}`, bytes])), { level: 9 });
}
