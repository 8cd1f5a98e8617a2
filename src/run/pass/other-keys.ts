// A targeted plan still evaluates the locals and outputs of every key. One such as `azurerm_subnet.app[0].id` fails
// with "Invalid index" in a module instance that only a later pass creates.
import { listed, Refusal } from '../../plan/refusal.js';
import type { Item } from '../../plan/work.js';
import { blockOf } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { reach } from '../../terraform/graph.js';
import { isInvalidIndex } from '../../terraform/known-diagnostics.js';
import type { Change } from '../../terraform/plan.js';
import type { PlanPass } from '../action.js';
import { hasCheckpointLeft, outlookOf } from '../state/outlook.js';
import { changeAt } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';

/**
 * The creates of later passes without which this one cannot be planned. It throws if they have to wait for a
 * checkpoint.
 */
export function missingCreates(state: RunState, { pass, changes }: PlanPass, errors: Diagnostic[]): Change[] {
  const error = errors.find(isInvalidIndex);
  if (!error) return [];
  const { ties, isFirm } = state.schedule;
  const own = new Set(changes.map(({ address }) => address.text));
  const later = new Set([...outlookOf(state).left].filter(({ address }) => !own.has(address.text)));
  const inPlan = reach(changes.map(blockOf), state.layout.graph.parents);
  const isCreate = ({ change }: Item) => change?.action === 'create';
  const missing = [...later].filter((it) => isCreate(it) && inPlan.has(blockOf(it)));
  if (missing.length === 0) return [];

  const walk = ties.walk('earlier');
  const needed = [
    ...reach(missing, (item) =>
      walk(item).flatMap((tie) => (isFirm(tie) && later.has(tie.earlier) ? tie.earlier : [])),
    ),
  ];
  if (needed.every(isCreate) && !hasCheckpointLeft(state))
    return needed.flatMap(({ address }) => changeAt(at(state, address.text)) ?? []);

  const addresses = missing.map(({ address }) => address.text);
  const place = error.range ? ` at ${error.range.filename}:${error.range.start.line}` : '';
  throw new Refusal(
    'other-key',
    addresses,
    `Pass ${pass.number} cannot be planned: the expression${place} needs an instance that a later pass creates (${error.summary})`,
    `These do not exist yet: ${listed(addresses)}. Let the expression do without them, with try() or by looping over ` +
      `the resource itself. Or create them first, with plain "terraform apply -target".\n\n${error.snippet?.code ?? ''}`.trimEnd(),
  );
}
