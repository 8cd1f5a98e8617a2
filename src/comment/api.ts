import { clip, lines, oneLine } from '../report/text.js';
import { secretsOf } from '../secrets/secrets.js';
import { UserError } from '../terraform/diagnostic.js';
import { reasonFor, request } from '../http/request.js';
import { seconds } from '../report/words/basic.js';
import type { CiJob } from './pull-request.js';
import { rateLimitWait } from './rate-limit.js';

const TIMEOUT_MS = 30_000;
const MAX_PAGES = 100;
/** For all requests together. A job should not be kept for the hour that a spent quota can take to come back. */
const MAX_WAIT_MS = 5 * 60_000;
const MAX_WAITS = 5;

export class ApiError extends UserError {
  constructor(
    detail: string,
    /** Absent when no answer came, or only one about the rate limit. */
    readonly status?: number,
  ) {
    super('The comment was not posted', detail);
  }
}

/** A JSON API that takes a bearer token. Redirects and links are not followed, so the token goes nowhere else. */
export class Api {
  readonly #waits: number[] = [];

  constructor(
    private readonly job: CiJob,
    private readonly base: string,
    private readonly token: string,
    /** What the user can do when the token is refused. */
    private readonly advice: string,
  ) {}

  async send<T>(method: string, path: string, body?: object): Promise<T> {
    return (await this.#request(method, path, body)).data as T;
  }

  /** Every item of a list that comes in pages, as GitHub's and GitLab's do. */
  async *list<T>(path: string): AsyncGenerator<T> {
    for (let page = 1; page <= MAX_PAGES; page++) {
      const { data, headers } = await this.#request('GET', `${path}?per_page=100&page=${page}`);
      if (!Array.isArray(data)) throw new ApiError(`GET ${path} did not answer with a list.`);
      yield* data as T[];
      if (!headers.get('link')?.includes('rel="next"')) return;
    }
    throw new ApiError(`GET ${path} has more than ${MAX_PAGES} pages.`);
  }

  async #request(method: string, path: string, body?: object): Promise<{ data: object; headers: Headers }> {
    const failure = (what: string, advice?: string, status?: number) => {
      const text = clip(oneLine(secretsOf(this.job.env).mask(what)), 300);
      return new ApiError(lines(`${method} ${path.replace(/\?.*/, '')} ${text}`, advice), status);
    };
    const init = {
      method,
      headers: {
        authorization: `Bearer ${this.token}`,
        accept: 'application/json',
        'content-type': 'application/json',
        'user-agent': 'azstage',
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    };
    const url = `${this.base.replace(/\/$/, '')}${path}`;
    const { response, text } = await request(url, init, this.job.env, async (response) => ({
      response,
      text: await response.text(),
    })).catch((error: unknown) => {
      throw failure(`failed: ${reasonFor(error as Error)}`);
    });
    const data = parsed(text);
    // Azure DevOps answers a bad token with 203 and its sign-in page.
    if (response.ok && data) return { data, headers: response.headers };
    const reason = typeof data?.message === 'string' ? `: ${data.message}` : '.';
    const { status } = response;
    const answered = `answered ${status}${reason}`;
    const waitMs = rateLimitWait(response, reason, this.job.now());
    if (waitMs === undefined) throw failure(answered, status < 405 ? this.advice : undefined, status);
    if (this.#waits.push(waitMs) > MAX_WAITS || this.#waits.reduce((sum, ms) => sum + ms) > MAX_WAIT_MS) {
      throw failure(
        answered,
        `The rate limit for this token is reached. Run azstage comment again in ${seconds(waitMs)}.`,
      );
    }
    // A request that was refused for its rate has had no effect, so even a POST can be sent again.
    await this.job.wait(waitMs);
    return this.#request(method, path, body);
  }
}

function parsed(text: string): { message?: unknown } | undefined {
  try {
    return JSON.parse(text) as { message?: unknown };
  } catch {
    return undefined;
  }
}
