// The yaml package's own conversion loses positions, and refuses an anchor that is used more than 100 times.
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Alias,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { MAX_BYTES } from './limit.js';
import { pastingMistake } from './pasted.js';
import { ManifestError, quote } from './problems.js';
import type { Syntax } from './syntax.js';
import type { Tree } from './tree.js';
import type { Position, Problem } from './types.js';

const MAX_DEPTH = 50;

/** Expands aliases and merge keys. Throws at once if they blow the document up. */
export function expand({ document, locate }: Syntax): { tree: Tree; problems: Problem[] } {
  const problems: Problem[] = [];
  const anchored = document ? resolveAliases(document) : new Map<Alias, ParsedNode>();
  let size = 0;

  function convert(node: ParsedNode, depth: number): Tree {
    const at = locate(node.range[0]);
    size += 1 + (isScalar(node) ? node.source.length : 0);
    if (size > MAX_BYTES || depth > MAX_DEPTH) {
      const message = 'the manifest is nested too deeply, or its aliases expand to more than 1 MiB';
      throw new ManifestError([{ at, message }]);
    }
    if (isAlias(node)) {
      const source = anchored.get(node);
      return source ? convert(source, depth + 1) : unresolved(node, at);
    }
    if (isMap(node)) return { at, content: convertMap(node, depth + 1) };
    if (isSeq(node)) return { at, content: node.items.map((item) => convert(item, depth + 1)) };
    const message = characterMistake(node);
    if (message !== undefined) problems.push({ at, message });
    return { at, content: node.value === null ? null : node.source };
  }

  function unresolved({ source }: Alias, at: Position): Tree {
    const text = `*${source}`;
    const message = `YAML reads ${text} as an alias, and no anchor above has that name; if it is a pattern, quote it: ${quote(text)}`;
    problems.push({ at, message });
    return { at, content: text };
  }

  function convertMap(node: YAMLMap.Parsed, depth: number): Map<string, Tree> {
    const entries = new Map<string, Tree>();
    const merged: Tree[] = [];
    for (const pair of node.items) {
      const { content: key, at: keyAt } = convert(pair.key, depth);
      const value = pair.value ? convert(pair.value, depth) : { at: keyAt, content: null };
      if (typeof key !== 'string') {
        problems.push({ at: keyAt, message: 'a key must be a string' });
      } else if (key === '<<') {
        merged.push(value);
      } else if (entries.has(key)) {
        const message = `duplicate key ${quote(key)}; it is already on line ${entries.get(key)?.keyAt?.line}`;
        problems.push({ at: keyAt, message });
      } else {
        entries.set(key, { ...value, keyAt });
      }
    }
    for (const { content, at } of merged.flatMap((tree) =>
      Array.isArray(tree.content) ? tree.content : tree,
    )) {
      if (!(content instanceof Map)) problems.push({ at, message: 'only a mapping can be merged with "<<"' });
      else for (const [key, value] of content) if (!entries.has(key)) entries.set(key, value);
    }
    return entries;
  }

  const tree = document?.contents ? convert(document.contents, 0) : { at: locate(0), content: new Map() };
  return { tree, problems };
}

function characterMistake({ source, type }: Scalar.Parsed): string | undefined {
  if (source.includes('\uFFFD')) return 'this value is not valid UTF-8; save the file as UTF-8';
  return type === 'PLAIN' ? pastingMistake(source) : undefined;
}

/** An alias stands for the last anchor of its name above it. */
function resolveAliases(document: NonNullable<Syntax['document']>): Map<Alias, ParsedNode | undefined> {
  const anchors = new Map<string, ParsedNode>();
  const resolved = new Map<Alias, ParsedNode | undefined>();
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) resolved.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node as ParsedNode);
    },
  });
  return resolved;
}
