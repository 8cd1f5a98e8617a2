import { splitTemplate } from '../../manifest/template.js';
import { splitReference } from '../../schedule/stages/check.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Plan } from '../../terraform/plan.js';
import { attributesAt, unwrapped } from '../../terraform/state.js';
import { memberOf, pathOf, textOf } from '../../terraform/values.js';
import { inspect, plan } from '../project/commands.js';
import { currentState } from '../project/current-state.js';
import type { Session } from '../session.js';

/** Fills in a gate's `${...}` references. */
export async function fillTemplate(session: Session, template: string): Promise<string> {
  let text = '';
  for (const part of splitTemplate(template)) {
    text += typeof part === 'string' ? part : await resolve(session, part.reference);
  }
  return text;
}

async function resolve(session: Session, reference: string): Promise<string> {
  const { node, address, path } = splitReference(reference);
  const follow = (value: unknown) => {
    const found = pathOf(path)?.reduce((it, key) => memberOf(it, key) ?? memberOf(unwrapped(it), key), value);
    return textOf(unwrapped(found));
  };
  const valueIn = ({ outputs, state }: Plan) =>
    address
      ? state.find((it) => it.address.text === address.text)?.values
      : outputs.get(node.slice('output.'.length));
  const { latestSurvey } = session;
  const text = address?.managed
    ? follow(attributesAt(await currentState(session), address))
    : (follow(latestSurvey && valueIn(latestSurvey.plan)) ??
      follow(await readAfresh(session, node, valueIn)));
  if (text !== undefined) return text;
  throw new UserError(
    `\${${reference}} has no value`,
    'A reference must lead to a string or number that an earlier stage has applied.',
  );
}

/** Targeted passes may have written an output in part, and read a data source not at all. */
async function readAfresh(
  session: Session,
  node: string,
  valueIn: (plan: Plan) => unknown,
): Promise<unknown> {
  const { graph, ledger } = session;
  const targets = [node, ...graph.above([node])].filter(
    (it) => graph.blocks.has(it) && !ledger.deferred.has(it),
  );
  const { file, errors } = await plan(session, {
    label: `Reading ${node}`,
    mode: 'refresh-only',
    refresh: true,
    targets,
  });
  const value = file === undefined ? undefined : valueIn(await inspect(session, file));
  const [error] = errors;
  if (value === undefined && error)
    throw new UserError(`Cannot read ${node}: ${error.summary}`, error.detail);
  return value;
}
