// Each Terraform process spends a quarter of a second decoding azurerm's schema. Where the resource types that it can
// meet are known for certain, the relay leaves the others out. A full plan gets all: state may hold any type.
import { statSync } from 'node:fs';
import { PlanFile } from '../terraform/plan-file.js';
import type { Workdir } from '../terraform/workdir.js';
import { configurationTexts } from './packages/find.js';

/** Unpacking a larger one would cost more than it saves. */
const LARGEST_PLAN = 2 << 20;

const wordsIn = (texts: string[]) => [...new Set(texts.flatMap((text) => text.match(/[\w-]+/g) ?? []))];

export class NeededTypes {
  /** Those of all the plan files so far. */
  #planned?: string[];

  constructor(private readonly workdir: Workdir) {}

  /** Words among which is every resource type that a command needs. Undefined if it may need any. */
  of(args: string[]): string[] | undefined {
    const [command, file = ''] = args.filter((arg) => !arg.startsWith('-'));
    if (command === 'graph') return wordsIn(configurationTexts(this.workdir));
    // A pass targets only what an earlier plan has shown.
    if (command === 'plan') return isTargeted(args) ? this.#planned : undefined;
    const own = command === 'show' || command === 'apply' ? typesInPlan(file) : undefined;
    if (own) this.#planned = [...new Set([...(this.#planned ?? []), ...own])];
    return own;
  }
}

export const isTargeted = (args: string[]): boolean => args.some((arg) => arg.startsWith('-target='));

/** `show` and `apply` work from the configuration and the two states in the plan file alone. */
function typesInPlan(file: string): string[] | undefined {
  try {
    const plan = statSync(file).size <= LARGEST_PLAN ? PlanFile.open(file) : undefined;
    if (!plan) return undefined;
    const states = ['tfstate', 'tfstate-prev'].flatMap(
      (name) => plan.text(name)?.match(/"type":\s*"[\w-]+/g) ?? [],
    );
    return wordsIn([...states, ...plan.modules().flatMap(({ files }) => [...files.values()])]);
  } catch {
    // It shows a state, or Terraform has the better message.
    return undefined;
  }
}
