// A create breaks off at a random point, again and again, while another team may take its name.
import test from 'ava';
import fc from 'fast-check';
import { addressOf } from '../../src/terraform/address.js';
import { scripted, type Fate, type ScriptedTerraform } from '../run/scripted-terraform.js';
import { armId, resourceGroup, subscription } from '../support/azure/ids.js';
import { errorsAbout } from './errors.js';

type Point = keyof ReturnType<typeof errorsAbout>;

const BEFORE_WRITE: Point[] = ['lostCheck', 'lostRead', 'unreachable', 'refused'];
/** With these the error is the same whether or not the object was stored. */
const EITHER_WAY: Point[] = [
  'lost',
  'gatewayTimeout',
  'serverError',
  'lostWhilePolling',
  'timedOut',
  'failed',
];
const AFTER_WRITE: Point[] = ['throttledLater', 'vanished'];
const ANSWER_LOST: Point[] = ['lost', 'gatewayTimeout', 'lostWhilePolling'];

const FIXED = ['azurerm_private_endpoint', 'azurerm_redis_cache', 'azurerm_key_vault'];
const MADE_UP = ['azurerm_api_management_subscription', 'azuread_application_password', 'github_issue'];

const mishap = fc.record({
  point: fc.constantFrom(...BEFORE_WRITE, ...EITHER_WAY, ...AFTER_WRITE),
  lands: fc.boolean(),
  /** If the name is still free, another team takes it before the retry. */
  rival: fc.nat(3).map((it) => it === 0),
});
const resources = fc.array(
  fc.record({
    type: fc.constantFrom(...FIXED, ...MADE_UP),
    mishaps: fc.array(mishap, { minLength: 1, maxLength: 3 }),
    /** An object with the very same values was there before the run. */
    twin: fc.nat(7).map((it) => it === 0),
  }),
  { minLength: 1, maxLength: 3 },
);
type Resource = (typeof resources extends fc.Arbitrary<infer T> ? T : never)[number];

interface Stored {
  address: string;
  isOurs: boolean;
  values: object;
  point?: Point;
}

/** Azure, and a provider that checks for an existing object under the name that it is about to use. */
class Cloud {
  readonly objects = new Map<string, Stored>();
  readonly deleted: Stored[] = [];
  #guids = 0;

  constructor(readonly resources: Map<string, Resource>) {
    for (const [address, { type, twin }] of resources) {
      if (twin && FIXED.includes(type)) this.#store(address, this.#nameFor(address).id, false);
    }
  }

  valuesOf = (address: string) => ({ name: addressOf(address).name, subnet_id: 'ours' });

  step(address: string, action: string, { state }: ScriptedTerraform): Fate {
    if (action === 'create') return this.#create(address);
    const { id } = state[address] as unknown as { id: string };
    this.deleted.push(this.objects.get(id)!);
    this.objects.delete(id);
    return 'ok';
  }

  #nameFor(address: string) {
    const { type, name } = addressOf(address);
    if (FIXED.includes(type)) return { id: armId(`Things/things/${name}`), words: `Thing (Name: "${name}")` };
    const guid = `00000000-0000-4000-8000-${String(++this.#guids).padStart(12, '0')}`;
    return {
      id: armId(`Microsoft.ApiManagement/service/shop/subscriptions/${guid}`),
      words: `Key (Subscription: "${subscription}"\nGroup: "${resourceGroup}"\nService: "shop"\nName: "${guid}")`,
    };
  }

  #store(address: string, id: string, isOurs: boolean, more = {}, point?: Point) {
    const values = { value: '1', ...this.valuesOf(address), id, ...more };
    this.objects.set(id, { address, isOurs, values, point });
  }

  #create(address: string): Fate {
    const { id, words } = this.#nameFor(address);
    const { type, mishaps } = this.resources.get(address)!;
    const comesFirst = mishaps[0]?.point === 'lostCheck' || mishaps[0]?.point === 'lostRead';
    if (this.objects.has(id) && !comesFirst)
      return {
        error: `a resource with the ID "${id}" already exists - to be managed via Terraform this resource needs to be imported into the State.`,
      };

    const { point, lands, rival } = mishaps.shift() ?? {};
    const isStored = !point || AFTER_WRITE.includes(point) || (lands && EITHER_WAY.includes(point));
    if (isStored) this.#store(address, id, true, {}, point);
    else if (rival && FIXED.includes(type) && !this.objects.has(id))
      this.#store(address, id, false, { subnet_id: 'theirs' });
    return point ? { error: errorsAbout(words, id)[point] } : 'ok';
  }
}

test('no run leaves two objects for one address, or deletes or imports one that it did not make', async (t) => {
  const seen = { succeeded: 0, imported: 0, deleted: 0, named: 0 };
  const property = fc.asyncProperty(resources, async (generated) => {
    const cloud = new Cloud(new Map(structuredClone(generated).map((it, i) => [`${it.type}.r${i}`, it])));
    const addresses = [...cloud.resources.keys()];
    const { summary, state } = await scripted({
      config: Object.fromEntries(addresses.map((it) => [it, { value: '1', more: cloud.valuesOf(it) }])),
      step: (...args) => cloud.step(...args),
      find: (id) => cloud.objects.get(id)?.values,
    });
    const holds = (condition: unknown, what: string) => {
      if (!condition) throw new Error(`${what}\n${JSON.stringify(summary.failures, null, 2)}`);
    };

    holds(
      cloud.deleted.every(({ isOurs }) => isOurs),
      "Someone else's object was deleted",
    );
    holds(
      !cloud.deleted.some(({ point }) => ANSWER_LOST.includes(point!)),
      'A delete followed a lost answer',
    );
    holds(cloud.deleted.length === summary.counts.destroy, 'The summary miscounts deletes');
    const flags = JSON.stringify([summary.failures.map((it) => it.adopt), summary.notes]);
    for (const address of addresses) {
      const objects = [...cloud.objects.values()].filter((it) => it.address === address);
      holds(objects.length <= 1, `${address} has two objects`);
      holds(!state[address] || objects[0]?.isOurs, `State holds no object of ours at ${address}`);
      holds(state[address] || summary.result === 'failed', `The run succeeded without ${address}`);
      if (state[address] || !objects[0]?.isOurs) continue;
      holds(flags.includes(`--adopt '${address}=`), `Nothing says that ${address} was left behind`);
      seen.named++;
    }
    seen.succeeded += Number(summary.result === 'succeeded');
    seen.imported += summary.counts.import;
    seen.deleted += cloud.deleted.length;
  });
  await fc.assert(property, { seed: 1, numRuns: 200, includeErrorInReport: true });
  // A run that stops at its first error would pass all of the above.
  t.true(
    Object.values(seen).every((count) => count >= 10),
    JSON.stringify(seen),
  );
});
