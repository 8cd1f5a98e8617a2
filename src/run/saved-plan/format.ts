import { createHash } from 'node:crypto';
import type { DeferredPolicy } from '../../manifest/types.js';
import type { Mode } from '../../terraform/argv.js';
import type { Import } from '../../terraform/import-file.js';
import { isRecord } from '../../terraform/values.js';

export const ENTRY = 'azstage.json';
const FORMAT_VERSION = 1;

/** What azstage adds to Terraform's plan file. */
export interface Saved {
  mode: Mode;
  targets: string[];
  replaces: string[];
  /** Absent without `--adopt`. */
  adopt?: Import[];
  deferred: { block: string; reason: string }[];
  /** Absent unless `-refresh=false`. */
  refresh?: false;
  /** The root's file from `-generate-config-out`, which Terraform's copy of the configuration lacks. */
  generated?: { name: string; text?: string };
  /** `--deferred`. */
  deferred_policy?: DeferredPolicy;
  /** `--allow-delete`. */
  allow_delete?: string[];
  /** `--until`. */
  until?: string;
  manifest?: { file: string; text: string };
  /** The resource types whose schemas the apply needs. Without them, Terraform gets all of each provider's. */
  types?: string[];
}

// The zip's own checksums are verified only for the entries that Terraform reads.
function checksumOf(content: object): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('hex');
}

export function encodeSaved(saved: Saved): string {
  return JSON.stringify({ format_version: FORMAT_VERSION, ...saved, checksum: checksumOf(saved) }, null, 2);
}

/** Throws with the reason if the entry cannot be trusted. */
export function decodeSaved(text: string): Saved {
  const parsed: unknown = JSON.parse(text);
  const {
    format_version: version,
    checksum,
    ...content
  } = isRecord(parsed) ? parsed : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new Error(
      `it has format version ${version}, from a later azstage; this one reads ${FORMAT_VERSION}`,
    );
  }
  if (version !== FORMAT_VERSION || checksum !== checksumOf(content))
    throw new Error(`its ${ENTRY} is damaged`);
  return content as unknown as Saved;
}
