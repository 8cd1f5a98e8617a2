// Each Terraform process spends a quarter of a second decoding azurerm's schema, so the relay leaves out the resource
// types that a command cannot meet. Terraform itself says which it can: a full plan validates every block of the
// configuration through the relay, and its file contains the state. Until then, each command gets the whole schema.
import { existsSync, statSync } from 'node:fs';
import { PlanFile } from '../terraform/plan-file.js';

/** Unpacking a larger plan file would cost more than it saves. */
const LARGEST_PLAN = 2 << 20;

export const isTargeted = (args: string[]): boolean => args.some((arg) => arg.startsWith('-target='));

export class NeededTypes {
  #hasValidatedAll = false;
  /** The types in the states of all the plan files so far. */
  #inPlans?: string[];
  #inSavedPlan: string[] = [];

  /** A saved plan lists the types of its configuration, which Terraform validated when it made the plan. */
  addSaved(types: string[]): void {
    this.#hasValidatedAll = true;
    this.#inSavedPlan = types;
  }

  /** A command has ended whose calls went through the relay. A plan that fails validation writes no file. */
  ended(args: string[]): void {
    const out = args.find((arg) => arg.startsWith('-out='))?.slice('-out='.length);
    const isPartial = args.some((arg) => /^--?(target|exclude)/.test(arg));
    this.#hasValidatedAll ||= out !== undefined && !isPartial && existsSync(out);
  }

  /** The types that a command needs beside those that Terraform has validated in this run. Undefined if it may need any. */
  inState(args: string[]): string[] | undefined {
    const types = this.#hasValidatedAll ? this.#inStatesFor(args) : undefined;
    return types && [...types, ...this.#inSavedPlan];
  }

  #inStatesFor(args: string[]): string[] | undefined {
    const [command, file = ''] = args.filter((arg) => !arg.startsWith('-'));
    // A pass targets only what an earlier plan has shown. The graph needs a schema only to find a block's references.
    if (command === 'plan') return isTargeted(args) ? this.#inPlans : undefined;
    if (command === 'graph') return this.#inPlans ?? [];
    const own = command === 'show' || command === 'apply' ? typesInPlan(file) : undefined;
    if (own) this.#inPlans = [...new Set([...(this.#inPlans ?? []), ...own])];
    return own;
  }
}

/** A plan file contains two states: from before its refresh, and from after it. */
function typesInPlan(file: string): string[] | undefined {
  try {
    const plan = statSync(file).size <= LARGEST_PLAN ? PlanFile.open(file) : undefined;
    if (!plan) return undefined;
    const states = ['tfstate', 'tfstate-prev'].map(
      (name) => JSON.parse(plan.text(name) || '{}') as { resources?: { type: string }[] },
    );
    return [...new Set(states.flatMap(({ resources = [] }) => resources.map(({ type }) => type)))];
  } catch {
    // `show` was given a state file, or the plan is damaged, which is for Terraform to say.
    return undefined;
  }
}
