// Past these limits, checking a manifest and planning its stages would take minutes.
import { fileError, ManifestError } from './problems.js';
import { items, type Tree } from './tree.js';

export const MAX_BYTES = 1024 * 1024;
const MAX_STAGES = 500;
const MAX_VALUES = 20_000;

export function refuseIfTooLarge(file: string, bytes: number): void {
  if (bytes > MAX_BYTES) throw fileError(file, 'a manifest may be at most 1 MiB, and this file is larger');
}

function valuesIn({ content }: Tree): number {
  if (content === null || typeof content === 'string') return 1;
  return [...content.values()].reduce((sum, value) => sum + valuesIn(value), 0) || 1;
}

export function refuseIfTooMany(root: Tree): void {
  const stages = items(root, 'stages');
  const beyond = stages[MAX_STAGES];
  if (beyond) {
    const message = `a manifest may have at most ${MAX_STAGES} stages, and this one has ${stages.length}; for many instances, give one stage a "rollout"`;
    throw new ManifestError([{ at: beyond.at, message }]);
  }
  const values = valuesIn(root);
  if (values <= MAX_VALUES) return;
  throw fileError(
    root.at.file,
    `a manifest may hold at most ${MAX_VALUES} values, and this one has ${values}; a module's address or a pattern with * stands for many targets`,
  );
}
