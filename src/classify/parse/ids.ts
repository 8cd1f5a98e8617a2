import type { SupportIds } from '../types.js';
import { GUID } from './text.js';

const labelled = (label: string) => new RegExp(`(?:${label})[ _-]?id["':= ]{1,6}(${GUID}|[0-9a-f]{32})`, 'i');

const REQUEST = labelled('(?<!correlation[ -]?|client-?)request');
const OTHER_REQUEST = labelled('activity|tracking|trace|client-?request');
const CORRELATION = labelled('correlation(?:[ -]?request)?');
const OPERATION = new RegExp(
  `(?:/(?:async|azureAsync)?operations?(?:Results|Status(?:es)?)?/|operation[ _-]?id["':= ]{1,6}|Details: Id: )(${GUID})`,
  'i',
);

export function supportIdsIn(flat: string): SupportIds {
  const request = (REQUEST.exec(flat) ?? OTHER_REQUEST.exec(flat))?.[1];
  const correlation = CORRELATION.exec(flat)?.[1];
  const operation = OPERATION.exec(flat)?.[1];
  return {
    ...(request && { request }),
    ...(correlation && { correlation }),
    ...(operation && { operation }),
  };
}

const OTHER_OPERATION = /(?:another|in.progress|ongoing|conflicting) .{0,600}/i;

/** Read from the messages alone: the polling URL and the body around them name our own operation. */
export function blockerIn(messages: readonly string[]): string | undefined {
  for (const message of messages) {
    const id = OPERATION.exec(OTHER_OPERATION.exec(message)?.[0] ?? '')?.[1];
    if (id !== undefined) return id.toLowerCase();
  }
  return undefined;
}

/** A subnet's association with a security group is imported by the first of its two ids. */
const EXISTING =
  /resource with the ID "([^"]{1,2000})" already exists|\(ID: "([^"]{1,2000})"\) was found|association between "([^"]{1,2000})" and "[^"]{1,2000}" already exists/i;

export function existingIdIn(flat: string): string | undefined {
  const match = EXISTING.exec(flat);
  return match?.[1] ?? match?.[2] ?? match?.[3];
}

const EXISTING_ROLE_ASSIGNMENT =
  /existing role assignment is ([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})\b/i;

/** Azure leaves out the hyphens, which the name has in an id. */
export function existingRoleAssignmentIn(flat: string): string | undefined {
  return EXISTING_ROLE_ASSIGNMENT.exec(flat)?.slice(1).join('-');
}

const WAIT =
  /\b(?:try again|retry|retried|wait)(?: (?:the|your|this) \w{1,12})?(?: (?:after|in|for))?(?: at least)? '?(\d{1,7}(?:\.\d{1,7})?)'? ?(ms|milliseconds?|s|secs?|seconds?|mins?|minutes?|hours?)\b|\bRetry-?After(?:Seconds)?["':= ]{1,4}(\d{1,6})(?![\w-])/i;

export function waitIn(flat: string): number | undefined {
  const match = WAIT.exec(flat);
  if (match === null) return undefined;
  const unit = match[2]?.toLowerCase() ?? 's';
  const scale = /^(?:ms|milli)/.test(unit)
    ? 1
    : unit[0] === 's'
      ? 1000
      : unit[0] === 'm'
        ? 60_000
        : 3_600_000;
  return Math.ceil(Number(match[1] ?? match[3]) * scale);
}
