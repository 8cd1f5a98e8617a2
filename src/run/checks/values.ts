// Fills in the `${...}` references of checks and hooks.
import { splitTemplate, withEachKey } from '../../manifest/template.js';
import type { BatchKey } from '../../plan/cut/batch.js';
import { splitReference } from '../../plan/stages/check.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import type { Plan } from '../../terraform/plan.js';
import { instancesIn, unwrapped, type State } from '../../terraform/state.js';
import { memberOf, pathOf, textOf } from '../../terraform/values.js';
import { inspect, plan } from '../project/commands.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import type { RunState } from '../state/run-state.js';

/** It reads the state and each output only once, so each step of a batch makes a new one to see fresh values. */
export class References {
  #current?: Promise<State>;
  readonly #refreshed = new Map<string, Promise<{ plan?: Plan; error?: Diagnostic }>>();

  constructor(
    private readonly tools: Tools,
    private readonly state: RunState,
    private readonly more: { signal?: AbortSignal; valuesBefore?: ReadonlyMap<string, unknown> } = {},
  ) {}

  /** A key is the user's text, so in a URL it is escaped. Other values are meant as parts of the URL. */
  async fill(template: string, key?: BatchKey, inUrl = false): Promise<string> {
    let text = '';
    for (const part of splitTemplate(template)) {
      if (typeof part === 'string') text += part;
      else if (key && part.reference === 'each.key') text += inUrl ? encodeURIComponent(key.text) : key.text;
      else text += await this.#resolve(key ? withEachKey(part.reference, key.index) : part.reference, key);
    }
    return text;
  }

  async #resolve(reference: string, key?: BatchKey): Promise<string> {
    const { node, address, path } = splitReference(reference);
    const output = node.slice('output.'.length);
    const follow = (value: unknown) => {
      const found = pathOf(path)?.reduce(
        (it, step) => memberOf(it, step) ?? memberOf(unwrapped(it), step),
        value,
      );
      return textOf(unwrapped(found));
    };
    const inPlan = (from?: Plan) =>
      follow(
        address
          ? from?.state.find((it) => it.address.text === address.text)?.values
          : from?.outputs.get(output),
      );
    const inState = async () => {
      const current = await (this.#current ??= currentState(
        this.tools.project,
        this.state.request,
        this.more.signal,
      ));
      if (!address) return follow(current.outputs?.[output]?.value);
      const old = key?.removed ? this.more.valuesBefore?.get(address.text) : undefined;
      return follow(instancesIn(current).get(address.text) ?? old);
    };

    const planned = address?.managed ? await inState() : inPlan(this.state.fullPlan?.plan);
    if (planned !== undefined) return planned;
    const { plan: refreshed, error } =
      address?.managed || this.tools.signal.aborted ? {} : await this.#refresh(node);
    const text = inPlan(refreshed) ?? (await inState());
    if (text !== undefined) return text;
    if (error) throw new UserError(`Cannot read ${node}: ${error.summary}`, error.detail);
    throw new UserError(
      `\${${reference}} has no value`,
      'A reference must lead to a string or number that has been applied by then.',
    );
  }

  /**
   * Reads a value with a `-refresh-only` plan, because targeted passes can leave an output incomplete and a data source
   * unread.
   */
  #refresh(node: string): Promise<{ plan?: Plan; error?: Diagnostic }> {
    const { tools, state } = this;
    const { graph } = state.layout;
    const read = async () => {
      const targets = [node, ...graph.above([node])].filter(
        (it) => graph.blocks.has(it) && !state.deferred.has(it),
      );
      const call = {
        label: `Reading ${node}`,
        mode: 'refresh-only',
        refresh: true,
        targets,
        onlyReads: true,
      } as const;
      const { file, errors } = await plan(tools, state, call);
      return { plan: file === undefined ? undefined : await inspect(tools, file), error: errors[0] };
    };
    const reading = this.#refreshed.get(node) ?? read();
    this.#refreshed.set(node, reading);
    return reading;
  }
}
