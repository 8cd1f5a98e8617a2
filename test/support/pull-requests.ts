// Mocks of the comment APIs of GitHub, GitLab and Azure Repos, written from their references.
import { json } from 'node:stream/consumers';
import { serve } from '../cli/fixtures.js';
import type { Owner } from './project.js';

export const TOKEN = 'token-of-the-job';

export interface Comment {
  author: string;
  text: string;
}

type Answer = [status: number, body: unknown, headers?: Record<string, string>];
type Body = { body: string; content: string; status: string; comments: { content: string }[] };

/** Pull request 7 of each system, all on one list of comments. A comment's id is its place in that list. */
export async function pullRequests(owner: Owner, me: string) {
  const comments: Comment[] = [];
  const api = { comments, url: '', refusal: undefined as Answer | undefined, nextAnswers: [] as Answer[] };

  const add = (text: string): Answer => [201, { id: comments.push({ author: me, text }) - 1 }];
  // Like GitHub, it lets the token edit anyone's comment.
  const edit = (id: string, text: string): Answer => [200, Object.assign(comments[Number(id)], { text })];
  const page = (query: URLSearchParams, items: object[]): Answer => {
    const [size, number] = [Number(query.get('per_page') ?? 30), Number(query.get('page') ?? 1)];
    const link = size * number < items.length ? `<${api.url}/next>; rel="next"` : '';
    return [200, items.slice(size * (number - 1), size * number), { link }];
  };
  const isBot = (name: string) => name.endsWith('[bot]');
  const issues = '/repos/org/infra/issues';
  const notes = '/api/v4/projects/3/merge_requests/7/notes';
  const threads = '/org/project/_apis/git/repositories/repo/pullRequests/7/threads';

  const routes: Record<string, (body: Body, query: URLSearchParams, id: string) => Answer> = {
    'GET /user': () =>
      isBot(me) ? [403, { message: 'Resource not accessible by integration' }] : [200, { login: me }],
    [`GET ${issues}/7/comments`]: (_, query) =>
      page(
        query,
        comments.map(({ author, text }, id) => ({
          id,
          body: text,
          user: { login: author, type: isBot(author) ? 'Bot' : 'User' },
        })),
      ),
    [`POST ${issues}/7/comments`]: ({ body }) => add(body),
    [`PATCH ${issues}/comments/(\\d+)`]: ({ body }, _, id) => edit(id, body),

    'GET /api/v4/user': () => [200, { id: me }],
    [`GET ${notes}`]: (_, query) =>
      page(
        query,
        comments.map(({ author, text }, id) => ({ id, body: text, author: { id: author } })),
      ),
    [`POST ${notes}`]: ({ body }) => add(body),
    [`PUT ${notes}/(\\d+)`]: ({ body }, _, id) => edit(id, body),

    'GET /org/_apis/connectionData': () => [200, { authenticatedUser: { id: me } }],
    [`GET ${threads}`]: () => [
      200,
      {
        value: comments.map(({ author, text }, id) => ({
          id,
          comments: [{ id: 1, content: text, author: { id: author } }],
        })),
      },
    ],
    [`POST ${threads}`]: ({ comments: [first] }) => add(first.content),
    [`PATCH ${threads}/(\\d+)/comments/1`]: ({ content }, _, id) => edit(id, content),
  };

  function answer(method: string, { pathname, searchParams }: URL, body: Body): Answer {
    const scripted = api.nextAnswers.shift();
    if (scripted) return scripted;
    if (method !== 'GET' && api.refusal) return api.refusal;
    if (body.body?.length > 65_536)
      return [422, { message: 'Body is too long (maximum is 65536 characters)' }];
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route}$`).exec(`${method} ${pathname}`);
      if (match) return handle(body, searchParams, match[1]);
    }
    return [404, { message: 'Not Found' }];
  }

  api.url = await serve(owner, async (request, response) => {
    const { method = '', url = '', headers } = request;
    const given = (method === 'GET' ? {} : await json(request)) as Body;
    const [status, body, more] =
      headers.authorization === `Bearer ${TOKEN}`
        ? answer(method, new URL(url, api.url), given)
        : [401, { message: 'Bad credentials' }];
    response.writeHead(status, more).end(JSON.stringify(body));
  });
  return api;
}
