// Each Terraform process spends a quarter of a second decoding azurerm's schema. Where the resource types that it can
// meet are known for certain, the relay leaves the others out. A plan gets them all: it may find any type in state.
import { statSync } from 'node:fs';
import { PlanFile } from '../terraform/plan-file.js';
import type { Workdir } from '../terraform/workdir.js';
import { configurationTexts } from './packages/find.js';

/** Unpacking a larger one would cost more than it saves. */
const LARGEST_PLAN = 2 << 20;

const wordsIn = (texts: string[]) => [...new Set(texts.flatMap((text) => text.match(/[\w-]+/g) ?? []))];

/** Words among which is every resource type that a command needs. Undefined if it may need any. */
export function neededTypes(args: string[], workdir: Workdir): string[] | undefined {
  const [command, file = ''] = args.filter((arg) => !arg.startsWith('-'));
  if (command === 'graph') return wordsIn(configurationTexts(workdir));
  if (command !== 'show' && command !== 'apply') return undefined;
  try {
    // Both work from the configuration and the two states in the plan file alone.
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
