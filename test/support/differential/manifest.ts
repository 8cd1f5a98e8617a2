// A manifest over the generated resources.
import { FLEET_STAGE } from './arrange.js';
import { withChecks } from './checks.js';
import type { Genes } from './genes.js';
import { blockOf, callsTo, instancesOf, local, pick, type Resource } from './layout.js';
import type { Lane, Scenario, Stage } from './scenario.js';
import { keyText } from './stages.js';

function selector(resource: Resource): string {
  const { selector } = resource.genes;
  const [module] = callsTo(resource.scope);
  if (selector === 'pattern') return `${local(resource)}*`;
  if (selector === 'all but this') return module ? `module.${module.name}.*` : `${resource.genes.type}.*`;
  if (selector === 'module' && module) return `module.${module.name}`;
  return (selector === 'instance' && instancesOf(resource).at(-1)) || blockOf(resource);
}

const isByParent = ({ chosen }: Genes) => chosen[0] % 2 === 1;

const membersOf = (genes: Genes, resources: Resource[]) =>
  resources.filter((it) => it.genes.inLane && genes.manifest.includes('lane'));

/** The manifest's lane, in the form that the oracle reads. */
export const laneOf = (genes: Genes, resources: Resource[]): Lane => ({
  names: membersOf(genes, resources).map(({ label }) => label),
  byParent: isByParent(genes),
});

/** The targets of the fleet's stages, by the stage's number, and its keys on either day. */
function fleetOf({ fleet }: Genes, resources: Resource[], bothDays: Resource[]) {
  const labels = resources.filter((it) => it.genes.inFleet).map(({ label }) => label);
  const instances = bothDays.filter((it) => labels.includes(it.label)).flatMap(instancesOf);
  const keys = [...new Set(instances.map((address) => address.replace(/^.*?(\[.*?\]).*/, '$1')))].sort();
  const [first = keys[0], ...others] = new Set(fleet.order.flatMap((choice) => pick(keys, choice) ?? []));
  const members = resources.filter((it) => it.genes.inFleet);
  const moduleOf = ({ scope }: Resource) => `module.${callsTo(scope)[0].name}`;
  const blocks =
    keys.length === 0 ? [] : [...new Set(members.map(fleet.of === 'modules' ? moduleOf : blockOf))];
  // A block that is new, or gone, may lack a key that the others have.
  const having = (key: string) =>
    members.filter(({ label }) =>
      bothDays.some((it) => it.label === label && it.present && it.keys.includes(key)),
    );
  const named = (key: string) =>
    (fleet.of === 'modules' ? blocks : having(key).map(blockOf)).map((block) => block + key);
  const byStages = [named(first), others.length > 0 ? named(others[0]) : blocks];
  const order = fleet.order.length > 0 ? [first, ...others].map((key = '') => keyText(key)) : undefined;
  return {
    targets: (stage: number) =>
      (fleet.parted === 'by stages' ? byStages : [blocks])[stage - FLEET_STAGE] ?? [],
    keys: keys.map(keyText),
    rollout: fleet.parted === 'by a rollout' && keys.length > 0 ? { order, batch: fleet.batch } : undefined,
  };
}

function stagesOf(genes: Genes, resources: Resource[], bothDays: Resource[]): Stage[] {
  if (!genes.manifest.includes('stages')) return [];
  const fleet = fleetOf(genes, resources, bothDays);
  const stages = genes.stages
    .map((stage, i) => {
      const own = resources.filter((it) => it.genes.stage === i && !it.genes.inFleet);
      return { stage, i, own, targets: [...new Set([...own.map(selector), ...fleet.targets(i)])] };
    })
    .filter(({ targets }) => targets.length > 0)
    .map(({ stage, i, own, targets }, place, [first]) => {
      const exclude = own.filter((it) => it.genes.selector === 'all but this').map(blockOf);
      const needs = { 'the one above': undefined, none: [], 'the first': [`s${first.i}`] }[stage.needs];
      return {
        genes: stage,
        stage: {
          name: `s${i}`,
          needs: place === 0 ? undefined : needs,
          targets,
          exclude: exclude.length > 0 ? exclude : undefined,
          parallelism: stage.parallelism,
          ignore_delete_order: (genes.checkpoints && stage.ignoreDeleteOrder) || undefined,
          rollout: i === FLEET_STAGE ? fleet.rollout : undefined,
        },
      };
    });
  return withChecks(stages, genes, fleet.keys);
}

/** `resources` are those that a manifest may name: in the configuration, or in state. */
export function manifest(genes: Genes, resources: Resource[], bothDays: Resource[]): Scenario['manifest'] {
  const stages = stagesOf(genes, resources, bothDays);
  // The members have parents that are equal, different, unknown or absent.
  const parent = (it: Resource) => (it.genes.type === 'terraform_data' ? 'input' : 'parent');
  const members = membersOf(genes, resources).map((it) => [
    `${local(it)}*`,
    isByParent(genes) ? [parent(it)] : [],
  ]);
  if (stages.length + members.length === 0) return undefined;
  const guarded = genes.protects ? pick(resources, genes.chosen[0]) : undefined;
  return {
    version: 1,
    // A resource can be refused in a read, a delete, a create and a repeated update, and all count as its attempts.
    retry: { attempts: 12 },
    protect: guarded && [blockOf(guarded)],
    stages: stages.length > 0 ? stages : undefined,
    lanes: members.length > 0 ? [{ name: 'lane', members: Object.fromEntries(members) }] : undefined,
  };
}
