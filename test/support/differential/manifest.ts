// A manifest over the generated resources. Its order has nothing to do with their dependencies.
import { CONSTANT_OUTPUT } from './configuration.js';
import type { Genes } from './genes.js';
import { blockOf, callsTo, instancesOf, local, type Resource } from './layout.js';
import type { Lane } from './scenario.js';

const GATES = {
  none: undefined,
  command: [{ command: ['true'] }],
  'command with an output': [{ command: ['test', '-n', `\${output.${CONSTANT_OUTPUT}}`] }],
};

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

/** `resources` are those that a manifest may name: in the configuration, or in state. */
export function manifest(genes: Genes, resources: Resource[]): object | undefined {
  const stages = genes.stages
    .map((stage, i) => ({ ...stage, name: `s${i}`, own: resources.filter((it) => it.genes.stage === i) }))
    .filter(({ own }) => own.length > 0 && genes.manifest.includes('stages'))
    .map(({ name, needs, parallelism, gate, own }, i, all) => {
      const exclude = own.filter((it) => it.genes.selector === 'all but this').map(blockOf);
      return {
        name,
        needs:
          i === 0 ? undefined : { 'the one above': undefined, none: [], 'the first': [all[0].name] }[needs],
        targets: [...new Set(own.map(selector))],
        exclude: exclude.length > 0 ? exclude : undefined,
        parallelism,
        wait_for: GATES[gate],
      };
    });
  // The members have parents that are equal, different, unknown or absent.
  const parent = (it: Resource) => (it.genes.type === 'terraform_data' ? 'input' : 'parent');
  const members = membersOf(genes, resources).map((it) => [
    `${local(it)}*`,
    isByParent(genes) ? [parent(it)] : [],
  ]);
  if (stages.length + members.length === 0) return undefined;
  return {
    version: 1,
    // A resource can be refused in a read, a delete, a create and a repeated update, and all count as its attempts.
    retry: { attempts: 12 },
    stages: stages.length > 0 ? stages : undefined,
    lanes: members.length > 0 ? [{ name: 'lane', members: Object.fromEntries(members) }] : undefined,
  };
}
