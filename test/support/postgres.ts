// A throwaway PostgreSQL on loopback, for Terraform's `pg` backend.
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { toolPath } from './toolchain.js';

const HOST = '127.0.0.1';
const NOBODY = 65534;

async function freePort() {
  const server = createServer();
  await once(server.listen(0, HOST), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function startPostgres() {
  const home = mkdtempSync(join(tmpdir(), 'azstage-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const options = { ...user, cwd: home, env: { LC_ALL: 'C' } };
  if (user) chownSync(home, user.uid, user.gid);
  const bin = dirname(toolPath('postgresql'));
  if (user && (await execa(join(bin, 'initdb'), ['--version'], { ...options, reject: false })).failed) {
    rmSync(home, { recursive: true });
    // A copy elsewhere would not help, because conda-forge's build has its folder compiled in.
    throw new Error(
      `PostgreSQL runs as "nobody", who cannot run it from ${bin}. Move the checkout to a folder that every user may enter, or run the tests as another user than root.`,
    );
  }

  const run = (program: string, ...args: string[]) =>
    execa(join(bin, program), ['--pgdata=data', ...args], options);
  await run('initdb', '--username=test', '--auth=trust', '--no-sync');
  const port = await freePort();
  const settings = `-h ${HOST} -p ${port} -c unix_socket_directories= -c fsync=off`;
  await run('pg_ctl', 'start', '--log=log', '--timeout=300', `--options=${settings}`);

  let schemas = 0;
  return {
    /** A `backend` block with an empty state of its own. */
    backend: () => `
terraform {
  backend "pg" {
    conn_str    = "postgres://test@${HOST}:${port}/postgres?sslmode=disable"
    schema_name = "state${++schemas}"
  }
}
`,
    async stop() {
      await run('pg_ctl', 'stop', '--mode=immediate');
      rmSync(home, { recursive: true });
    },
  };
}
