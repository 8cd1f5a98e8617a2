// The relay's decisions about which call goes next, with calls that a test starts and ends by hand.
import { LaneRules } from '../../src/lanes/rules.js';
import { parentsIn } from '../../src/lanes/learn.js';
import { Order } from '../../src/relay/decide/order.js';
import { Throttle } from '../../src/relay/decide/throttle.js';
import { Traffic, type Call } from '../../src/relay/decide/traffic.js';
import type { Job, Notice } from '../../src/relay/types.js';
import { seatsOf } from '../../src/lanes/seats.js';

export const idOf = (path: string) => `/subscriptions/s/resourceGroups/G/providers/Microsoft.${path}`;

/** `sent` and `unsent` list the calls that have had their turn, by name. */
export function relay({ order: orders = [], ...job }: Partial<Job> = {}) {
  const [sent, unsent, notices] = [[] as string[], [] as string[], [] as Notice[]];
  const [order, throttle] = [new Order(orders), new Throttle(10)];
  const traffic = new Traffic(
    { limit: 10, slots: 50, mayPlanAgain: true, ...job },
    new LaneRules(),
    order,
    (it) => notices.push(it),
  );
  const again = (call: Call) =>
    traffic.enter(call, (turn) => (turn === 'go' ? sent : unsent).push(call.addresses[0]));
  function call(name: string, type = 't', values = {}, more: Partial<Call> = {}) {
    const [seats, parents] = [seatsOf(type, values, []), parentsIn(values)];
    const made: Call = {
      addresses: [name],
      type,
      action: 'create',
      seats,
      parents,
      collisions: 0,
      throttle,
      ...more,
    };
    again(made);
    return made;
  }
  const remove = (name: string) => call(name, 't', {}, { action: 'delete' });
  function ended(addr: string, type = 'apply_complete') {
    order.see({ type, hook: { resource: { addr }, action: 'delete' } });
    traffic.advance();
  }
  return { traffic, sent, unsent, notices, call, again, remove, ended };
}

export const subnet = (network: string) =>
  ['azurerm_subnet', { resource_group_name: 'g', virtual_network_name: network }] as const;
export const rule = (group: string) =>
  [
    'azurerm_network_security_rule',
    { resource_group_name: 'g', network_security_group_name: group },
  ] as const;

export const names = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, i) => `${prefix}${i}`);
