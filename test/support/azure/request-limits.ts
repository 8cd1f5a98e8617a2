// Resource Manager's limits for one subscription and principal, from Microsoft's "request limits and throttling".
import { refusal, type Call } from './call.js';
import type { Fault } from './simulator.js';

const LIMITS = {
  read: { burst: 250, perSecond: 25 },
  write: { burst: 200, perSecond: 10 },
  delete: { burst: 200, perSecond: 10 },
};

/** Asking after an operation counts as a read. */
const kindOf = ({ kind, method }: Call) =>
  method === 'DELETE' ? 'delete' : kind === 'write' ? 'write' : 'read';

/** Answers 429, with a `Retry-After`, to a request that finds its bucket empty. `now` gives milliseconds. */
export function requestLimits(now = Date.now): Fault {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return {
    intercept(call) {
      const [kind, at] = [kindOf(call), now()];
      const { burst, perSecond } = LIMITS[kind];
      const last = buckets.get(kind) ?? { tokens: burst, at };
      const tokens = Math.min(burst, last.tokens + ((at - last.at) * perSecond) / 1000);
      buckets.set(kind, { tokens: tokens >= 1 ? tokens - 1 : tokens, at });
      if (tokens >= 1) return undefined;
      const message = `Number of '${kind}' requests for subscription exceeded the limit. Please try again after '1' seconds.`;
      return {
        ...refusal(429, { code: 'SubscriptionRequestsThrottled', message }),
        headers: { 'Retry-After': '1' },
      };
    },
  };
}
