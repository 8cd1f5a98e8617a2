// Cuts one synthetic plan into passes and prints the cost. It is a process of its own, so that its memory is its own.
import assert from 'node:assert/strict';
import { parseManifest } from '../dist/manifest/parse.js';
import { inferStages } from '../dist/plan/stages/infer.js';
import { Membership } from '../dist/plan/stages/membership.js';
import { schedule } from '../dist/plan/schedule.js';
import { firstThatFit, fitsCommandLine, targetsFor } from '../dist/plan/targets.js';
import { changesOf } from '../dist/plan/work.js';
import { targetBytes } from '../dist/terraform/argv.js';
import { Dependencies, parseGraph } from '../dist/terraform/graph.js';
import { NO_LIFECYCLES } from '../dist/terraform/lifecycles.js';
import { parsePlan } from '../dist/terraform/plan-json.js';

const [shape, size] = [process.argv[2], Number(process.argv[3])];
const ROLLOUT = "stages: [{ name: teams, targets: ['module.team'], rollout: { batch: 10% } }]";
const STAGES = `
stages:
  - { name: workspaces, targets: ['azurerm_databricks_workspace.*'] }
  - { name: links, targets: ['azurerm_private_endpoint.*'] }`;

// Each team has a workspace, three endpoints and a role assignment; every tenth workspace is replaced.
const entries = [];
const edges = new Set();
for (let team = 0; team < size / 5; team++) {
  const [module, key] =
    shape === 'blocks' ? [`module.team_${team}`, ''] : ['module.team', `["team-${team}"]`];
  const id = `/subscriptions/s/resourceGroups/g/providers/Microsoft.Databricks/workspaces/ws${team}`;
  const add = (name, actions, after, parent) => {
    entries.push({ address: `${module}${key}.${name}`, change: { actions, before: null, after } });
    const dependency = parent ? `${module}.${parent} (expand)` : String.raw`provider[\"a/b/azurerm\"]`;
    edges.add(`"[root] ${module}.${name} (expand)" [shape = "box"]`);
    edges.add(`"[root] ${module}.${name} (expand)" -> "[root] ${dependency}"`);
  };
  const workspace = 'azurerm_databricks_workspace.this';
  add(workspace, shape === 'blocks' && team % 10 === 0 ? ['delete', 'create'] : ['update'], { id });
  const link = { private_service_connection: [{ private_connection_resource_id: id }] };
  for (const name of ['ui', 'auth', 'backend'])
    add(`azurerm_private_endpoint.${name}`, ['create'], link, workspace);
  add('azurerm_role_assignment.owner', ['create'], { scope: id }, workspace);
}
const [json, dot] = [JSON.stringify({ resource_changes: entries }), [...edges].join('\n')];
const manifest = parseManifest(shape === 'rollout' ? ROLLOUT : STAGES, 'stages.yaml');

const start = performance.now();
const graph = parseGraph(dot);
const work = {
  changes: parsePlan(json).changes,
  unchanged: [],
  deferred: new Map(),
  graph,
  stateGraph: new Dependencies([], []),
  lifecycles: NO_LIFECYCLES,
  manifest,
  membership: new Membership(manifest),
  inferred: inferStages(graph, manifest),
  destroy: false,
  targets: [],
  contended: new Set(),
  relayed: () => true,
};
const { passes, ties, refusals } = schedule(work);
assert.deepEqual(refusals, []);

/** The targets of a pass's first apply. The last pass has none. */
function targetsOf({ items }, index) {
  const targetsWith = (some) => {
    const own = new Set(changesOf(some));
    const later = changesOf(passes.slice(index).flatMap((it) => it.items)).filter((it) => !own.has(it));
    const around = { ...work, later, done: new Set(), repeating: new Set(), dataSources: [], reads: [] };
    return targetsFor([...own], around);
  };
  const all = targetsWith(items);
  return fitsCommandLine(all) ? all : targetsWith(firstThatFit(items, ties, work));
}
const commands = passes.slice(0, -1).map(targetsOf);
const ms = performance.now() - start;

const bytes = (targets) => targets.reduce((sum, target) => sum + targetBytes(target), 0);
console.log(
  JSON.stringify({
    ms,
    mib: process.resourceUsage().maxRSS / 1024,
    passes: passes.length,
    changes: passes.reduce((sum, pass) => sum + pass.items.length, 0),
    targets: commands.reduce((a, b) => (bytes(b) > bytes(a) ? b : a)),
  }),
);
