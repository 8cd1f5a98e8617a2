// examples/rollout on the simulator. Each container group gets a web page on loopback, which its image may break.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resourceGroup } from './azure/ids.js';
import type { Fault } from './azure/index.js';
import { project, type Owner, type ProjectOptions } from './project.js';

/** An image that starts, and then answers every request with an error. */
export const BROKEN = 'shop:2-broken';

export async function rolloutExample(owner: Owner, options: ProjectOptions = {}) {
  const server = createServer((request, response) => {
    const image = live()[String(request.url).split('/')[1] ?? ''];
    response.writeHead(image === undefined ? 404 : image === BROKEN ? 503 : 200).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  owner.teardown(() => server.close().closeAllConnections());

  const down = new Set<string>();
  const outage = { most: 0 };
  const serves: Fault = {
    alter({ id, action, object: { properties } }) {
      const name = id.slice(id.lastIndexOf('/') + 1);
      if (action === 'delete') outage.most = Math.max(outage.most, down.add(name).size);
      else down.delete(name);
      const fqdn = `127.0.0.1:${(server.address() as AddressInfo).port}/${name}`;
      Object.assign(properties?.ipAddress ?? {}, { fqdn });
    },
  };
  const env = { TF_VAR_resource_group_name: resourceGroup, ...options.env };
  const p = await project(owner, {
    fixture: 'examples/rollout',
    azure: { faults: [serves] },
    ...options,
    env,
  });

  /** The image that each container group runs, by its name. */
  function live(): Record<string, string> {
    const running = p.azure
      .objects(/containerGroups/)
      .filter((it) => it.properties?.provisioningState === 'Succeeded');
    return Object.fromEntries(
      running.map(({ name, properties }) => [name, properties?.containers[0].properties.image]),
    );
  }

  /** How many regions were down at once since the last call. */
  function mostDown() {
    const { most } = outage;
    outage.most = 0;
    return most;
  }
  return Object.assign(p, { live, mostDown });
}
