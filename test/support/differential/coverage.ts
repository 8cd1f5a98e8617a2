// What a comparison really exercised, read from the two runs: a generated feature may well come to nothing.
import { rivalsIn } from './calls.js';
import type { Comparison } from './oracle.js';
import type { Scenario } from './scenario.js';
import { STOPS } from './stops.js';

export const PROVIDER_FAULT = 'the provider refused a call';

export function featuresOf(
  scenario: Scenario,
  { plain, staged, calls }: Comparison,
): Record<string, boolean> {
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
  const failed = (action: string) => staged.steps.some((it) => it.action === action && it.end === undefined);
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

export function stagingOf({
  staged: { events, summary },
  warned,
  stop,
}: Comparison): Record<string, boolean> {
  const passes = events.filter((event) => event.type === 'pass-start');
  const planned = summary.plan?.passes.length ?? 0;
  const noted = (text: RegExp) =>
    [...(summary.plan?.notes ?? []), ...summary.notes].some((it) => text.test(it.text));
  const did = (activity: RegExp) => events.some((it) => it.type === 'activity' && activity.test(it.text));
  const deferred = summary.plan?.stages.some((stage) => stage.deferred.length > 0) ?? false;
  return {
    'staged: several passes, retries aside': passes.length > 1 && (planned > 1 || deferred),
    'three passes or more, retries aside': passes.length > 2 && planned > 2,
    'stages merged around a delete': noted(/are merged/),
    'pulled in from a later stage': noted(/pulls that in/),
    'a lane bore on the changes': (summary.plan?.lanes.length ?? 0) > 0,
    'a pass with limited parallelism': passes.some(({ parallelism }) => parallelism !== undefined),
    'a gate opened': events.some((it) => it.type === 'gate' && it.phase === 'open'),
    'deferred blocks': deferred,
    'stopped before a delete under deferred instances': warned,
    'moves recorded first': did(/moves/),
    'outputs refreshed last': did(/outputs up to date/),
    'perpetual diff applied again': noted(/^Applied again/),
    'a write was held': events.some(({ type }) => type === 'held'),
    retried: events.some(({ type }) => type === 'retry'),
    ...Object.fromEntries(Object.values(STOPS).map((name) => [name, name === stop])),
  };
}
