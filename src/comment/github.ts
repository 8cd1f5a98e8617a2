import { readFileSync } from 'node:fs';
import { Api, ApiError } from './api.js';
import { required, type CiJob, type PullRequest } from './pull-request.js';

const ADVICE =
  'GITHUB_TOKEN needs the permission "pull-requests: write", which a pull request from a fork does not get.';

interface Event {
  pull_request?: { number: number };
  /** In a workflow that a comment has started. */
  issue?: { number: number; pull_request?: object };
}

interface Comment {
  id: number;
  body?: string;
  user: { login: string; type: string } | null;
}

export function github(job: CiJob): PullRequest | undefined {
  const { env } = job;
  const event = JSON.parse(readFileSync(required(env, 'GITHUB_EVENT_PATH'), 'utf8')) as Event;
  const number = event.pull_request?.number ?? (event.issue?.pull_request && event.issue.number);
  if (!number) return undefined;
  const api = new Api(job, required(env, 'GITHUB_API_URL'), required(env, 'GITHUB_TOKEN', ADVICE), ADVICE);
  const issues = `/repos/${required(env, 'GITHUB_REPOSITORY')}/issues`;

  /** A workflow's token, like any app's, may not ask who it is. It writes as a bot, which no person can. */
  const user = () =>
    api.send<{ login: string }>('GET', '/user').catch((error: unknown) => {
      if (error instanceof ApiError && error.status !== undefined && error.status < 500) return undefined;
      throw error;
    });

  return {
    async *ownComments() {
      const me = await user();
      for await (const { id, body = '', user: author } of api.list<Comment>(`${issues}/${number}/comments`)) {
        if (me ? author?.login !== me.login : author?.type !== 'Bot') continue;
        yield { text: body, update: (text) => api.send('PATCH', `${issues}/comments/${id}`, { body: text }) };
      }
    },
    add: (text) => api.send('POST', `${issues}/${number}/comments`, { body: text }),
  };
}
