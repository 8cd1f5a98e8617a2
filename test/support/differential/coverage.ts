// What a comparison really exercised, read from the two runs: a generated feature may well come to nothing.
import { rivalsIn } from './calls.js';
import type { Comparison } from './oracle.js';
import { batchesIn } from './rollouts.js';
import { hasCheckpoint } from './scenario.js';

export const PROVIDER_FAULT = 'the provider refused a call';

export function featuresOf({ facts, calls }: Comparison): Record<string, boolean> {
  const { scenario, plain } = facts;
  const { flags = [], approval, deposed = [], after } = scenario;
  const changes = plain.stream.flatMap(({ change }) => change ?? []);
  const planned = (action: string) => changes.some((it) => it.action === action);
  const because = (reason: RegExp) => changes.some((it) => reason.test(it.reason ?? ''));
  const at = (address: RegExp) => changes.some((it) => address.test(it.resource.addr));
  const flagged = (flag: string) => flags.some((it) => it.split('=')[0] === flag);
  const source = (address: string) => {
    const name = /(?:terraform_data|scriptable_thing)\.(\w+)/.exec(address)?.[1];
    return (
      new RegExp(`^resource "\\w+" "${name}" {$[^]*?^}`, 'm').exec(Object.values(after).join('\n'))?.[0] ?? ''
    );
  };
  const createdFirst = plain.steps.filter(({ action, address, start }) =>
    plain.steps.some((it) => action === 'create' && it.name === `delete ${address}` && it.start > start),
  );
  const failed = (action: string) => facts.steps.some((it) => it.action === action && it.end === undefined);
  const refused = (action: string) => calls.some((it) => it.action === action && it.error);
  const writes = calls.filter(({ action }) => action !== 'read');
  return {
    create: planned('create'),
    update: planned('update'),
    replace: planned('replace'),
    delete: planned('delete'),
    'count or for_each shrinks': because(/count_index|each_key/),
    'keyed module': at(/module\.\w+\[/),
    'nested module': at(/module\..*module\./),
    create_before_destroy: createdFirst.length > 0,
    'create_before_destroy, inherited': createdFirst.some((it) => !/create_before/.test(source(it.address))),
    'deposed object': deposed.length > 0 && plain.steps.some(({ name }) => name.includes('deposed')),
    'tainted object': because(/tainted/),
    replace_triggered_by: because(/triggered/),
    moved: changes.some((it) => it.previous_resource),
    import: changes.some((it) => it.importing),
    removed: planned('remove'),
    'perpetual diff': changes.some((it) => /(uuid|timestamp)\(\)/.test(source(it.resource.addr))),
    'no resource changes': changes.length === 0,
    'unknown count': plain.workaround,
    '-target': flagged('-target'),
    '-replace': because(/requested/) && flagged('-replace'),
    '-refresh-only': flagged('-refresh-only'),
    '-destroy': flagged('-destroy'),
    'saved plan': approval === 'saved plan',
    'no manifest': !scenario.manifest,
    'an order to keep': plain.constraints.length > 0,
    'an order to keep around a delete': plain.constraints.flat().some((name) => name.startsWith('delete')),
    'no relay': scenario.relay === false,
    'protocol 5': scenario.protocol === 5,
    [PROVIDER_FAULT]: calls.some(({ error }) => error),
    'a create was refused': refused('create'),
    'an update was refused': refused('update'),
    'a delete was refused': refused('delete'),
    'a read was refused': refused('read'),
    'writes collided': writes.some((it) => it.collided),
    'writes shared a strict lane': rivalsIn(scenario, writes).some(([a, b]) => !a.error && !b.error),
    'Terraform saw a create fail': failed('create'),
    'Terraform saw an update fail': failed('update'),
    'Terraform saw a delete fail': failed('delete'),
  };
}

export function stagingOf({ facts, staged: { events }, excuses }: Comparison): Record<string, boolean> {
  const { runs, stages, scenario, steps } = facts;
  const applies = runs.flatMap((run) => run.applies);
  const passes = applies.filter((it) => it.steps.length > 0 && !it.faulted);
  const checks = runs.flatMap((run) => run.checks);
  const shown = runs[0].summary.plan;
  const ran = (kind: string, passed: boolean) =>
    checks.some((it) => it.kind === kind && it.passed === passed);
  const hasBatches = (target: RegExp) =>
    stages.all.some(
      (stage) => target.test(stage.targets[0]) && runs.some((run) => batchesIn(facts, run, stage).length > 1),
    );
  const byKey = steps.filter(
    ({ address }) => stages.of(address) && !stages.rolloutKey(address) && stages.partingKeys(address)[0],
  );
  const waited = (it: (typeof steps)[number]) =>
    facts.mayWait(it) &&
    checks.some(({ place, stage }) => place < it.start && stage !== stages.of(it.address)?.name);
  return {
    'several passes, retries aside': passes.length > 1,
    'three passes or more, retries aside': passes.length > 2,
    'no checkpoint': !hasCheckpoint(scenario),
    'a gate opened': ran('gate', true),
    'a gate was shut': ran('gate', false),
    'a verify passed': ran('verify', true),
    'a verify failed': ran('verify', false),
    'a before hook ran': ran('before', true),
    'an after hook ran': ran('after', true),
    'a finally hook ran': ran('finally', true),
    'another run wrote the state': checks.some(({ conduct }) => conduct === 'writes the state'),
    'stages parted a block by key': new Set(byKey.map(({ address }) => stages.of(address))).size > 1,
    'a rollout of modules, in several batches': hasBatches(/^module/),
    'a rollout of resources, in several batches': hasBatches(/^(?!module)/),
    'a batch baked': events.some(({ type }) => type === 'bake'),
    '--until, then --resume': runs.length > 1 && runs[0].summary.result === 'succeeded',
    'a failure, then --resume': runs.slice(0, -1).some(({ summary }) => summary.result === 'failed'),
    'a change outside its stage': shown?.passes.some(({ outside = [] }) => outside.length > 0) ?? false,
    'a delete that follows a change behind a check': steps.some(waited),
    "Terraform's order gave way to different keys": excuses.includes('different keys'),
    "Terraform's order gave way to stage order": excuses.includes('stage order'),
    "Terraform's order gave way to ignore_delete_order": excuses.includes('ignore_delete_order'),
    'deferred blocks': shown?.stages.some(({ deferred }) => deferred.length > 0) ?? false,
    'a never-ending diff applied again': runs.some((it) =>
      it.summary.writes?.some(({ extra }) => extra === 'repeat'),
    ),
    'a lane bore on the changes': (shown?.lanes.length ?? 0) > 0,
    'a write was held': events.some(({ type }) => type === 'held'),
    retried: events.some(({ type }) => type === 'retry'),
    'a pass was planned again': applies.some(({ faulted }) => faulted),
  };
}
