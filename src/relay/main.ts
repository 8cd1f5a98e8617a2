// The relay's process. It stands between Terraform and its providers, and only delays or repeats Terraform's own calls.
// Terraform cannot start until this has, so it imports little.
import { readFileSync, rmSync } from 'node:fs';
import { verified, type Executable } from './packages/verify.js';
import { Command } from './server/command.js';
import { Engine } from './server/engine.js';
import { shieldProvisioners } from './server/nested.js';
import { Provider } from './server/provider.js';
import type { ProviderSource, Reattach, ToRelay } from './types.js';

const POLL_MS = 100;
/** How long a Terraform may live whose process id azstage was killed too soon to tell. */
const UNKNOWN_PID_MS = 5_000;

const folder = String(process.argv[2]);
const engine = new Engine();
const commands = new Map<number, Command>();
let programs: { source: string; program: Executable | Reattach }[] = [];
let all: Provider[] = [];
let ready = Promise.resolve<Provider[]>([]);
let env: NodeJS.ProcessEnv = {};
let shield: NodeJS.ProcessEnv | undefined;
let beginClosing = () => {};
const closing = new Promise<void>((resolve) => (beginClosing = resolve));

/** If one package fails, none is run here. Terraform then refuses it in its own words. */
function check(providers: ProviderSource[]): void {
  programs = providers.map((it) => ({
    source: it.source,
    program: 'running' in it ? it.running : verified(it.source, it.folder, it.hashes),
  }));
}

/** Terraform itself starts a provider that the relay cannot. */
async function open(cwd: string): Promise<Provider[]> {
  all = programs.map(({ source, program }) => new Provider(source, program, { cwd, env, folder, closing }));
  const opened = await Promise.allSettled(all.map((provider) => provider.open()));
  return all.filter((_, i) => opened[i]?.status === 'fulfilled');
}

async function begin(start: Extract<ToRelay, { type: 'begin' }>): Promise<NodeJS.ProcessEnv> {
  const command = new Command(start.command, start, engine);
  commands.set(start.command, command);
  const providers = await ready;
  if (providers.length === 0) return {};
  const entries = {
    ...(JSON.parse(env.TF_REATTACH_PROVIDERS || '{}') as object),
    ...(await command.listen(providers, folder)),
  };
  // Every command gets the shield, so that a wrapper which loses the relay to it is found out before the apply.
  return { TF_REATTACH_PROVIDERS: JSON.stringify(entries), ...(shield ??= shieldProvisioners(folder, env)) };
}

async function hear(message: ToRelay): Promise<void> {
  if (message.type === 'check') check(message.providers);
  else if (message.type === 'open') {
    [env, engine.drainMs] = [message.env, message.drainMs];
    ready = open(message.cwd);
  } else if (message.type === 'begin') {
    engine.tell({ type: 'begun', command: message.command, env: await begin(message).catch(() => ({})) });
  } else if (message.type === 'started') {
    const command = commands.get(message.command);
    if (command) command.pid = message.pid;
  } else if (message.type === 'end') {
    const command = commands.get(message.command);
    commands.delete(message.command);
    await command?.end();
    engine.tell({ type: 'ended', command: message.command });
  } else engine.hear(message);
}

function isRunning(pid: number): boolean {
  try {
    // In a container, nothing may ever collect an orphan that has exited.
    if (process.platform === 'linux') return !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** If azstage was killed, Terraform goes on to save its state, and needs its providers for that. */
async function endWithTerraform(): Promise<void> {
  const since = Date.now();
  const isBusy = (command: Command) =>
    command.pid === undefined
      ? command.isConnected() || Date.now() - since < UNKNOWN_PID_MS
      : isRunning(command.pid);
  while ([...commands.values()].some(isBusy)) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  beginClosing();
  await Promise.allSettled(all.map((provider) => provider.close()));
  process.exit();
}

// Some runners signal every process. An interrupt is Terraform's to handle, and calls in flight must survive a fault.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
process.on('uncaughtException', console.error).on('unhandledRejection', console.error);
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('message', (message: ToRelay) => void hear(message));
if (process.connected) process.on('disconnect', () => void endWithTerraform());
else process.exit();
