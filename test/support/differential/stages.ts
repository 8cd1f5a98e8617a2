// What the manifest says of an address, worked out from the manual and not with azstage's code.
// It knows only the addresses that these tests use, whose keys hold no dots or brackets.
import { EACH_KEY, type CheckKind } from './journal.js';
import type { Scenario, Stage } from './scenario.js';

export const withoutKeys = (address: string) => address.replace(/\[.*?\]/g, '');

/** `["a"]` gives `a`, and `[0]` gives `0`. */
export const keyText = (key: string) => key.replace(/[["\]]/g, '');

/** `module.a["x"].t.r` has the parts `module.a` with the key `x`, and `t.r` without one. */
const partsOf = (address: string) =>
  [...address.matchAll(/(\w+\.\w+)(\[.*?\])?/g)].map(([, name, key]) => ({ name, key: key && keyText(key) }));

function matches(target: string, address: string): boolean {
  const parts = partsOf(address);
  if (target.includes('*')) {
    const pattern = new RegExp(`^${target.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
    return pattern.test(target.startsWith('module.') ? withoutKeys(address) : parts[parts.length - 1].name);
  }
  return partsOf(target).every(
    ({ name, key }, i) => name === parts[i]?.name && (!key || key === parts[i].key),
  );
}

export const isProtected = (manifest: Scenario['manifest'], address: string) =>
  manifest?.protect?.some((target) => matches(target, address)) ?? false;

export function commandsOf(stage: Stage, kind: CheckKind): string[][] {
  if (kind !== 'gate' && kind !== 'verify') return stage[kind] ?? [];
  return (stage[kind === 'gate' ? 'wait_for' : kind] ?? []).map(({ command }) => command);
}

export const isForEachKey = (stage: Stage, kind: CheckKind) =>
  commandsOf(stage, kind).flat().includes(EACH_KEY);

export class Stages {
  readonly all: Stage[];

  constructor({ manifest }: Scenario) {
    this.all = manifest?.stages ?? [];
  }

  of(address: string): Stage | undefined {
    const any = (targets: string[] = []) => targets.some((target) => matches(target, address));
    return this.all.find(({ targets, exclude }) => any(targets) && !any(exclude));
  }

  /** Directly or not. */
  neededBy(stage: Stage): Stage[] {
    const index = this.all.indexOf(stage);
    const direct = this.all.filter(({ name }, i) => stage.needs?.includes(name) ?? i === index - 1);
    return [...new Set(direct.flatMap((it) => [it, ...this.neededBy(it)]))];
  }

  /** In a rollout: the first key of the address that the stage's target leaves open. */
  rolloutKey(address: string): string | undefined {
    const stage = this.of(address);
    const target = stage?.rollout && stage.targets.find((it) => matches(it, address));
    return target && partsOf(address).find(({ key }, i) => key && !partsOf(target)[i]?.key)?.key;
  }

  /** The keys by which the manifest parts this instance from others of its block. */
  partingKeys(address: string): string[] {
    const parts = partsOf(address);
    const named = this.all
      .flatMap(({ targets }) => targets)
      .filter((target) => !target.includes('*') && matches(withoutKeys(target), address))
      .flatMap((target) => partsOf(target).flatMap(({ key }, i) => (key && parts[i].key) || []));
    // A block in no stage goes along, key by key, with those that the manifest parts.
    const partsAny = this.all.some(
      ({ rollout, targets }) => rollout ?? targets.some((it) => it.includes('[')),
    );
    if (partsAny && !this.of(address)) return parts.flatMap(({ key }) => key ?? []);
    const key = this.rolloutKey(address);
    return key ? [key, ...named] : named;
  }
}
