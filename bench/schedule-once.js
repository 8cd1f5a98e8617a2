// Schedules one synthetic plan and prints the cost. It is a process of its own, so that its memory is its own.
import { parseManifest } from '../dist/manifest/parse.js';
import { inferStages } from '../dist/plan/stages/infer.js';
import { Membership } from '../dist/plan/stages/membership.js';
import { schedule } from '../dist/plan/schedule.js';
import { targetBytes } from '../dist/terraform/argv.js';
import { Dependencies, parseGraph } from '../dist/terraform/graph.js';
import { parsePlan } from '../dist/terraform/plan-json.js';

const [shape, size] = [process.argv[2], Number(process.argv[3])];
const MANIFEST = `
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
const manifest = parseManifest(MANIFEST, 'stages.yaml');

const start = performance.now();
const graph = parseGraph(dot);
const { steps } = schedule({
  changes: parsePlan(json).changes,
  deferred: new Map(),
  graph,
  stateGraph: new Dependencies([], []),
  manifest,
  membership: new Membership(manifest),
  inferred: inferStages(graph, manifest),
  destroy: false,
  held: new Set(),
  failedStages: new Set(),
  retrying: new Set(),
  contended: new Set(),
  relayed: () => true,
  mayEndUntargeted: true,
  piecemeal: new Set(),
});
const ms = performance.now() - start;

const passes = steps.flatMap((step) => step.passes);
const bytes = ({ targets = [] }) => targets.reduce((sum, target) => sum + targetBytes(target), 0);
const longest = passes.reduce((a, b) => (bytes(b) > bytes(a) ? b : a));
console.log(
  JSON.stringify({
    ms,
    mib: process.resourceUsage().maxRSS / 1024,
    passes: passes.length,
    changes: passes.reduce((sum, pass) => sum + pass.changes.length, 0),
    targets: longest.targets ?? [],
  }),
);
