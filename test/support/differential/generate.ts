// From genes to a scenario.
import { testTool } from '../toolchain.js';
import { arranged } from './arrange.js';
import { configuration } from './configuration.js';
import { failsInProvisioner, type Genes } from './genes.js';
import { blockOf, callsTo, instancesOf, layout, pick, type Layout, type Resource } from './layout.js';
import { laneOf, manifest } from './manifest.js';
import type { Scenario } from './scenario.js';

export interface Variant {
  /** Whether provisioners fail too, and not only the provider. */
  provisioners: boolean;
  relay: boolean;
}

export function generate(drawn: Genes, { provisioners, relay }: Variant): Scenario {
  const genes = arranged(drawn);
  const [one, two] = [layout(genes, 'day one'), layout(genes, 'day two')];
  const features = {
    removed: testTool !== 'terraform-1.5.7',
    // There is no -target workaround for these modes.
    unknownCounts: genes.command !== '-refresh-only' && genes.command !== '-destroy',
    provisioners,
    plansAgain: provisioners || !relay || genes.resources.some((it) => it.halfDone),
    outputsChange: genes.edit.includes('outputs'),
  };
  const damaged = (damage: string) =>
    one.resources.filter((it) => it.genes.damage === damage).flatMap((it) => instancesOf(it).slice(-1));
  const nameable = two.resources.filter(
    (it, i) =>
      it.present || (blockOf(it) === blockOf(one.resources[i]) && instancesOf(one.resources[i]).length > 0),
  );
  const isFlaky = (it: Resource) => provisioners && failsInProvisioner(it.genes);
  const faults = two.resources
    .filter(isFlaky)
    .flatMap(({ label, genes: { failures } }) =>
      (['create', 'destroy'] as const).map((when) => ({ name: label, when, times: failures[when] })),
    );
  // Without the relay each refusal costs a plan and an apply, so such a case has fewer.
  const refusals = two.resources
    .filter((it) => relay || it.genes.failsIn === 'provider')
    .filter((it) => it.genes.type === 'scriptable_thing' && !isFlaky(it))
    .flatMap(({ label, genes: { refusals, halfDone } }) =>
      (['create', 'update', 'delete', 'read'] as const).map((action) => ({
        name: label,
        action,
        times: refusals[action],
        // Without the relay, azstage rightly stops at a failed update whose values reached state.
        state: halfDone && (action === 'create' || (action === 'update' && relay)),
      })),
    );
  const written = manifest(genes, nameable, [...one.resources, ...two.resources]);
  const pauses = genes.until && genes.approval === 'saved plan' && genes.command === 'apply';
  return {
    before: configuration(one, features),
    tainted: damaged('tainted'),
    deposed: damaged('deposed'),
    after: configuration(two, features),
    manifest: written,
    flags: flags(genes, one, two),
    approval: genes.approval,
    until: pauses ? pick(written?.stages ?? [], genes.chosen[0])?.name : undefined,
    resumes: genes.resumes && genes.approval === 'saved plan',
    deferred: genes.approval === 'prompt' ? undefined : genes.deferred,
    faults: faults.filter(({ times }) => times > 0),
    refusals: refusals.filter(({ times }) => times > 0),
    collisions: genes.collisions,
    lane: laneOf(genes, nameable),
    protocol: genes.protocol,
    relay,
  };
}

function flags({ command, chosen }: Genes, one: Layout, two: Layout): string[] {
  const existing = one.resources.flatMap(instancesOf);
  const lasting = two.resources.flatMap(instancesOf).filter((address) => existing.includes(address));
  const some = (flag: string, options: string[]) => [
    ...new Set(chosen.flatMap((choice) => pick(options, choice) ?? []).map((it) => `${flag}=${it}`)),
  ];
  const moves = (it: Resource, i: number) =>
    it.by !== one.resources[i].by || blockOf(it) !== blockOf(one.resources[i]);
  const ways = (it: Resource) => {
    const [module] = callsTo(it.scope);
    return [module ? `module.${module.name}` : blockOf(it), ...instancesOf(it).slice(0, 1)];
  };
  // Terraform refuses targets that leave a move out.
  const targets = two.resources.some(moves) ? [] : some('-target', two.resources.slice(1).flatMap(ways));
  const replaces = some('-replace', lasting);
  const choices = { apply: [], '-target': targets, '-replace': replaces, both: [...targets, ...replaces] };
  return command in choices ? choices[command as keyof typeof choices] : [command];
}
