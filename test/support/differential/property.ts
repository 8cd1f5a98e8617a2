// The property: azstage keeps its promise, whatever the stages and the transient failures. One case a seed, so
// that each can be repeated alone.
import fc from 'fast-check';
import { featuresOf, stagingOf } from './coverage.js';
import { generate, type Variant } from './generate.js';
import { genes } from './genes.js';
import { compare } from './oracle.js';
import { Rejected } from './plain.js';
import type { Scenario } from './scenario.js';

export interface Verdict {
  /** `rejected`: plain Terraform fails on the case. */
  outcome: 'kept' | 'different' | 'rejected';
  problems: string[];
  scenario: Scenario;
  story: string;
  /** How azstage's runs rightly failed, if they did. */
  endings: string[];
  isBareRefusal?: boolean;
  features: Record<string, boolean>;
}

export const variantOf = (seed: number): Variant => ({ provisioners: seed % 5 === 0, relay: seed % 4 !== 0 });

export async function judge(scenario: Scenario): Promise<Verdict> {
  try {
    const comparison = await compare(scenario);
    const { problems, story, endings } = comparison;
    return {
      outcome: problems.length > 0 ? 'different' : 'kept',
      problems,
      scenario,
      story,
      endings: endings.flatMap(({ kind }) => kind ?? []),
      isBareRefusal: endings.some((it) => it.isBareRefusal),
      features: { ...featuresOf(comparison), ...stagingOf(comparison) },
    };
  } catch (error) {
    if (!(error instanceof Rejected)) throw error;
    return { outcome: 'rejected', problems: [error.message], scenario, story: '', endings: [], features: {} };
  }
}

/** With `shrinkMs`, a case that differs gives way to the smallest one found in that time. */
export async function check(seed: number, shrinkMs = 0): Promise<Verdict> {
  let verdict: Verdict | undefined;
  let deadline = Infinity;
  const tried = new Map<string, boolean>();
  const property = fc.asyncProperty(genes, async (drawn) => {
    // Most genes lie dormant, and shrinking those gives the same scenario.
    const scenario = generate(drawn, variantOf(seed));
    const key = JSON.stringify(scenario);
    if (tried.has(key)) return tried.get(key);
    if (Date.now() > deadline) return true;
    const next = await judge(scenario);
    deadline = Math.min(deadline, Date.now() + shrinkMs - 1);
    // A smaller case counts only if it breaks the same rule.
    const rule = (verdict ?? next).problems[0]?.split(':')[0];
    const differs = next.outcome === 'different' && next.problems[0].startsWith(`${rule}:`);
    if (!verdict || differs) verdict = next;
    tried.set(key, !differs);
    return !differs;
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
