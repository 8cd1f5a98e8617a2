// Which providers Terraform calls through the relay. For each that it does not, the run says why.
import { namesSource } from './packages/find.js';
import type { Fallback } from './types.js';

const CONSEQUENCE =
  'Without it, a pass whose lanes conflict runs with -parallelism=1, and each retry needs a new plan.';
const NEVER_CALLED =
  'Terraform did not connect to it. A wrapper has to keep TF_REATTACH_PROVIDERS, and start Terraform by its full path';

export class Coverage {
  /** Set once the relay is off for all providers. */
  whyOff?: string;
  readonly #connected = new Set<string>();
  readonly #leftOut = new Set<string>();
  readonly #untold: string[] = [];

  constructor(
    private readonly offered: { source: string }[],
    private readonly tell: (text: string) => void,
  ) {}

  /** Terraform has connected to this provider through the relay. */
  add(source: string): void {
    this.#connected.add(source);
  }

  fallBack({ source, reason }: Fallback): void {
    if (this.whyOff !== undefined || (source !== undefined && this.#leftOut.has(source))) return;
    if (source === undefined) this.whyOff = reason;
    else this.#leftOut.add(source);
    this.#untold.push(`The relay is off${source ? ` for ${source}` : ''}: ${reason}. ${CONSEQUENCE}`);
  }

  tellFallbacks(): void {
    for (const text of this.#untold.splice(0)) this.tell(text);
  }

  /**
   * Whether this provider's calls go through the relay. It is asked only after a plan, so Terraform has connected to
   * the provider by then.
   */
  includes(provider: string): boolean {
    const source = this.offered.find((it) => namesSource(it.source, provider))?.source;
    if (source === undefined) return false;
    if (!this.#connected.has(source)) this.fallBack({ source, reason: NEVER_CALLED });
    this.tellFallbacks();
    return this.whyOff === undefined && this.#connected.has(source);
  }
}
