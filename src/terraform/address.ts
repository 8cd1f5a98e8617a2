/** A resource or one of its instances. `module` + `type` + `.` + `name` + `key` spell a managed one. */
export interface Address {
  readonly text: string;
  /** With instance keys and a final dot; empty in the root module. */
  readonly module: string;
  readonly managed: boolean;
  readonly type: string;
  readonly name: string;
  /** With its brackets; empty if there is none. */
  readonly key: string;
  /** Without any instance key: the block's name in the configuration, and its node in the graph. */
  readonly block: string;
}

const NAME = String.raw`[^.[\]\s"]+`;
const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const KEYS = new RegExp(KEY, 'g');
const MODULE_STEP = new RegExp(String.raw`module\.${NAME}(?:${KEY})?`, 'g');
const RESOURCE = new RegExp(
  String.raw`^((?:module\.${NAME}(?:${KEY})?\.)*)(data\.|ephemeral\.)?(?!module\.)(${NAME})\.(${NAME})(${KEY})?`,
);

export function withoutKeys(text: string): string {
  return text.includes('[') ? text.replace(KEYS, '') : text;
}

/** The resource that a reference such as `a.b["k"].id` begins with. */
export function leadingAddress(reference: string): Address | undefined {
  const match = RESOURCE.exec(reference);
  if (!match) return undefined;
  const [text, module = '', mode, type = '', name = '', key = ''] = match;
  return { text, module, managed: mode === undefined, type, name, key, block: withoutKeys(text) };
}

export function parseAddress(text: string): Address | undefined {
  const address = leadingAddress(text);
  return address?.text === text ? address : undefined;
}

/** For addresses that Terraform itself wrote. */
export function addressOf(text: string): Address {
  const address = parseAddress(text);
  if (!address) throw new Error(`Terraform gave a resource address that azstage cannot read: ${text}`);
  return address;
}

/** All the instances of the address's block within its own module instance. */
export function resourceOf({ text, key }: Address): string {
  return text.slice(0, text.length - key.length);
}

/** The module calls and the resource, outermost first, each with its key. */
export function stepsOf({ text, module }: Address): string[] {
  return [...(module.match(MODULE_STEP) ?? []), text.slice(module.length)];
}

/** Whether a module, resource or instance address holds `address`. A step without a key holds every key. */
export function contains(outer: string, address: Address): boolean {
  const resource = parseAddress(outer);
  const wanted = resource ? stepsOf(resource) : (outer.match(MODULE_STEP) ?? []);
  const steps = stepsOf(address);
  return (
    wanted.length > 0 && wanted.every((step, i) => step === steps[i] || step === withoutKeys(steps[i] ?? ''))
  );
}

export const blockOf = ({ address }: { address: Address }): string => address.block;
