// The simulator's sockets, all on loopback: HTTPS for Azure, and a proxy that lets nothing through.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import type { Body, Reply } from './call.js';

const loopback = '127.0.0.1';

const certificate = await generate([{ name: 'commonName', value: 'azstage simulator' }], {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: [
    { name: 'basicConstraints', cA: true },
    { name: 'subjectAltName', altNames: [{ type: 7, ip: loopback }] },
  ],
});

export const certificatePem = certificate.cert;

export interface Listener {
  /** Address and port. */
  host: string;
  close(): void;
}

async function listen(server: http.Server): Promise<Listener> {
  await once(server.listen(0, loopback), 'listening');
  return {
    host: `${loopback}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function send(response: http.ServerResponse, { status, body, headers }: Reply) {
  if (status === 0) return void response.destroy();
  const html = typeof body === 'string';
  const type = html ? 'text/html' : 'application/json; charset=utf-8';
  response.writeHead(status, { 'Content-Type': type, ...headers }).end(html ? body : JSON.stringify(body));
}

/** A request as it was sent, for a service that does not speak JSON. */
export interface Sent {
  headers: http.IncomingHttpHeaders;
  bytes: Buffer;
}

/** A request without a JSON body has its query for one. */
export function serve(answer: (method: string, path: string, body: Body, sent: Sent) => Promise<Reply>) {
  const server = https.createServer({ key: certificate.private, cert: certificate.cert });
  server.on('request', async (request, response) => {
    const url = new URL(`https://${loopback}${request.url}`);
    const bytes = await buffer(request).catch(() => undefined);
    if (bytes === undefined) return; // The client was killed in mid-request.
    const content = bytes.toString();
    const sent = { headers: request.headers, bytes };
    const body = content.startsWith('{') ? JSON.parse(content) : Object.fromEntries(url.searchParams);
    send(response, await answer(request.method ?? 'GET', decodeURIComponent(url.pathname), body, sent));
  });
  return listen(server);
}

/** Go sends everything but loopback traffic to its proxy, so this sees any try to leave the machine. */
export function serveDeadEnd(record: (address: string) => void) {
  const server = http.createServer((request, response) => {
    record(String(request.url));
    response.writeHead(403).end();
  });
  server.on('connect', (request, socket) => {
    record(String(request.url));
    socket.destroy();
  });
  return listen(server);
}
