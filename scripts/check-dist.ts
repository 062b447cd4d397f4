import { isDistCurrent } from './lib/dist.ts';
import { ScriptError } from './lib/shell.ts';

if (!isDistCurrent()) {
  throw new ScriptError('dist/ does not match the sources. Run `npm run build`, then commit manifest.json and dist/.');
}
console.log('dist/ is current.');
