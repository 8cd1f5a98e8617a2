import type { ErrorRule } from '../../manifest/types.js';
import { classify } from '../classify.js';
import { factsOf } from '../context/resource.js';
import { rulesFor } from '../context/run.js';
import { addressIn } from '../parse/address.js';
import type { RawError, Verdict } from '../types.js';
import { ErrorSplitter } from './splitter.js';

export interface Finding {
  error: RawError;
  verdict: Verdict;
}

/** Classifies the errors of a log that arrives in pieces, each in the light of what the log wrote before it. */
export class LogExplainer {
  readonly #splitter = new ErrorSplitter();

  /** `rules` are the manifest's `errors` entries. */
  constructor(private readonly rules: readonly ErrorRule[] = []) {}

  *push(text: string): Generator<Finding> {
    for (const error of this.#splitter.push(text)) yield this.#classify(error);
  }

  *end(): Generator<Finding> {
    for (const error of this.#splitter.end()) yield this.#classify(error);
  }

  #classify(error: RawError): Finding {
    const address = error.address ?? addressIn(`${error.summary}\n${error.detail}`) ?? '';
    const run = () => ({ target: factsOf(address), writes: this.#splitter.writes });
    return { error, verdict: classify(error, { userRules: rulesFor(address, this.rules), run }) };
  }
}
