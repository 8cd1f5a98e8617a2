// As much of gRPC as it takes to pass calls on. Messages stay the bytes that they came as.
import {
  constants,
  type ClientHttp2Session,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type ServerHttp2Stream,
} from 'node:http2';

/** A schema or a state can be many megabytes, and should not wait for HTTP/2's flow control. */
export const WINDOW = 1 << 24;
export const SESSION_OPTIONS = { maxSessionMemory: 4096, settings: { initialWindowSize: WINDOW } };

const HEADERS = { ':status': 200, 'content-type': 'application/grpc' };
const FRAME_HEADER = 5;
export const STATUS = { unknown: 2, unimplemented: 12, unavailable: 14 };

export interface GrpcRequest {
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Answer {
  body: Buffer;
  trailers: OutgoingHttpHeaders;
}

export const ignore = (): void => undefined;

export const isOk = ({ trailers }: Answer): boolean => String(trailers['grpc-status']) === '0';

/** The protobuf message in a request or an answer. Empty if there is none, or if it is compressed. */
export const messageOf = ({ body }: { body: Buffer }): Buffer =>
  body.subarray(body[0] === 0 ? FRAME_HEADER : body.length);

function framed(message: Uint8Array): Buffer {
  const body = Buffer.concat([Buffer.alloc(FRAME_HEADER), message]);
  body.writeUInt32BE(message.length, 1);
  return body;
}

export function success(message: Uint8Array = new Uint8Array()): Answer {
  return { body: framed(message), trailers: { 'grpc-status': '0' } };
}

export function failure(status: number, text: string): Answer {
  const trailers = { 'grpc-status': String(status), 'grpc-message': encodeURIComponent(text) };
  return { body: Buffer.alloc(0), trailers };
}

/** A call that takes no arguments. */
export function emptyRequest(path: string): GrpcRequest {
  const headers = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
  return { headers, body: framed(new Uint8Array()) };
}

/** Terraform reports this as "Plugin did not respond". */
const LOST = failure(STATUS.unavailable, 'the provider closed its connection');

/** An answer without a message has its status among the headers. */
function statusIn(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('grpc-')));
}

/** Never resolves if Terraform gives the call up before it is whole. */
export function receive(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<GrpcRequest> {
  const chunks: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => chunks.push(chunk));
  return new Promise((resolve) => stream.on('end', () => resolve({ headers, body: Buffer.concat(chunks) })));
}

/** For a call that answers with a stream of messages. */
export function eachMessage(stream: NodeJS.ReadableStream, take: (message: Buffer) => void): void {
  let unread = Buffer.alloc(0);
  stream.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= FRAME_HEADER) {
      const end = FRAME_HEADER + unread.readUInt32BE(1);
      if (unread.length < end) return;
      take(unread.subarray(FRAME_HEADER, end));
      unread = unread.subarray(end);
    }
  });
}

export function reply(stream: ServerHttp2Stream, { body, trailers }: Answer): void {
  if (stream.destroyed || stream.closed) return;
  if (!stream.headersSent) stream.respond(HEADERS, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers(trailers));
  stream.end(body);
}

/**
 * Calls a provider. The call is cancelled if Terraform cancels its own, `origin`. With `live`, each message of the
 * answer is passed to Terraform as it comes, and only the status is returned.
 */
export function send(
  session: ClientHttp2Session,
  { headers, body }: GrpcRequest,
  origin?: ServerHttp2Stream,
  live = false,
): Promise<Answer> {
  if (session.destroyed || session.closed || origin?.destroyed) return Promise.resolve(LOST);
  const stream = session.request(headers);
  const chunks: Buffer[] = [];
  let trailers = LOST.trailers;
  const cancel = () => stream.close(constants.NGHTTP2_CANCEL);
  origin?.once('close', cancel);
  if (live) origin?.respond(HEADERS, { waitForTrailers: true });
  stream.on('response', (first) => (trailers = 'grpc-status' in first ? statusIn(first) : trailers));
  stream.on('trailers', (last: IncomingHttpHeaders) => (trailers = statusIn(last)));
  stream.on('data', (chunk: Buffer) => (live ? origin?.write(chunk) : chunks.push(chunk)));
  stream.on('error', ignore).end(body);
  return new Promise((resolve) =>
    stream.on('close', () => {
      origin?.off('close', cancel);
      resolve({ body: Buffer.concat(trailers === LOST.trailers ? [] : chunks), trailers });
    }),
  );
}
