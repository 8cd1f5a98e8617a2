// One process of a provider, and the connection to it.
import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { connect, type ClientHttp2Session, type ServerHttp2Stream } from 'node:http2';
import { createConnection } from 'node:net';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { stampOf, type Executable } from '../packages/verify.js';
import { eachMessage, emptyRequest, ignore, isOk, send, SESSION_OPTIONS, WINDOW } from '../protocol/grpc.js';
import type { Answer, GrpcRequest } from '../protocol/grpc.js';
import { FIELD, textAt } from '../protocol/messages.js';
import type { Surroundings } from './surroundings.js';
import { ProviderLog, quietEnvironment } from './logs.js';

/** The fixed, public values by which a plugin knows that Terraform started it. */
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2',
  PLUGIN_PROTOCOL_VERSIONS: '5,6',
  PLUGIN_MIN_PORT: '10000',
  PLUGIN_MAX_PORT: '25000',
};
/** How long Terraform itself waits for a provider to start, and for one to exit after it was asked to. */
const [START_MS, END_MS] = [60_000, 2_000];

/** Where and with what environment a provider is started. */
export interface StartOptions extends Surroundings {
  /** The private folder for sockets. */
  folder: string;
  /** Resolves when the run is over. A process that is still starting up is then killed. */
  closing: Promise<void>;
}

export interface Plugin {
  protocol: number;
  log?: ProviderLog;
  /** How many calls it is answering. */
  busy: number;
  isAlive(): boolean;
  call(request: GrpcRequest, origin?: ServerHttp2Stream, live?: boolean): Promise<Answer>;
  end(gently: boolean): Promise<void>;
}

function dial(network: string, address: string): ClientHttp2Session {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  const open = () => (network === 'unix' ? createConnection(address) : createConnection(Number(port), host));
  const session = connect('http://localhost', { ...SESSION_OPTIONS, createConnection: open });
  return session.on('error', ignore).on('connect', () => session.setLocalWindowSize(WINDOW));
}

/** Connects to a provider that the user started. The relay never ends that process. */
export function attachTo(network: string, address: string, protocol: number): Plugin {
  const session = dial(network, address);
  return {
    protocol,
    busy: 0,
    isAlive: () => !session.destroyed,
    call: (request, origin, live) => send(session, request, origin, live),
    end: () => Promise.resolve(session.destroy()),
  };
}

export async function startPlugin(
  { path, stamp }: Executable,
  { cwd, env, umask, folder, closing }: StartOptions,
): Promise<Plugin> {
  if (stampOf(path) !== stamp)
    throw new Error(`${path} has changed since it was checked against the lock file`);
  const ownUmask = umask === undefined ? undefined : process.umask(umask);
  const child = spawn(path, [], {
    cwd,
    env: { ...quietEnvironment(env), ...HANDSHAKE, PLUGIN_UNIX_SOCKET_DIR: folder },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (ownUmask !== undefined) process.umask(ownUmask);
  const log = new ProviderLog(basename(path), env);
  const stderr = createInterface(child.stderr).on('line', log.line);
  const drained = new Promise((resolve) => stderr.on('close', resolve));
  let [expected, alive] = [false, true];
  const exited = new Promise<string>((resolve) => {
    child.on('error', ({ message }) => resolve(message));
    child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
  }).then(async (ending) => {
    alive = false;
    if (expected) return;
    await within(END_MS, drained);
    log.crash(ending);
  });

  const firstLine = new Promise<string>((resolve) => createInterface(child.stdout).once('line', resolve));
  const handshake = (await within(START_MS, Promise.race([firstLine, exited, closing.then(() => '')]))) ?? '';
  const [core, version, network = '', address = '', kind, certificate] = handshake.trim().split('|');
  if (core !== '1' || kind !== 'grpc' || (version !== '5' && version !== '6') || certificate) {
    expected = alive;
    child.kill('SIGKILL');
    await exited;
    throw new Error(`${path} did not start as a Terraform provider`);
  }

  const session = dial(network, address);
  // What a provider prints after its handshake goes into this stream. Unread, it would block the provider at 64 KiB.
  const stdio = emptyRequest('/plugin.GRPCStdio/StreamStdio');
  const printed = session.request(stdio.headers).on('error', ignore).end(stdio.body);
  eachMessage(printed, (message) => log.unexpected(textAt(message, FIELD.printed)));
  return {
    protocol: Number(version),
    log,
    busy: 0,
    isAlive: () => alive,
    async call(request, origin, live) {
      const answer = await send(session, request, origin, live);
      // The stack trace has to be written before Terraform hears of the crash and exits.
      if (!isOk(answer) && (session.destroyed || session.closed)) await within(END_MS, exited);
      return answer;
    },
    async end(gently) {
      expected = true;
      if (gently) {
        void send(session, emptyRequest('/plugin.GRPCController/Shutdown'));
        await within(END_MS, exited);
      }
      child.kill('SIGKILL');
      await exited;
      session.destroy();
      if (network === 'unix') rmSync(address, { force: true });
    },
  };
}

function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}
