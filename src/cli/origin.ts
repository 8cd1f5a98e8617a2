// Which folder or Terragrunt unit a run belongs to, and where that puts its reports.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { detectCi } from '../report/ci/systems.js';
import type { Caller } from './caller.js';

export interface Unit {
  dir: string;
  /** From the root of the repository, with `/` between its parts. */
  name: string;
}

/** Undefined if `path` is not in `folder`. */
function within(folder: string, path: string): string | undefined {
  const way = relative(folder, path);
  return isAbsolute(way) || way.split(sep)[0] === '..' ? undefined : way.replaceAll(sep, '/') || '.';
}

function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}

/** The same on every machine that has the repository. A folder outside any keeps its absolute path. */
export function folderName(dir: string, env: NodeJS.ProcessEnv): string {
  const roots = [detectCi(env)?.checkout, repositoryOf(dir)];
  return roots.map((root) => root && within(root, dir)).find(Boolean) ?? dir;
}

/** Terragrunt runs azstage in a copy of the unit, below `UNIT/.terragrunt-cache`, and sets no variable for it. */
export function terragruntUnit({ cwd, env }: Caller): Unit | undefined {
  const cache = cwd.indexOf(`${sep}.terragrunt-cache${sep}`);
  const dir = env.AZSTAGE_UNIT ? resolve(cwd, env.AZSTAGE_UNIT) : cache > 0 && cwd.slice(0, cache);
  if (dir) return { dir, name: folderName(dir, env) };
  // Under --download-dir the copy is elsewhere. Its path does not name the unit, but no other unit has it.
  return existsSync(join(cwd, '.terragrunt-module-manifest')) ? { dir: cwd, name: cwd } : undefined;
}

/**
 * Under Terragrunt a relative path starts in the unit's folder. All units share any path that leads out of it,
 * so each gets a subfolder there: `/reports/plan.md` becomes `/reports/prod/app/plan.md`.
 */
export function reportPath(given: string, caller: Caller): string {
  const unit = terragruntUnit(caller);
  const path = resolve(unit?.dir ?? caller.cwd, given);
  if (!unit || within(unit.dir, path)) return path;
  return join(dirname(path), unit.name.slice(parse(unit.name).root.length), basename(path));
}
