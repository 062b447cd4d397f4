import { compileRust } from './lib/builder.ts';
import { run, runPackage } from './lib/shell.ts';
import { setUpRust, WASM_TARGET } from './lib/toolchain.ts';

const clippy = (...targets: string[]) => run('cargo', ['clippy', '--quiet', ...targets, '--', '-D', 'warnings']);

setUpRust();
run('cargo', ['fmt', '--check']);
runPackage('@biomejs/biome/bin/biome', ['check', '--error-on-warnings']);
clippy('--all-targets');
// Unit tests run natively only, so these are all the targets that wasm has.
clippy('--target', WASM_TARGET, '--lib', '--test', 'browser');
compileRust(true);
runPackage('typescript/bin/tsc', []);
