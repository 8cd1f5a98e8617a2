// Handles one synthetic input and prints its CPU time and memory. It is a process of its own, so that its memory is its own.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { classify } from '../dist/classify/classify.js';
import { contextOf } from '../dist/classify/context/run.js';
import { parentsIn } from '../dist/lanes/learn.js';
import { seatsOf } from '../dist/lanes/seats.js';
import { leavesOf } from '../dist/relay/decide/addresses.js';
import { Throttle } from '../dist/relay/decide/throttle.js';
import { Turns } from '../dist/relay/server/turns.js';
import { withAddresses } from '../dist/run/pass/error-addresses.js';
import { Secrets } from '../dist/secrets/secrets.js';
import { Dependencies } from '../dist/terraform/graph.js';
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

/** Terraform starts all the subnets of four networks at once. The relay finds each call's address and holds it. */
function lanes(count) {
  const type = 'azurerm_subnet';
  const subnets = times(count, (index) => ({
    address: `${type}.this[${index}]`,
    values: {
      name: `subnet-${index}`,
      resource_group_name: 'rg',
      virtual_network_name: `network-${index % 4}`,
    },
  }));
  const changes = subnets.map(({ address, values }) => ({
    address,
    before: [],
    after: leavesOf(values),
    lanes: [],
  }));
  const job = { changes, order: [], slots: count + 10, limit: 10, mayPlanAgain: true };
  const folder = mkdtempSync(join(tmpdir(), 'azstage-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const stdout = join(folder, 'stdout');
  const print = (event, addr) => {
    const hook = { resource: { addr, resource_type: type }, action: 'create' };
    appendFileSync(stdout, `${JSON.stringify({ type: event, hook })}\n`);
  };
  for (const { address } of subnets) print('apply_start', address);

  return async () => {
    let held = 0;
    const [turns, throttle] = [
      new Turns(job, stdout, (notice) => (held += notice.type === 'held')),
      new Throttle(10),
    ];
    const write = async ({ address, values }) => {
      turns.catchUp();
      const addresses = turns.steps.claim('create', type, null, values);
      const [seats, parents] = [seatsOf(type, values, []), parentsIn(values)];
      const call = { type, action: 'create', addresses, seats, parents, collisions: 0, throttle };
      assert.deepEqual([await turns.wait(call), addresses], ['go', [address]]);
      turns.traffic.leave(call);
      print('apply_complete', address);
      turns.catchUp();
    };
    await Promise.all(subnets.map(write));
    turns.close();
    assert.equal(held, count - 4);
  };
}

/** An apply in which every other create fails, with an error that names the one before it. */
function errors(count) {
  const entries = times(2 * count, (index) => ({
    address: `azurerm_public_ip.this[${index}]`,
    change: { actions: ['create'], before: null, after: { name: `ip-${index}-of-many` } },
  }));
  const { changes } = parsePlan(JSON.stringify({ format_version: '1.2', resource_changes: entries }));
  const graph = new Dependencies(['azurerm_public_ip.this'], []);
  return () => {
    const steps = [];
    for (let index = 0; index < 2 * count; index += 2) {
      const [made, failed] = [changes[index], changes[index + 1]];
      const step = { action: 'create', startedAt: index };
      steps.push({ ...step, change: made, id: idOf(index), endedAt: index, ok: true });
      steps.push({ ...step, change: failed, endedAt: index + 1, ok: false });
      const address = failed.address.text;
      const summary = `unexpected status 400 (400 Bad Request) with error: NotUsable: ${idOf(index)} cannot be used.`;
      const run = { journals: [steps], graph, stateGraph: graph, now: index + 1 };
      const context = contextOf({ ...run, address, change: failed, action: 'create' });
      const { advice } = classify({ severity: 'error', summary, detail: '', address }, context);
      assert.ok(advice.includes(made.address.text), advice);
    }
  };
}

/** Each prepares its input, and gives the work that is timed. */
const INPUTS = {
  lanes,
  errors,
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
const start = process.cpuUsage();
await work();
const { user, system } = process.cpuUsage(start);
const ms = Math.round((user + system) / 1000);
console.log(JSON.stringify({ ms, 'peak MiB': Math.round(process.resourceUsage().maxRSS / 1024) }));
