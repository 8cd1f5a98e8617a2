import type { z } from 'zod';
import { didYouMean, quote } from './problems.js';
import { child, nearest, type Tree } from './tree.js';
import type { Problem } from './types.js';

type Issue = z.core.$ZodIssue;

/** A problem, and the value without which the manifest would not have it. */
export interface Mistake extends Problem {
  culprit: Tree;
}

/** Puts one of the schema's issues into words, at its place in the file. */
export function describeIssue(issue: Issue, root: Tree): Mistake[] {
  const culprit = nearest(root, ...issue.path);
  const found = (message: string, at = culprit.at) => [{ at, message, culprit }];
  switch (issue.code) {
    case 'invalid_union':
      return intendedBranch(issue.errors).flatMap((inner) =>
        describeIssue({ ...inner, path: [...issue.path, ...inner.path] }, root),
      );
    case 'unrecognized_keys':
      return issue.keys.map((key) => unknownKey(key, nearest(culprit, key), issue.message));
    case 'invalid_key':
      return issue.issues.flatMap(({ message }) => found(message, culprit.keyAt));
    case 'custom':
      return found(issue.message);
    default:
      break;
  }

  const subject = nameOf(issue.path);
  const step = issue.path.at(-1);
  if (step !== undefined && !child(nearest(root, ...issue.path.slice(0, -1)), step)) {
    return found(`${subject} is missing; it must be ${issue.message}`);
  }
  const { content } = culprit;
  if (content === null) return found(`${subject} has no value; it must be ${issue.message}`, culprit.keyAt);
  if (typeof content !== 'string') {
    return found(`${subject} must be ${issue.message}, not a ${Array.isArray(content) ? 'list' : 'mapping'}`);
  }
  const options =
    issue.code === 'invalid_value' ? issue.values.filter((value) => typeof value === 'string') : [];
  const meant = didYouMean(content, options);
  return found(
    `${subject} must be ${issue.message}, not ${quote(content)}${meant ? `; did you mean "${meant}"?` : ''}`,
  );
}

/** A key such as `targets` takes one value or a list. This picks the issues of the form that the user wrote. */
function intendedBranch(branches: Issue[][]): Issue[] {
  const wrongType = ({ code, path }: Issue) => code === 'invalid_type' && path.length === 0;
  return branches.find((issues) => !issues.some(wrongType)) ?? branches[0] ?? [];
}

/** Terraform's and other tools' words for our keys, too far away for a spelling check. */
const SYNONYMS = new Map([
  ['depends_on', 'needs'],
  ['dependsOn', 'needs'],
  ['resources', 'targets'],
  ['gates', 'wait_for'],
  ['retries', 'retry'],
  ['max_attempts', 'attempts'],
  ['url', 'http'],
  ['run', 'command'],
  ['before_hook', 'before'],
  ['after_hook', 'after'],
  ['error_hook', 'on_failure'],
  ['on_error', 'on_failure'],
  ['always', 'finally'],
  ['health_check', 'verify'],
  ['batch_size', 'batch'],
  ['serial', 'batch'],
  ['prevent_destroy', 'protect'],
]);

const MISPLACED = new Map([
  ['before', 'it belongs on a stage'],
  ['after', 'it belongs on a stage; at the top, write "on_success"'],
  ['on_success', 'it belongs at the top of the manifest; on a stage, write "after"'],
  ['on_failure', 'it belongs at the top of the manifest'],
  ['protect', 'it belongs at the top of the manifest'],
  ['destroy', 'it belongs at the top of the manifest'],
  ['finally', 'it belongs on a stage, or under "destroy"'],
  ['rollout', 'it belongs on a stage'],
  ['verify', 'it belongs on a stage, beside "targets"'],
  ['order', 'it belongs under a stage\'s "rollout"'],
  ['batch', 'it belongs under a stage\'s "rollout"'],
  ['bake', 'it belongs under a stage\'s "rollout"'],
]);

function unknownKey(key: string, culprit: Tree, allowed: string): Mistake {
  const meant = didYouMean(SYNONYMS.get(key) ?? key, allowed.split(', '));
  const advice = MISPLACED.get(key) ?? (meant ? `did you mean "${meant}"?` : `the keys here are ${allowed}`);
  return { at: culprit.keyAt ?? culprit.at, message: `unknown key ${quote(key)}; ${advice}`, culprit };
}

function nameOf(path: PropertyKey[]): string {
  const key = path.findLast((step) => typeof step === 'string');
  if (key === undefined) return 'the manifest';
  return key === path.at(-1) ? quote(key) : `an item of ${quote(key)}`;
}
