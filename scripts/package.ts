import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildIfStale } from './lib/builder.ts';
import { project } from './lib/dist.ts';
import { root } from './lib/shell.ts';
import { zipExtension } from './lib/zip.ts';

buildIfStale();
const file = join(root, `${project.name}-${project.version}.zip`);
writeFileSync(file, zipExtension());
console.log(`Wrote ${file}\nUnpack it into SillyTavern's data/default-user/extensions folder.`);
