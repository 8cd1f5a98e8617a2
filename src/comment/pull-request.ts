import { UserError } from '../terraform/diagnostic.js';

/** The CI job that azstage runs in. */
export interface CiJob {
  env: NodeJS.ProcessEnv;
  now(): number;
  /** Waits for a rate limit to end. */
  wait(ms: number): Promise<void>;
}

/** The pull request, or GitLab's merge request, that a job runs for. */
export interface PullRequest {
  /** The comments that the token's own user wrote. Anyone else could have copied azstage's marker. */
  ownComments(): AsyncIterable<{ text: string; update(text: string): Promise<unknown> }>;
  add(text: string): Promise<unknown>;
}

/** The value of a variable that posting cannot do without. */
export function required(env: NodeJS.ProcessEnv, name: string, advice = 'The CI system sets it.'): string {
  const value = env[name]?.trim();
  if (value) return value;
  throw new UserError('The comment was not posted', `${name} is not set. ${advice}`);
}
