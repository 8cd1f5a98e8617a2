import { decide } from './decide.js';
import { match } from './match.js';
import { causeOf } from './parse/cause.js';
import { existingIdIn, existingRoleAssignmentIn, supportIdsIn, waitIn } from './parse/ids.js';
import { parse } from './parse/index.js';
import type { Context, RawError, Verdict } from './types.js';
import { byManifest } from './user-rules.js';
import { signsOfWrite } from './write.js';

/** The Azure SDKs repeat these statuses until the resource times out; a failed operation they do not repeat. */
const SDK_RESPONSE = /(?:unexpected status|StatusCode=|RESPONSE) ?(?:408|429|50[0234])\b/;
const GAVE_UP = /context deadline exceeded(?! \(Client\.Timeout)|giving up after (?:[2-9]|\d{2,4}) attempt/;

/** Says what kind of error this is, whether a retry can help, and what to do about it. */
export function classify(raw: RawError, context: Context = {}): Verdict {
  const error = parse(raw);
  const { rule, fault } = match(error);
  const cause = causeOf(error, fault);
  const texts = [`${raw.summary}\n${raw.detail}`, error.flat];
  const ruling =
    (rule?.final ? undefined : byManifest(texts, context.userRules)) ?? decide(rule, error, cause, context);

  const { address, code, status, fromProvisioner } = error;
  const waitMs = waitIn(error.flat);
  const exists = ruling.class === 'exists' && !fromProvisioner;
  const existingId = exists ? existingIdIn(error.flat) : undefined;
  const existingRoleAssignment = exists ? existingRoleAssignmentIn(error.flat) : undefined;
  return {
    ...ruling,
    cause,
    fromProvisioner,
    ids: supportIdsIn(error.flat),
    providerRetried: SDK_RESPONSE.test(error.prose) || GAVE_UP.test(error.prose),
    ...signsOfWrite(error, rule, context.action),
    ...(address !== undefined && { address }),
    ...(code !== undefined && { code }),
    ...(status !== undefined && { status }),
    ...(waitMs !== undefined && { waitMs }),
    ...(existingId !== undefined && { existingId }),
    ...(existingRoleAssignment !== undefined && { existingRoleAssignment }),
  };
}
