// Loads the several hundred modules of `plan`, `apply` and `destroy`, on Node 20 in half the time of a plain import.
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';

export function loadRunCommand() {
  // Node would optimise its own module loader, on the core that the relay needs to check the providers.
  setFlagsFromString('--no-opt');
  try {
    // `require` reads each file at once, where `import` hands four steps for each to another thread.
    createRequire(import.meta.url)('./run.js');
  } catch {
    // Node 21 to 22.11 cannot require an ES module. Any other error comes again from the import.
  }
  setFlagsFromString('--opt');
  return import('./run.js');
}
