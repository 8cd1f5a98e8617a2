// The property: neither staging nor transient failures change the result. One case a seed, so that each can be
// repeated alone.
import fc from 'fast-check';
import { featuresOf, stagingOf } from './coverage.js';
import { generate, type Variant } from './generate.js';
import { genes, type Genes } from './genes.js';
import { compare } from './oracle.js';
import { Rejected } from './plain.js';
import { describe } from './scenario.js';

export interface Verdict {
  /** `rejected`: plain Terraform fails on the case. */
  outcome: 'same' | 'different' | 'rejected';
  problems: string[];
  story: string;
  features: Record<string, boolean>;
  staging: Record<string, boolean>;
}

const variantOf = (seed: number): Variant => ({ provisioners: seed % 5 === 0, relay: seed % 4 !== 0 });

async function judge(drawn: Genes, seed: number): Promise<Verdict> {
  const scenario = generate(drawn, variantOf(seed));
  try {
    const comparison = await compare(scenario);
    const { problems, story } = comparison;
    const [features, staging] = [featuresOf(scenario, comparison), stagingOf(comparison)];
    return { outcome: problems.length > 0 ? 'different' : 'same', problems, story, features, staging };
  } catch (error) {
    if (!(error instanceof Rejected)) throw error;
    return {
      outcome: 'rejected',
      problems: [error.message],
      story: describe(scenario),
      features: {},
      staging: {},
    };
  }
}

/** With `shrinkMs`, a case that differs gives way to the smallest one found in that time. */
export async function check(seed: number, shrinkMs = 0): Promise<Verdict> {
  let verdict: Verdict | undefined;
  let deadline = Infinity;
  const tried = new Set<string>();
  const property = fc.asyncProperty(genes, async (drawn) => {
    // Most genes lie dormant, and shrinking those gives the same scenario.
    const key = JSON.stringify(generate(drawn, variantOf(seed)));
    if (tried.has(key)) return false;
    if (Date.now() > deadline) return true;
    const next = await judge(drawn, seed);
    deadline = Math.min(deadline, Date.now() + shrinkMs - 1);
    if (!verdict || next.outcome === 'different') verdict = next;
    if (next.outcome === 'different') tried.add(key);
    return next.outcome !== 'different';
  });
  const { errorInstance } = await fc.check(property, {
    seed,
    numRuns: 1,
    unbiased: true,
    endOnFailure: shrinkMs === 0,
  });
  if (!verdict) throw errorInstance;
  return verdict;
}
