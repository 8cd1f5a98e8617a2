// Keeps one comment for each configuration on a pull request.
import { createHash } from 'node:crypto';
import { code } from '../report/files/markdown-syntax.js';
import { clip } from '../report/text.js';
import { UserError } from '../terraform/diagnostic.js';
import { azureRepos } from './azure-repos.js';
import { github } from './github.js';
import { gitlab } from './gitlab.js';
import type { CiJob, PullRequest } from './pull-request.js';

/** GitHub's limit, which is the lowest of the three. azstage's own reports always fit. */
const MAX_LENGTH = 65_536;

/** By the variable that the system sets to "true". `checkout` is the variable with the repository's folder. */
const SYSTEMS = [
  { variable: 'GITHUB_ACTIONS', checkout: 'GITHUB_WORKSPACE', open: github },
  { variable: 'TF_BUILD', checkout: 'BUILD_SOURCESDIRECTORY', open: azureRepos },
  { variable: 'GITLAB_CI', checkout: 'CI_PROJECT_DIR', open: gitlab },
];

/** `pullRequest` is undefined in a job for a branch or a tag. */
export function currentJob(job: CiJob): { checkout?: string; pullRequest?: PullRequest } {
  const { env } = job;
  const system = SYSTEMS.find(({ variable }) => env[variable]?.toLowerCase() === 'true');
  if (system) return { checkout: env[system.checkout], pullRequest: system.open(job) };
  throw new UserError(
    'The comment was not posted',
    'azstage comment works only in a job of GitHub Actions, Azure Pipelines or GitLab.',
  );
}

/** `key` names the configuration. The comment shows it, and is found again by a hidden marker made from it. */
export async function postComment(pullRequest: PullRequest, key: string, report: string) {
  const marker = `<!-- azstage ${createHash('sha256').update(key).digest('hex').slice(0, 16)} -->`;
  const text = clip(`${marker}\nConfiguration: ${code(clip(key, 200))}\n\n${report}`, MAX_LENGTH);
  for await (const comment of pullRequest.ownComments()) {
    // Only at the start: further down, it could be in an error that another report quotes.
    if (!comment.text.startsWith(marker)) continue;
    await comment.update(text);
    return 'Updated';
  }
  await pullRequest.add(text);
  return 'Added';
}
