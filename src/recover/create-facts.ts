// Reads from the `.tf` files what recovery needs to know about a create, where a plan does not show it.
import { bodiesIn, expression, type Body } from '../terraform/hcl.js';
import type { Source } from '../terraform/source.js';
import { entriesOf } from '../terraform/values.js';
import { isSet } from './safe-to-delete.js';
import { SKIP_IMPORT_CHECK } from './types-that-take-over.js';

/** Whether parsed `provider` blocks set that feature, at any depth. An expression counts as true. */
export function skipsImportCheck(body: unknown): boolean {
  return entriesOf(body).some(([key, it]) => (key === SKIP_IMPORT_CHECK ? isSet(it) : skipsImportCheck(it)));
}

/** If the files cannot be parsed the answer is yes, so that no tainted object is deleted. */
export async function maySkipImportCheck(source: Pick<Source, 'providers'>): Promise<boolean> {
  return source.providers(new RegExp(SKIP_IMPORT_CHECK)).then(skipsImportCheck, () => true);
}

/** Those of `blocks` that have a provisioner or an action. A create runs these, and an import does not. */
export async function runningOnCreate(
  source: Pick<Source, 'resources'>,
  blocks: string[],
): Promise<string[]> {
  if (blocks.length === 0) return [];
  const bodies = await source.resources(/\b(provisioner|action_trigger)\b/).catch(() => undefined);
  return blocks.filter((block) => !bodies || runsOnCreate(bodies.get(block) ?? {}));
}

function runsOnCreate({ provisioner, lifecycle }: Body): boolean {
  const provisioners = bodiesIn(provisioner).flatMap((byType) =>
    entriesOf(byType).flatMap(([, it]) => bodiesIn(it)),
  );
  const triggers = bodiesIn(lifecycle).flatMap((it) => bodiesIn(it.action_trigger));
  return (
    provisioners.some(({ when }) => expression(when) !== 'destroy') ||
    triggers.some(({ events }) => JSON.stringify(events ?? '').includes('_create'))
  );
}
