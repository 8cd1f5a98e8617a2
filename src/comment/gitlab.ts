import { Api } from './api.js';
import { required, type CiJob, type PullRequest } from './pull-request.js';

const ADVICE =
  'GITLAB_TOKEN must be an access token with the scope "api". CI_JOB_TOKEN cannot write comments.';

interface GitLabNote {
  id: number;
  body: string;
  author: { id: number };
}

/** GitLab obeys a line such as "/merge" in a comment. A zero-width space in front keeps it text. */
const withoutQuickActions = (text: string) => ({ body: text.replace(/^\//gm, '\u200B/') });

export function gitlab(job: CiJob): PullRequest | undefined {
  const { env } = job;
  const number = env.CI_MERGE_REQUEST_IID;
  if (!number) return undefined;
  const api = new Api(job, required(env, 'CI_API_V4_URL'), required(env, 'GITLAB_TOKEN', ADVICE), ADVICE);
  const notes = `/projects/${required(env, 'CI_MERGE_REQUEST_PROJECT_ID')}/merge_requests/${number}/notes`;
  return {
    async *ownComments() {
      const me = await api.send<{ id: number }>('GET', '/user');
      for await (const { id, body, author } of api.list<GitLabNote>(notes)) {
        if (author.id !== me.id) continue;
        yield { text: body, update: (text) => api.send('PUT', `${notes}/${id}`, withoutQuickActions(text)) };
      }
    },
    add: (text) => api.send('POST', notes, withoutQuickActions(text)),
  };
}
