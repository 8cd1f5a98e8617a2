import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { PbfReader, PbfWriter } from 'pbf';
import { decodeText } from '../text.js';
import type { Mode } from './argv.js';
import { unknownToAzstage } from './diagnostic.js';
import { isForImports } from './import-file.js';
import { PlanZip } from './plan-zip.js';
import { parseState, type State } from './state.js';

/** What a plan was made for, which `show -json` does not tell. */
export interface PlanScope {
  mode: Mode;
  targets: string[];
  excludes: boolean;
  workspace?: string;
  /** The backend's type, and its settings in MessagePack. */
  backend: { type?: string; settings?: Uint8Array };
}

// Field numbers in Terraform's planfile.proto, the same in OpenTofu's.
const FIELD = {
  version: 1,
  variables: 2,
  changes: 3,
  targets: 5,
  excludes: 6,
  backend: 13,
  mode: 17,
  applyable: 25,
};
const BACKEND = { type: 1, settings: 2, workspace: 3 };
const VARIABLE = { name: 1, value: 2 };
const ENTRY = { change: 9, address: 13, movedFrom: 14 };
const CHANGE = { action: 1, importing: 5 };
const FORMAT_VERSION = 3;
const MODES: Mode[] = ['normal', 'destroy', 'refresh-only'];

/** The file that `plan -out` writes. */
export class PlanFile {
  readonly #zip: PlanZip;

  /** Throws if the bytes are no plan. */
  constructor(bytes: Buffer) {
    this.#zip = new PlanZip(bytes, ['tfplan', 'tfstate', 'tfconfig/modules.json']);
  }

  static open(file: string): PlanFile | undefined {
    return PlanFile.from(readFileSync(file));
  }

  /** Undefined if OpenTofu encrypted it. */
  static from(bytes: Buffer): PlanFile | undefined {
    return isEncrypted(bytes) ? undefined : new PlanFile(bytes);
  }

  text(name: string): string | undefined {
    return this.#zip.has(name) ? this.#zip.read(name, decodeText) : undefined;
  }

  /** Sets an entry, and returns the whole file. */
  withEntry(name: string, content: string | Uint8Array): Uint8Array {
    return this.#zip.with(name, Buffer.from(content));
  }

  /** In protobuf the last value of a field wins. */
  markedApplyable(): Uint8Array {
    const flag = new PbfWriter();
    flag.writeBooleanField(FIELD.applyable, true);
    return this.withEntry(
      'tfplan',
      this.#zip.read('tfplan', (bytes) => Buffer.concat([bytes, flag.finish()])),
    );
  }

