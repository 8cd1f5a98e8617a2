import { parseDuration } from '../manifest/duration.js';
import type { Request } from '../run/request.js';
import { UserError } from '../terraform/diagnostic.js';
import { isOn, lastOf, parseBoolean, type Flags } from './flags.js';
import type { Caller } from './caller.js';

/** `--no-relay` and `--drain`, or AZSTAGE_RELAY and AZSTAGE_DRAIN. */
export function relayIn(flags: Flags, { env }: Caller): Pick<Request, 'relay' | 'drainMs'> {
  const wanted = parseBoolean(env.AZSTAGE_RELAY || 'true');
  if (wanted === undefined)
    throw new UserError(
      'Invalid AZSTAGE_RELAY value',
      `${JSON.stringify(env.AZSTAGE_RELAY)} is not 0, 1, false or true.`,
    );
  const relay = !isOn(flags, 'no-relay', !wanted);

  const flag = lastOf(flags, 'drain');
  const [name, text] = flag === undefined ? ['AZSTAGE_DRAIN', env.AZSTAGE_DRAIN || '0'] : ['--drain', flag];
  const drainMs = parseDuration(text);
  if (drainMs === undefined)
    throw new UserError(
      `Invalid ${name} value`,
      `${JSON.stringify(text)} is not a duration such as 90s or 5m.`,
    );
  // The variable is often set for a whole pipeline, and must not stand in the way of turning the relay off.
  if (!relay && drainMs > 0 && flag !== undefined)
    throw new UserError(
      '--drain needs the relay',
      'The relay is turned off, by --no-relay or by AZSTAGE_RELAY.',
    );
  return { relay, drainMs };
}
