// One comparison of azstage with plain Terraform, whether generated or written by hand.
import { stringify } from 'yaml';

export type Texts = Record<string, string>;

export interface Fault {
  /** The name that the resource gave to `flaky`. */
  name: string;
  when: 'create' | 'destroy';
  times: number;
}

/** The scriptable provider refuses the first calls of one kind for the objects of that name. */
export interface Refusal {
  name: string;
  action: 'create' | 'update' | 'delete' | 'read';
  times: number;
  /** Whether it returns the object as well. */
  state: boolean;
}

/** Resources, by name, whose writes must never overlap: all of them, or those with the same `parent`. */
export interface Lane {
  names: string[];
  byParent: boolean;
}

/** A stage as the manifest has it. Its commands are those that `logged` gives. */
export interface Stage {
  name: string;
  needs?: string[];
  targets: string[];
  exclude?: string[];
  parallelism?: number;
  wait_for?: { command: string[] }[];
  verify?: { command: string[] }[];
  before?: string[][];
  after?: string[][];
  finally?: string[][];
  ignore_delete_order?: boolean;
  rollout?: { order?: string[]; batch?: (number | string)[]; bake?: string };
}

export interface Scenario {
  /** Day one, which plain Terraform applies. */
  before: Texts;
  /** Instances of day one to mark as tainted, or to give a deposed object. */
  tainted?: string[];
  deposed?: string[];
  /** Day two, which both apply. A `count` or `for_each` that is to be unknown reads an `.output`. */
  after: Texts;
  manifest?: { stages?: Stage[]; protect?: string[]; [key: string]: unknown };
  /** Terraform's planning flags, for both. */
  flags?: string[];
  /** How azstage is approved. Default: `auto-approve`. */
  approval?: 'auto-approve' | 'prompt' | 'saved plan';
  /** With a saved plan: one run stops after this stage, and a second resumes. */
  until?: string;
  /** With a saved plan: after a check or a hook has failed, its cause is mended and another run resumes. */
  resumes?: boolean;
  /** `--deferred`. Without it, deferred blocks may do anything. */
  deferred?: 'create' | 'stop';
  /** Transient failures, which only azstage meets. */
  faults?: Fault[];
  refusals?: Refusal[];
  /** Whether the scriptable provider refuses azstage a write that overlaps another to the same parent. */
  collisions?: boolean;
  lane?: Lane;
  protocol?: 5 | 6;
  /** Default: true. */
  relay?: boolean;
}

export const isTargeted = ({ flags = [] }: Scenario) => flags.some((flag) => flag.startsWith('-target='));

/** Only an ordinary apply goes through the stages in their order, with their checks and hooks. */
export const runsStages = ({ flags = [] }: Scenario) =>
  !flags.includes('-destroy') && !flags.includes('-refresh-only');

export const hasCheckpoint = ({ manifest, until }: Scenario) =>
  Boolean(until ?? manifest?.stages?.some((it) => it.wait_for ?? it.verify ?? it.after ?? it.rollout));

/** The same configuration with every count known: a resource knows its input before its output. */
export function withKnownCounts(files: Texts): Texts {
  const known = (text: string) => text.replace(/(\b(?:count|for_each) *= *[^\n]*?)\.output/g, '$1.input');
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, known(text)]));
}

/** As YAML, which `npm run soak -- --case=FILE` runs again. */
export const describe = (scenario: Scenario) =>
  stringify(scenario, { lineWidth: 0, aliasDuplicateObjects: false });
