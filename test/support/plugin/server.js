// Serves a provider's methods to Terraform: gRPC, which here is one message each way over HTTP/2.
import { once } from 'node:events';
import { createServer } from 'node:http2';
import { decodeMessage, encodeMessage, messages, renamedSince5 } from './messages.js';

const OK = 0;
const UNIMPLEMENTED = 12;
/** A message starts with a byte for compression and four for its length. */
const PREFIX = 5;

function reply(stream, status, bytes) {
  if (stream.destroyed || stream.closed) return;
  stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': status }));
  if (!bytes) return stream.end();
  const prefix = Buffer.alloc(PREFIX);
  prefix.writeUInt32BE(bytes.length, 1);
  stream.end(Buffer.concat([prefix, bytes]));
}

/** Like a real provider, this does not answer to the other protocol's names. */
function methodAt(path, protocol) {
  const [, service, name] = path.split('/');
  if (service !== `tfplugin${protocol}.Provider`) return undefined;
  if (protocol === 6) return name;
  return Object.values(renamedSince5).includes(name) ? undefined : (renamedSince5[name] ?? name);
}

/**
 * Listens on the Unix socket at `path`. `methods` go by their names in protocol 6, and one that is left out
 * answers with an empty message. Returns the line for Terraform, and a way to drop every connection.
 */
export async function serve({ path, protocol, methods, onShutdown }) {
  const sessions = new Set();
  const server = createServer();
  server.on('session', (session) => sessions.add(session));
  server.on('stream', (stream, headers) => {
    // A caller that goes away is no fault of the provider's.
    stream.on('error', () => {});
    // Without this, Terraform waits two seconds and then kills the plugin.
    if (headers[':path'] === '/plugin.GRPCController/Shutdown') return onShutdown();
    const name = methodAt(headers[':path'], protocol);
    if (!messages[name]) return reply(stream.resume(), UNIMPLEMENTED);
    const [request, response] = messages[name];
    const chunks = [];
    stream.on('data', (chunk) => chunks.push(chunk));
    stream.on('end', async () => {
      if (chunks.length === 0) return;
      const answer = await methods[name]?.(decodeMessage(request, Buffer.concat(chunks).subarray(PREFIX)));
      reply(stream, OK, encodeMessage(response, answer ?? {}));
    });
  });
  await once(server.listen(path), 'listening');
  return {
    handshake: `1|${protocol}|unix|${path}|grpc`,
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}
