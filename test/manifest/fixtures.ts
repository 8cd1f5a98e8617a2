import { parseManifest } from '../../src/manifest/parse.js';
import type { Manifest } from '../../src/manifest/types.js';

/** Uses every key. */
export const SAMPLE = `# Für den Workspace
version: 1
stages:
  - name: workspace
    targets: [azurerm_databricks_workspace.this]
  - name: links
    targets: ["azurerm_private_endpoint.*", 'azurerm_subnet.this["süd"]']
    parallelism: 1
  - name: objects
    needs: [workspace, links]
    providers: [databricks.workspace]
    exclude: ["databricks_metastore.*"]
    deferred: create
    wait_for:
      - http: \${output.url}/login.html
        successes: 3
        timeout: 1m30s
        interval: 500ms
      - command: [./check-dns.sh, "\${output.zone.name}"]
    retry: { attempts: 8 }
  - name: regions
    targets: [module.region]
    optional_keys: true
    ignore_delete_order: true
    rollout: { order: [canary, 0], batch: [1, 25%], bake: 10m }
    before: [[./drain.sh, "\${each.key}"]]
    verify:
      - http: \${module.region[each.key].azurerm_public_ip.this.fqdn}/health
    finally: [[./undrain.sh, "\${each.key}"]]
protect: ["azurerm_mssql_database.*", module.data]
destroy: { before: [[./unlock.sh]], after: [[./notify.sh]], finally: [[./lock.sh]] }
retry: { attempts: 5, delay: 5s, max_delay: 2m, budget: 30m }
lanes:
  - name: gateway
    width: 3
    members:
      "azurerm_api_management_backend.*": [resource_group_name, api_management_name]
errors:
  - match: our proxy is restarting
    class: network
    targets: ["databricks_*"]
leftovers:
  replace: [azurerm_private_endpoint]
`;

/** What a manifest says, apart from where it says it. */
export function meaning(manifest: Manifest): unknown {
  const json = JSON.stringify(manifest, (key, value) => {
    if (key === 'at' || key === 'source') return undefined;
    return value instanceof RegExp ? String(value) : (value?.text ?? value);
  });
  return JSON.parse(json);
}

export const parse = (text: string) => parseManifest(text, 'stages.yaml');

/** The first of `lines` is line 3, and its key is in column 5. */
export const stage = (...lines: string[]) =>
  ['stages:', '  - name: a', ...lines.map((line) => `    ${line}`)].join('\n');
/** The line is line 4. */
export const withTarget = (line: string) => stage('targets: a.b', line);
