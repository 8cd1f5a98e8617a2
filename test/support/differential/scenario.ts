// One comparison of azstage with plain Terraform, whether generated or written by hand.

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

export interface Scenario {
  /** Day one, which plain Terraform applies. */
  before: Texts;
  /** Instances of day one to mark as tainted, or to give a deposed object. */
  tainted?: string[];
  deposed?: string[];
  /** Day two, which both apply. A `count` or `for_each` that is to be unknown reads an `.output`. */
  after: Texts;
  manifest?: object;
  /** Terraform's planning flags, for both. */
  flags?: string[];
  /** How azstage is approved. Default: `auto-approve`. */
  approval?: 'auto-approve' | 'prompt' | 'saved plan';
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

/** The same configuration with every count known: a resource knows its input before its output. */
export function withKnownCounts(files: Texts): Texts {
  const known = (text: string) => text.replace(/(\b(?:count|for_each) *= *[^\n]*?)\.output/g, '$1.input');
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, known(text)]));
}

/** All that it takes to repeat a scenario by hand. */
export function describe({ before, after, ...rest }: Scenario): string {
  const day = (title: string, files: Texts) =>
    Object.entries(files).map(([name, text]) => `# ${title}: ${name}\n${text}`);
  const settings = Object.entries(rest).map(([name, value]) => `# ${name}: ${JSON.stringify(value)}`);
  return [...day('Day one', before), ...day('Day two', after), ...settings].join('\n');
}
