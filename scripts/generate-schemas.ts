// Writes schemas/ from the manifest's zod schema and the report's type. With --check, only says whether the files are up to date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { createGenerator } from 'ts-json-schema-generator';
import { z } from 'zod';
import { manifestSchema } from '../src/manifest/schema.js';

const pathOf = (file: string) => fileURLToPath(new URL(`../${file}`, import.meta.url));

// Both are in draft 7, the one that every editor understands.
const SCHEMAS = {
  'schemas/stages.schema.json': z.toJSONSchema(manifestSchema, { target: 'draft-7', io: 'input' }),
  'schemas/report.schema.json': createGenerator({
    path: pathOf('src/report/files/json.ts'),
    tsconfig: pathOf('tsconfig.json'),
    skipTypeCheck: true,
    topRef: false,
    sortProps: false,
    // A later release may add fields.
    additionalProperties: true,
  }).createSchema('Report'),
};

const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;

for (const [file, schema] of Object.entries(SCHEMAS)) {
  const path = pathOf(file);
  const text = await format(JSON.stringify(schema), { ...(await resolveConfig(path)), filepath: path });
  if (!check) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
    console.error(`${file} is out of date. Run: npm run docs`);
    process.exitCode = 1;
  }
}
