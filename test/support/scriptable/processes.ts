// The test's end of main.sh. Each process gets a server of its own, which lives exactly as long as it does.
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { serve } from '../plugin/server.js';

export interface ProviderProcess {
  pid: number;
  /** The path that it was started by. */
  program: string;
  socket: string;
  /** From its provider block, or else from `SCRIPTABLE_ACCOUNT` in its environment. */
  account: string;
  /** How often it was configured. More than once means that two provider blocks shared it. */
  configured: number;
  running: boolean;
  ended: Promise<unknown>;
  stderr(text: string): void;
  exit(code: number): void;
}

async function attend(control: Socket, protocol: number, methodsOf: (started: ProviderProcess) => object) {
  const [line] = await once(
    createInterface(control).on('error', () => {}),
    'line',
  ).catch(() => []);
  if (!line) return;
  const [pid, folder, account, program] = line.split('\t');
  const order = (verb: string, text: string) => void control.write(`${text.replace(/^/gm, `${verb} `)}\n`);
  const started: ProviderProcess = {
    pid: Number(pid),
    program,
    socket: join(folder, `plugin${pid}`),
    account,
    configured: 0,
    running: true,
    ended: new Promise((resolve) => control.on('close', resolve)),
    stderr: (text) => order('stderr', text),
    exit: (code) => order('exit', String(code)),
  };
  const serving = serve({
    path: started.socket,
    protocol,
    methods: methodsOf(started),
    onShutdown: () => started.exit(0),
  });
  control.on('close', () => {
    started.running = false;
    serving.then(
      ({ close }) => close(),
      () => {},
    );
  });
  await serving.then(
    ({ handshake }) => order('stdout', handshake),
    (error) => {
      started.stderr(String(error));
      started.exit(1);
    },
  );
}

/** `methodsOf` is called once for each process that starts. */
export async function hostProcesses(protocol: number, methodsOf: (started: ProviderProcess) => object) {
  const controls = new Set<Socket>();
  const server = createServer({ noDelay: true }, (control) => {
    controls.add(control.on('error', () => {}));
    void attend(control, protocol, methodsOf);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    stop() {
      server.close();
      for (const control of controls) control.destroy();
    },
  };
}
