// A provider that a test steers, for what real providers cannot be made to do on demand.
import { hostProcesses, type ProviderProcess } from './processes.js';
import { methodsOf } from './provider.js';
import { Script } from './script.js';

export { refusalOf, type Call } from './script.js';

export interface ScriptableOptions {
  protocol?: 5 | 6;
  writeMs?: number;
}

/** Starts each module that uses the provider. */
export const requireScriptable = `
terraform {
  required_providers {
    scriptable = { source = "registry.terraform.io/azstage/scriptable" }
  }
}
`;

/** `scriptable_thing.NAME`, which faults know by that name. Each of `lines` is more HCL for the block. */
export const thing = (name: string, ...lines: string[]) => `
resource "scriptable_thing" "${name}" {
${[`name = "${name}"`, ...lines].map((line) => `  ${line}\n`).join('')}}
`;

export class Scriptable extends Script {
  /** Every process that was started, oldest first. */
  readonly processes: ProviderProcess[] = [];
  /** How often Terraform's Stop has arrived. */
  stops = 0;
  readonly #protocol;
  #port?: number;

  constructor({ protocol = 6, writeMs = 0 }: ScriptableOptions = {}) {
    super();
    this.#protocol = protocol;
    this.writeMs = writeMs;
  }

  /** Returns the way to stop. */
  async start() {
    const { port, stop } = await hostProcesses(this.#protocol, (process) => {
      this.processes.push(process);
      void process.ended.then(() => this.cancel(process, 'the process ended'));
      return methodsOf(process, {
        perform: (action, values) => this.perform(process, action, values),
        stop: () => {
          this.stops++;
          this.cancel(process, 'context canceled');
        },
      });
    });
    this.#port = port;
    return stop;
  }

  env = () => (this.#port ? { SCRIPTABLE_PORT: String(this.#port) } : {});
}
