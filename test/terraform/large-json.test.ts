import test from 'ava';
import fc from 'fast-check';
import { LargeJson } from '../../src/terraform/large-json.js';
import { toJson } from '../../src/terraform/values.js';

function parsed(text: string, size: number) {
  const [bytes, json] = [Buffer.from(text), new LargeJson()];
  for (let at = 0; at < bytes.length; at += size) json.write(bytes.subarray(at, at + size));
  return json.end();
}

test('JSON with long strings parses to the same value, wherever its bytes are cut', (t) => {
  const text = fc.string({ unit: fc.constantFrom(...'"\\\nä😀a', 'x'.repeat(100)), maxLength: 12 });
  const value = fc.array(
    fc.oneof(text, fc.jsonValue({ maxDepth: 2 }), fc.dictionary(text, fc.array(text), { maxKeys: 3 })),
  );
  const property = fc.property(
    value,
    fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 3000 })),
    (it, size) => {
      t.is(toJson(parsed(JSON.stringify(it), size)), JSON.stringify(it));
    },
  );
  fc.assert(property, { seed: 5, numRuns: 150 });
});

test('JSON in pieces keeps its large numbers, and is refused if it ends early', (t) => {
  const text = `["${'x'.repeat(300)}",123456789012345678901234567890]`;
  t.is(toJson(parsed(text, 7)), text);
  t.throws(() => parsed(text.slice(0, 99), 7), { instanceOf: SyntaxError });
});
