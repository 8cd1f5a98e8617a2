import { Document, isScalar, isSeq, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { formatDuration } from './duration.js';
import { pastingMistake } from './pasted.js';
import { formatRegExp } from './regexp.js';
import {
  GATE_DEFAULTS,
  type Gate,
  type Hook,
  type Hooks,
  type Located,
  type Manifest,
  type RetryPolicy,
  type Rollout,
  type Stage,
} from './types.js';

export interface Comments {
  header?: string;
  /** By name. */
  stages?: Record<string, string>;
  lanes?: Record<string, string>;
}

/** The longest list that stays on one line. */
const INLINE_WIDTH = 80;

/** YAML that parses back to the same manifest. Defaults are left out. */
export function writeManifest(manifest: Manifest, comments: Comments = {}): string {
  const { stages, retry, lanes, errors, replaceLeftovers } = manifest;
  const data = {
    version: 1,
    protect: texts(manifest.protect ?? []),
    stages: unlessEmpty(stages.map((stage, i) => stageData(stage, stages[i - 1]))),
    retry: retryData(retry),
    lanes: unlessEmpty(
      lanes.map(({ name, width, members }) => ({
        name,
        width,
        members: new Map(members.map(({ pattern, attributes }) => [pattern.text, attributes])),
      })),
    ),
    errors: unlessEmpty(
      errors.map((rule) => ({
        match: formatRegExp(rule.match),
        class: rule.class,
        targets: texts(rule.targets),
      })),
    ),
    leftovers: replaceLeftovers && { replace: replaceLeftovers },
    destroy: manifest.destroy && hooksData(manifest.destroy),
    on_success: commands(manifest.onSuccess),
    on_failure: commands(manifest.onFailure),
  };
  const document = new Document(data, { aliasDuplicateObjects: false });
  document.commentBefore = asComment(comments.header);
  annotate(document.get('stages'), comments.stages);
  annotate(document.get('lanes'), comments.lanes);
  layOut(document);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}

function stageData(stage: Stage, above: Stage | undefined) {
  const needsAreDefault = stage.needs.length <= 1 && stage.needs[0] === above?.name;
  return {
    name: stage.name,
    needs: needsAreDefault ? undefined : stage.needs,
    providers: texts(stage.providers),
    targets: texts(stage.targets),
    exclude: texts(stage.exclude),
    parallelism: stage.parallelism,
    deferred: stage.deferred,
    optional_keys: stage.optionalKeys,
    ignore_delete_order: stage.ignoreDeleteOrder,
    rollout: stage.rollout && rolloutData(stage.rollout),
    before: commands(stage.before),
    wait_for: unlessEmpty(stage.gates.map(gateData)),
    verify: stage.verify?.map(gateData),
    after: commands(stage.after),
    finally: commands(stage.finally),
    retry: retryData(stage.retry),
  };
}

function rolloutData({ order, batch, bakeMs }: Rollout) {
  const sizes = batch.map((size) => ('count' in size ? size.count : `${size.percent}%`));
  return {
    order: texts(order),
    batch: sizes.length === 1 ? sizes[0] : sizes,
    bake: duration(bakeMs || undefined),
  };
}

function hooksData(hooks: Hooks) {
  return { before: commands(hooks.before), after: commands(hooks.after), finally: commands(hooks.finally) };
}

function gateData(gate: Gate) {
  const chosen = (key: keyof typeof GATE_DEFAULTS) =>
    gate[key] === GATE_DEFAULTS[key] ? undefined : gate[key];
  return {
    ...(gate.kind === 'http' ? { http: gate.url } : { command: gate.argv }),
    successes: chosen('successes'),
    timeout: duration(chosen('timeoutMs')),
    interval: duration(chosen('intervalMs')),
  };
}

function retryData({ attempts, delayMs, maxDelayMs, budgetMs }: RetryPolicy) {
  const data = {
    attempts,
    delay: duration(delayMs),
    max_delay: duration(maxDelayMs),
    budget: duration(budgetMs),
  };
  return Object.values(data).some((value) => value !== undefined) ? data : undefined;
}

const duration = (ms: number | undefined) => (ms === undefined ? undefined : formatDuration(ms));
const unlessEmpty = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);
const texts = (list: Located[]) => unlessEmpty(list.map(({ text }) => text));
const commands = (hooks: Hook[] | undefined) => hooks?.map(({ argv }) => argv);
const asComment = (text: string | undefined) =>
  text ? text.replace(/\r\n?/g, '\n').replace(/^(?=.)/gm, ' ') : null;

function annotate(list: unknown, comments: Record<string, string> = {}): void {
  if (!isSeq(list)) return;
  const byName = new Map<unknown, string>(Object.entries(comments));
  for (const [index, item] of (list as YAMLSeq<YAMLMap>).items.entries()) {
    item.commentBefore = asComment(byName.get(item.get('name')));
    item.spaceBefore = index > 0;
  }
}

/** Short lists on one line, quotes where they help, and a blank line between the top-level keys. */
function layOut(document: Document): void {
  visit(document, {
    Seq(_key, list) {
      list.flow = list.items.every(isScalar) && list.items.join(', ').length <= INLINE_WIDTH;
    },
    Scalar(_key, scalar) {
      // Patterns are always quoted, so that an edit cannot turn one into an alias. Line ends are escaped.
      const text = String(scalar.value);
      if (/[*\n]/.test(text) || pastingMistake(text)) {
        scalar.type = text.includes('"') && !text.includes('\n') ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
      }
    },
    Pair(index, { key }, path) {
      if (index !== 0 && path.at(-1) === document.contents && isScalar(key)) key.spaceBefore = true;
    },
  });
}
