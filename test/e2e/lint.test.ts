import { join } from 'node:path';
import { ESLint } from 'eslint';
import test from '../support/serial.js';
import { root } from '../support/toolchain.js';

test('the linter refuses an import cycle, even of types alone [extra]', async (t) => {
  const eslint = new ESLint({
    cwd: root,
    ruleFilter: ({ ruleId }) => ruleId === 'import-x/no-cycle',
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
  });
  const faults = async (line: string) => {
    const [{ messages }] = await eslint.lintText(line, {
      filePath: join(root, 'src/terraform/address.ts'),
    });
    return messages.map(({ ruleId }) => ruleId);
  };
  t.deepEqual(await faults("import type { Diagnostic } from './diagnostic.js';"), []);
  // plan.ts imports the type Address.
  t.deepEqual(await faults("import type { Plan } from './plan.js';"), ['import-x/no-cycle']);
});
