import { splitTemplate } from '../../manifest/template.js';
import { splitReference } from '../../plan/stages/check.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Plan } from '../../terraform/plan.js';
import { instancesIn, unwrapped } from '../../terraform/state.js';
import { memberOf, pathOf, textOf } from '../../terraform/values.js';
import { inspect, plan } from '../project/commands.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import type { RunState } from '../state/run-state.js';

/** Fills in a gate's `${...}` references. */
export async function fillTemplate(tools: Tools, state: RunState, template: string): Promise<string> {
  let text = '';
  for (const part of splitTemplate(template)) {
    text += typeof part === 'string' ? part : await resolve(tools, state, part.reference);
  }
  return text;
}

async function resolve(tools: Tools, state: RunState, reference: string): Promise<string> {
  const { node, address, path } = splitReference(reference);
  const follow = (value: unknown) => {
    const found = pathOf(path)?.reduce((it, key) => memberOf(it, key) ?? memberOf(unwrapped(it), key), value);
    return textOf(unwrapped(found));
  };
  const valueIn = ({ outputs, state: resources }: Plan) =>
    address
      ? resources.find((it) => it.address.text === address.text)?.values
      : outputs.get(node.slice('output.'.length));
  const { fullPlan } = state;
  const text = address?.managed
    ? follow(instancesIn(await currentState(tools.project, state.request)).get(address.text))
    : (follow(fullPlan && valueIn(fullPlan.plan)) ?? follow(await readAfresh(tools, state, node, valueIn)));
  if (text !== undefined) return text;
  throw new UserError(
    `\${${reference}} has no value`,
    'A reference must lead to a string or number that an earlier stage has applied.',
  );
}

/** Targeted passes may have written an output in part, and read a data source not at all. */
async function readAfresh(
  tools: Tools,
  state: RunState,
  node: string,
  valueIn: (plan: Plan) => unknown,
): Promise<unknown> {
  const { graph } = state.layout;
  const targets = [node, ...graph.above([node])].filter(
    (it) => graph.blocks.has(it) && !state.deferred.has(it),
  );
  const { file, errors } = await plan(tools, state, {
    label: `Reading ${node}`,
    mode: 'refresh-only',
    refresh: true,
    targets,
  });
  const value = file === undefined ? undefined : valueIn(await inspect(tools, file));
  const [error] = errors;
  if (value === undefined && error)
    throw new UserError(`Cannot read ${node}: ${error.summary}`, error.detail);
  return value;
}
