import type { ErrorClass, RetryPolicy } from '../manifest/types.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

export interface ClassInfo {
  meaning: string;
  /** Absent for a class that is not retried. */
  retry?: Required<RetryPolicy>;
}

export const CLASSES: Record<ErrorClass, ClassInfo> = {
  contention: {
    meaning: 'Another operation holds the resource or its parent.',
    retry: { attempts: 8, delayMs: 5 * SECOND, maxDelayMs: 2 * MINUTE, budgetMs: 30 * MINUTE },
  },
  throttling: {
    meaning: 'A rate limit was reached.',
    retry: { attempts: 6, delayMs: 15 * SECOND, maxDelayMs: 5 * MINUTE, budgetMs: 30 * MINUTE },
  },
  propagation: {
    meaning: 'Something that was just made or deleted has not taken effect everywhere yet.',
    retry: { attempts: 12, delayMs: 10 * SECOND, maxDelayMs: 2 * MINUTE, budgetMs: 30 * MINUTE },
  },
  server: {
    meaning: 'The service failed on its side.',
    retry: { attempts: 5, delayMs: 10 * SECOND, maxDelayMs: 2 * MINUTE, budgetMs: 30 * MINUTE },
  },
  network: {
    meaning: 'The connection failed.',
    retry: { attempts: 5, delayMs: 5 * SECOND, maxDelayMs: MINUTE, budgetMs: 15 * MINUTE },
  },
  'state-lock': {
    meaning: 'Another run holds the state.',
    retry: { attempts: 4, delayMs: 5 * SECOND, maxDelayMs: 30 * SECOND, budgetMs: 2 * MINUTE },
  },
  ordering: { meaning: 'It needs something else to be applied first.' },
  exists: { meaning: 'The object is in Azure but not in the state.' },
  permanent: { meaning: 'It fails the same way until something is changed.' },
  unknown: { meaning: 'No rule matches, so it counts as permanent.' },
};

/** For a delete that is put after an update. Nothing has to catch up, so it does not wait. */
export const AFTER_UPDATE: Required<RetryPolicy> = {
  attempts: 3,
  delayMs: 0,
  maxDelayMs: 0,
  budgetMs: Infinity,
};

/** An Azure operation counts as stuck once it has blocked this many attempts. The default waits between them come to over two minutes. */
export const STUCK_AFTER = 6;

/** The attempts for an error that the provider has itself retried until its timeout. */
export const ATTEMPTS_AFTER_PROVIDER_RETRIES = 3;

/** The attempts for an error that a recent write only may explain. With the default delays they span over two minutes. */
export const ATTEMPTS_IF_WEAKLY_EXPLAINED = 5;