  /** The whole file, without the changes at these addresses. An apply then leaves their objects alone. */
  withoutChanges(addresses: ReadonlySet<string>): Uint8Array {
    const kept = this.#zip.read('tfplan', (bytes) => {
      const [reader, fields] = [new PbfReader(bytes), [] as Uint8Array[]];
      for (let start = 0; start < bytes.length; start = reader.pos) {
        const tag = reader.readVarint();
        const entry = tag >> 3 === FIELD.changes ? new PbfReader(reader.readBytes()) : void reader.skip(tag);
        const { address = '' } = entry?.readFields(readEntry, { address: '', acts: false }) ?? {};
        if (!addresses.has(address)) fields.push(bytes.subarray(start, reader.pos));
      }
      return Buffer.concat(fields);
    });
    return this.withEntry('tfplan', kept);
  }

  /** The state before the plan's refresh. */
  previousState(): State {
    return parseState(this.text('tfstate-prev') ?? '');
  }

  /** The refreshed state that the plan starts from. */
  state(): State {
    return this.#zip.read('tfstate', (bytes) => parseState(decodeText(bytes)));
  }

  /** Whether planning learned nothing that an apply would save: drift, dependencies, outputs, checks. */
  leavesStateAlone(): boolean {
    const content = ({ resources, outputs, check_results }: State) => ({ resources, outputs, check_results });
    const state = this.state();
    return state.lineage !== '' && isDeepStrictEqual(content(state), content(this.previousState()));
  }

  /** Each module's folder and the files that the plan was made from. */
  modules(): { key: string; dir: string; files: Map<string, string> }[] {
    const modules = this.#zip.read('tfconfig/modules.json', (bytes) => [
      ...(JSON.parse(decodeText(bytes)) as { Key: string; Dir: string }[]),
    ]);
    const names = this.#zip.names();
    return modules.map(({ Key, Dir }) => {
      const prefix = `tfconfig/m-${Key}/`;
      const own = names.filter((name) => name.startsWith(prefix) && !isForImports(name.slice(prefix.length)));
      const files = new Map(own.map((name) => [name.slice(prefix.length), this.text(name) ?? '']));
      return { key: Key, dir: Dir, files };
    });
  }

  /** A checksum of the change at each address that has one. Equal checksums are an equal change. */
  encodedChanges(): Map<string, string> {
    const collect = (field: number, all: Map<string, string>, reader: PbfReader) => {
      if (field !== FIELD.changes) return;
      const bytes = reader.readBytes();
      const { address, acts } = new PbfReader(bytes).readFields(readEntry, { address: '', acts: false });
      if (acts) all.set(address, (all.get(address) ?? '') + hash('sha256', bytes));
    };
    return this.#readPlan(collect, new Map<string, string>());
  }

  /** Each variable's type and value, as a pair in MessagePack. */
  encodedVariables(): Map<string, Uint8Array> {
    const collect = (field: number, all: Map<string, Uint8Array>, reader: PbfReader) => {
      if (field !== FIELD.variables) return;
      let name = '';
      reader.readMessage((inner) => {
        if (inner === VARIABLE.name) name = reader.readString();
        else if (inner === VARIABLE.value)
          reader.readMessage(() => all.set(name, reader.readBytes()), undefined);
      }, undefined);
    };
    return this.#readPlan(collect, new Map<string, Uint8Array>());
  }

  scope(): PlanScope {
    const readBackend = (field: number, scope: PlanScope, reader: PbfReader) => {
      if (field === BACKEND.workspace) scope.workspace = reader.readString();
      else if (field === BACKEND.type) scope.backend.type = reader.readString();
      else if (field === BACKEND.settings)
        reader.readMessage(() => (scope.backend.settings = reader.readBytes()), undefined);
    };
    const readPlan = (field: number, scope: PlanScope, reader: PbfReader) => {
      if (field === FIELD.targets) scope.targets.push(reader.readString());
      else if (field === FIELD.excludes) scope.excludes = true;
      else if (field === FIELD.mode) scope.mode = modeOf(reader.readVarint());
      else if (field === FIELD.backend) reader.readMessage(readBackend, scope);
    };
    return this.#readPlan<PlanScope>(readPlan, {
      mode: 'normal',
      targets: [],
      excludes: false,
      backend: {},
    });
  }

  #readPlan<T>(readField: (field: number, result: T, reader: PbfReader) => void, result: T): T {
    const readKnown = (field: number, _: T, reader: PbfReader) => {
      if (field !== FIELD.version) return readField(field, result, reader);
      const version = reader.readVarint();
      if (version !== FORMAT_VERSION) throw unknownToAzstage(`file format ${version}`);
    };
    return this.#zip.read('tfplan', (bytes) => new PbfReader(bytes).readFields(readKnown, result));
  }
}

function modeOf(number: number): Mode {
  const mode = MODES[number];
  if (mode === undefined) throw unknownToAzstage(`planning mode ${number}`);
  return mode;
}

/** Protobuf leaves out what has its default, such as the action of a no-op. */
function readEntry(field: number, entry: { address: string; acts: boolean }, reader: PbfReader): void {
  const readChange = (inner: number) => void (entry.acts ||= Object.values(CHANGE).includes(inner));
  if (field === ENTRY.address) entry.address = reader.readString();
  else if (field === ENTRY.movedFrom) entry.acts = true;
  else if (field === ENTRY.change) reader.readMessage(readChange, undefined);
}

export function isEncrypted(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 1) === '{' && bytes.includes('"encrypted_data"');
}
