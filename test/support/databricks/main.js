#!/usr/bin/env node
// A STAND-IN for the Databricks provider, which conda-forge does not carry. Terraform starts this file.
// Plain JavaScript, because it starts several times for each plan.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from '../plugin/server.js';
import { methods } from './provider.js';

if (process.env.PLUGIN_CLIENT_CERT) {
  throw new Error('The stand-in Databricks provider has no TLS. Set TF_DISABLE_PLUGIN_TLS=1.');
}

// An interrupt is Terraform's to handle.
process.on('SIGINT', () => {});

const { handshake, close } = await serve({
  path: join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? tmpdir(), `plugin${process.pid}`),
  protocol: 6,
  methods,
  onShutdown() {
    close();
    process.exit();
  },
});
console.log(handshake);
