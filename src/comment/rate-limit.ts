/** What GitHub asks for when its answer gives no time. */
const DEFAULT_WAIT_MS = 60_000;

/**
 * How long to wait, if this answer says that the token has made too many requests. GitHub says that with 403 as well
 * as 429, and only the headers or the message tell it from a missing permission.
 */
export function rateLimitWait(
  { status, headers }: Pick<Response, 'status' | 'headers'>,
  message: string,
  now: number,
): number | undefined {
  const retryAfter = headers.get('retry-after');
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  const isLimited = retryAfter !== null || isSpent || /rate limit/i.test(message);
  if (status !== 429 && !(status === 403 && isLimited)) return undefined;
  if (Number(retryAfter) > 0) return Number(retryAfter) * 1000;
  const resetAt = Number(headers.get('x-ratelimit-reset')) * 1000;
  return isSpent && resetAt > 0 ? Math.max(resetAt - now, 0) + 1000 : DEFAULT_WAIT_MS;
}
