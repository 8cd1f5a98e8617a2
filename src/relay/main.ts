// The relay's process. It stands between Terraform and its providers, and only delays, repeats or declines Terraform's
// own calls. Terraform has to wait for it to start, so it imports little.
import { readFileSync, rmSync } from 'node:fs';
import { ServedCommand } from './server/command.js';
import { Engine } from './server/engine.js';
import { shieldProvisioners } from './server/nested.js';
import { Providers } from './server/providers.js';
import type { ToRelay } from './types.js';

const POLL_MS = 100;
/** If azstage is killed before it has sent Terraform's process id, the relay waits this long for a connection. */
const UNKNOWN_PID_MS = 5_000;

const folder = String(process.argv[2]);
const engine = new Engine();
const commands = new Map<number, ServedCommand>();
let beginClosing = () => {};
const providers = new Providers(engine, folder, new Promise((resolve) => (beginClosing = resolve)));
let ready = Promise.resolve();
let env: NodeJS.ProcessEnv = {};
let shield: NodeJS.ProcessEnv | undefined;

/** Gives the variables with which Terraform finds the relay, or none if it has to start its providers itself. */
async function begin(start: Extract<ToRelay, { type: 'begin' }>): Promise<NodeJS.ProcessEnv> {
  const command = new ServedCommand(start.command, start, engine, providers);
  commands.set(start.command, command);
  await ready;
  if (providers.latest.length === 0) return {};
  const entries = {
    ...(JSON.parse(env.TF_REATTACH_PROVIDERS || '{}') as object),
    ...(await command.listen(folder)),
  };
  // The scripts that keep provisioners away from the relay (server/nested.ts) are set for every command, not only for
  // an apply. They also affect a wrapper that starts `terraform` by name, and azstage has to find that out during the
  // plan, before it relies on the relay for lanes.
  return { TF_REATTACH_PROVIDERS: JSON.stringify(entries), ...(shield ??= shieldProvisioners(folder, env)) };
}

function fallBack({ message: reason }: Error): NodeJS.ProcessEnv {
  engine.tell({ type: 'fallback', fallback: { reason } });
  return {};
}

async function hear(message: ToRelay): Promise<void> {
  if (message.type === 'check') providers.verify(message.providers);
  else if (message.type === 'open') {
    [env, engine.drainMs] = [message.env, message.drainMs];
    ready = providers.open({ cwd: message.cwd, env });
  } else if (message.type === 'begin') {
    engine.tell({ type: 'begun', command: message.command, env: await begin(message).catch(fallBack) });
  } else if (message.type === 'started') {
    commands.get(message.command)?.started(message.pid);
  } else if (message.type === 'dismiss') {
    commands.get(message.command)?.dismiss();
  } else if (message.type === 'end') {
    const command = commands.get(message.command);
    commands.delete(message.command);
    await command?.end();
    engine.tell({ type: 'ended', command: message.command });
  } else engine.hear(message);
}

function isRunning(pid: number): boolean {
  try {
    // In a container without an init process, an orphan that has exited stays a zombie, which still has its id.
    if (process.platform === 'linux') return !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** If azstage was killed, Terraform goes on to save its state, and needs its providers for that. */
async function endWithTerraform(): Promise<void> {
  for (const command of commands.values()) command.dismiss();
  const since = Date.now();
  const isBusy = (command: ServedCommand) =>
    command.pid === undefined
      ? command.isConnected() || Date.now() - since < UNKNOWN_PID_MS
      : isRunning(command.pid);
  while ([...commands.values()].some(isBusy)) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  beginClosing();
  await providers.close();
  process.exit();
}

// Some runners signal every process. An interrupt is Terraform's to handle, and calls in flight must survive a fault.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
process.on('uncaughtException', console.error).on('unhandledRejection', console.error);
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('message', (message: ToRelay) => void hear(message));
if (process.connected) process.on('disconnect', () => void endWithTerraform());
else process.exit();
