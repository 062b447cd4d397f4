import { parseArgs } from 'node:util';
import { build } from './lib/builder.ts';

build(parseArgs({ options: { dev: { type: 'boolean' }, js: { type: 'boolean' } } }).values);
