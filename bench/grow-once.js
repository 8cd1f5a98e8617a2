// Handles one synthetic input and prints the cost. It is a process of its own, so that its memory is its own.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { withAddresses } from '../dist/run/pass/error-addresses.js';
import { Secrets } from '../dist/secrets/secrets.js';
import { parsePlan } from '../dist/terraform/plan-json.js';

const GROUP = '/subscriptions/aaaaaaaa-0000-4000-8000-000000000001/resourceGroups/rg';
const idOf = (index) => `${GROUP}/providers/Microsoft.Network/publicIPAddresses/ip-${index}-of-many`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function masking(values, lines) {
  const text = lines.map((value) => `      + value = "${value}"`).join('\n');
  return () => {
    const secrets = new Secrets();
    secrets.add(values);
    assert.equal(secrets.mask(text).split('"(sensitive value)"').length - 1, lines.length);
  };
}

/** Each prepares its input, and gives the work that is timed. */
const INPUTS = {
  deletes(count) {
    const entries = times(count, (index) => ({
      address: `azurerm_public_ip.this[${index}]`,
      change: { actions: ['delete'], before: { id: idOf(index) }, after: null },
    }));
    const { changes } = parsePlan(JSON.stringify({ format_version: '1.2', resource_changes: entries }));
    const errors = times(count, (index) => ({
      severity: 'error',
      summary:
        `deleting Public I P Address: unexpected status 409 (409 Conflict) with error: ScopeLocked: The scope ` +
        `'${idOf(index)}' cannot perform delete operation because following scope(s) are locked: '${GROUP}'.`,
      detail: '',
    }));
    return () =>
      assert.deepEqual(
        withAddresses(errors, changes).map(({ address }) => address),
        entries.map(({ address }) => address),
      );
  },
  ids: (count) => masking(times(count, idOf), times(count, idOf)),
  megabytes(count) {
    const values = times(count * 50, () => randomBytes(15_000).toString('base64'));
    return masking(
      values,
      values.filter((_, index) => index % 100 === 0),
    );
  },
};

const work = INPUTS[process.argv[2]](Number(process.argv[3]));
const start = performance.now();
work();
const ms = Math.round(performance.now() - start);
console.log(JSON.stringify({ ms, 'peak MiB': Math.round(process.resourceUsage().maxRSS / 1024) }));
