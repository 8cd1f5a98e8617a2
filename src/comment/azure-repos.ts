import { UserError } from '../terraform/diagnostic.js';
import { Api } from './api.js';
import { required, type CiJob, type PullRequest } from './pull-request.js';

const ADVICE =
  'Give the step SYSTEM_ACCESSTOKEN: $(System.AccessToken), and let the build service "Contribute to pull requests".';
const VERSION = '?api-version=6.0';

interface Thread {
  id: number;
  isDeleted?: boolean;
  comments: { id: number; content?: string; author: { id: string } }[];
}

export function azureRepos(job: CiJob): PullRequest | undefined {
  const { env } = job;
  const number = env.SYSTEM_PULLREQUEST_PULLREQUESTID;
  if (!number) return undefined;
  const { BUILD_REPOSITORY_PROVIDER: provider = 'TfsGit' } = env;
  if (provider !== 'TfsGit') {
    const detail = `In Azure Pipelines azstage can comment only in Azure Repos, and this repository is in ${provider}.`;
    throw new UserError('The comment was not posted', detail);
  }
  const token = required(env, 'SYSTEM_ACCESSTOKEN', ADVICE);
  const api = new Api(job, required(env, 'SYSTEM_COLLECTIONURI'), token, ADVICE);
  const repository = `/${required(env, 'SYSTEM_TEAMPROJECTID')}/_apis/git/repositories/${required(env, 'BUILD_REPOSITORY_ID')}`;
  const threads = `${repository}/pullRequests/${number}/threads`;
  return {
    async *ownComments() {
      const me = await api.send<{ authenticatedUser: { id: string } }>('GET', '/_apis/connectionData');
      const { value } = await api.send<{ value: Thread[] }>('GET', threads + VERSION);
      for (const { id, isDeleted, comments } of value) {
        const [first] = comments;
        if (isDeleted || first?.author.id !== me.authenticatedUser.id) continue;
        const path = `${threads}/${id}/comments/${first.id}${VERSION}`;
        yield { text: first.content ?? '', update: (content) => api.send('PATCH', path, { content }) };
      }
    },
    // An active thread would block the merge where all comments have to be resolved.
    add: (content) =>
      api.send('POST', threads + VERSION, { status: 'closed', comments: [{ content, commentType: 'text' }] }),
  };
}
