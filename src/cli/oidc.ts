import type { Note } from '../run/summary/types.js';

const OUTLASTS_A_RUN_MINUTES = 180;

function minutesLeft(token: string, now: number): number | undefined {
  const claims = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  const expiry = /"exp"\s*:\s*(\d+)/.exec(claims)?.[1];
  return expiry === undefined ? undefined : Math.ceil((Number(expiry) * 1000 - now) / 60_000);
}

/**
 * One `terraform apply` signs in once; a staged run does so for every pass. No other variable makes up for a
 * static token: it wins over a request URL, and a token file that differs from it is refused.
 */
export function staticTokenWarning(env: NodeJS.ProcessEnv, now: number): Note | undefined {
  if (!env.ARM_OIDC_TOKEN) return undefined;
  const minutes = minutesLeft(env.ARM_OIDC_TOKEN, now);
  if (minutes !== undefined && minutes > OUTLASTS_A_RUN_MINUTES) return undefined;
  const expiry =
    minutes === undefined
      ? 'may expire during the run'
      : minutes > 0
        ? `expires in ${minutes} min`
        : 'has expired';
  return {
    level: 'warning',
    text:
      `ARM_OIDC_TOKEN is a static token that ${expiry}. Every pass signs in again, and one that starts later fails with AADSTS700024. ` +
      'Unset it, as the provider renews no token while it is set. Then let the provider fetch its own tokens with ARM_OIDC_REQUEST_URL and ARM_OIDC_REQUEST_TOKEN, or keep ARM_OIDC_TOKEN_FILE_PATH fresh.',
  };
}
