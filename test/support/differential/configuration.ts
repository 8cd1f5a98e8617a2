// Writes one day's layout as Terraform files.
import { armId } from '../azure/ids.js';
import { flaky } from './faults.js';
import { failsInProvisioner } from './genes.js';
import { callsTo, holdsOn, instancesOf, local, pick, type Layout, type Resource } from './layout.js';
import { block, Modules, repetitionOf } from './modules.js';
import type { Texts } from './scenario.js';

export interface Features {
  /** Terraform 1.5 has no `removed` block. */
  removed: boolean;
  unknownCounts: boolean;
  provisioners: boolean;
  /** Whether a write can fail in a way that takes another plan. */
  plansAgain: boolean;
  outputsChange: boolean;
}

/** A root output that depends on nothing, so that a gate can always read it. */
export const CONSTANT_OUTPUT = 'constant';

const list = (items: string[]) => `[${items.join(', ')}]`;
const argument = (name: string, items: string[]) => (items.length > 0 ? [`${name} = ${list(items)}`] : []);

export function configuration(layout: Layout, features: Features): Texts {
  const { root, resources, values, day } = layout;
  const modules = new Modules();
  const version = features.outputsChange ? day : 'fixed';
  modules.add(root, `output "${CONSTANT_OUTPUT}" { value = "${version}" }`);
  if (features.outputsChange) modules.add(root, `output "${day.replace(' ', '_')}_only" { value = 1 }`);

  for (const resource of resources) {
    const { genes, scope, label, formerName } = resource;
    if (resource.present) {
      modules.add(
        scope,
        block(`resource "${genes.type}" "${resource.name}"`, body(resource, layout, features, modules)),
      );
      if (genes.output !== 'none') {
        modules.add(root, `output "${label}" { value = ${modules.read(resource, genes.output, root)} }`);
      }
    }
    if (values === 'day one') continue;
    const [to] = instancesOf(resource);
    if (formerName)
      modules.add(scope, block('moved', [`from = ${genes.type}.${formerName}`, `to = ${local(resource)}`]));
    if (genes.life === 'imported' && to)
      modules.add(root, block('import', [`to = ${to}`, `id = "imported-${label}"`]));
    if (genes.life === 'forgotten' && features.removed) {
      modules.add(scope, block('removed', [`from = ${local(resource)}`, 'lifecycle { destroy = false }']));
    }
  }

  const present = resources.filter((it) => it.present);
  for (const scope of new Set(present.map((it) => it.scope).filter((it) => it.dependsOn))) {
    const start = resources.findIndex((it) => callsTo(it.scope).includes(scope));
    const above = resources.slice(0, start).findLast((it) => it.present && it.scope === scope.parent);
    if (above) modules.pass(scope, `depends_on = [${local(above)}]`);
  }
  return modules.files();
}

function body(resource: Resource, layout: Layout, features: Features, modules: Modules): string[] {
  const { genes, scope, label, keys } = resource;
  const { input, replaceOn, dependsOn, triggers, parent } = links(resource, layout, modules);
  const version = (edit: string) => (genes.edit === edit && layout.values === 'day two' ? '2' : '1');
  if (genes.perpetual === 'uuid replaces') replaceOn.push('uuid()');
  else if (genes.perpetual !== 'none') input.push(`${genes.perpetual}()`);
  if (genes.edit === 'replace') replaceOn.unshift(version('replace'));
  // If a run fails between the two halves of a replacement, Terraform imports the deleted object again.
  const replaceable = !(features.plansAgain && genes.life === 'imported');

  const unknown = features.unknownCounts && genes.unknownCount && resource.by !== 'none';
  if (unknown) modules.add(scope, `resource "terraform_data" "size_${label}" { input = ${keys.length} }`);
  const lifecycle = [
    ...(holdsOn(layout.values, genes.createFirst) ? ['create_before_destroy = true'] : []),
    ...argument('replace_triggered_by', replaceable ? triggers : []),
  ];
  const failing = (['create', 'destroy'] as const).filter(
    (when) => features.provisioners && failsInProvisioner(genes) && genes.failures[when] > 0,
  );
  return [
    ...repetitionOf(resource, unknown ? `terraform_data.size_${label}.output` : undefined),
    ...(genes.type === 'scriptable_thing' ? [`name = "${label}"`, ...parentOf(resource, parent)] : []),
    ...argument('input', [version('update'), ...input]),
    ...argument('triggers_replace', replaceable ? replaceOn : []),
    ...argument('depends_on', dependsOn),
    ...(lifecycle.length > 0 ? [block('lifecycle', lifecycle)] : []),
    ...failing.map((when) => flaky(label, when)),
  ];
}

/** The parent is unknown for as long as one of `awaited` is, but its value is always the same. */
function parentOf({ genes }: Resource, awaited: string[]): string[] {
  if (!genes.parent) return [];
  const id = `"${armId(`Microsoft.Network/virtualNetworks/${genes.parent}`)}"`;
  return [`parent = ${awaited.length > 0 ? `split(" ", format("%s %v", ${id}, ${list(awaited)}))[0]` : id}`];
}

/** A kind of link that Terraform does not allow between these two becomes a plain reference. */
function links(resource: Resource, { resources, values }: Layout, modules: Modules) {
  const { genes, scope } = resource;
  const found = { input: [], replaceOn: [], dependsOn: [], triggers: [], parent: [] } as Record<
    'input' | 'replaceOn' | 'dependsOn' | 'triggers' | 'parent',
    string[]
  >;
  const earlier = resources.slice(0, resources.indexOf(resource));
  const siblings = earlier.filter((it) => it.scope === scope);
  for (const { to, kind, days, sameKey } of genes.links) {
    const source = pick(kind.startsWith('trigger by') && siblings.length > 0 ? siblings : earlier, to);
    if (!source?.present || !holdsOn(values, days)) continue;
    const child = callsTo(source.scope).find(({ parent }) => parent === scope);
    const paired =
      source.by === resource.by && source.by !== 'none' && source.keys.length >= resource.keys.length;
    const key = paired ? `[${source.by === 'count' ? 'count.index' : 'each.key'}]` : source.keys[0];
    const instance = source.scope === scope && source.keys.length > 0 && local(source) + key;
    const read = (attribute: string) =>
      sameKey && paired && instance ? `${instance}.${attribute}` : modules.read(source, attribute, scope);

    if (kind === 'depends_on' && source.scope === scope) found.dependsOn.push(local(source));
    else if (kind === 'depends_on' && child) found.dependsOn.push(`module.${child.name}`);
    else if (kind === 'trigger by resource' && instance)
      found.triggers.push(paired ? instance : local(source));
    else if (kind === 'trigger by attribute' && instance)
      found.triggers.push(`${instance}.${to % 2 ? 'id' : 'input'}`);
    else if (kind === 'one instance' && instance) found.input.push(`${instance}.output`);
    else if (kind === 'parent' && genes.type === 'scriptable_thing' && genes.parent)
      found.parent.push(read('id'));
    else if (kind === 'triggers_replace') found.replaceOn.push(read(to % 2 ? 'output' : 'id'));
    else found.input.push(read(kind === 'output' ? 'output' : 'id'));
  }
  return found;
}
