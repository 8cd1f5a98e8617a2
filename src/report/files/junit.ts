// A suite for each stage and a case for each change and each key of a rollout, so that a CI system's test view shows what failed.
import type { Failure, KeyResult, Span, Summary } from '../../run/summary/types.js';
import { formatFailure } from '../diagnostic.js';
import { groupBy } from '../../collections.js';
import { PLAIN } from '../style.js';
import { oneLine } from '../text.js';
import { names, time } from '../words/basic.js';
import { remainingTitle, unplannedRows } from '../words/changes.js';
import { effortSentences, heldWrites } from '../words/effort.js';
import { failureKind, subject } from '../words/failure.js';
import { attemptText, retried } from '../words/retries.js';
import { batchRows, keyNames, rolloutsOf } from '../words/rollout.js';
import { hasRun, originOf, outcome, changedAndLeft } from '../words/run.js';
import { type Markup, markup } from './markup.js';

interface Case {
  suite: string;
  name: string;
  spans: Span[];
  failures: Failure[];
  /** Its retries and waits. */
  log: string[];
  skipped?: string;
  /** It did not succeed, and has no failure that says why. */
  error?: string;
}

const RUN_SUITE = 'azstage';

const SKIPPED_KEYS: Partial<Record<KeyResult['result'], string>> = {
  untouched: 'Untouched',
  unverified: 'Changed but not verified',
};

/** Not named by its batch, whose number changes from run to run, so that a test view can follow the key. */
const keyCase = (stage: string, key: string) => `key ${keyNames([key])} of ${stage}`;

function casesOf(summary: Summary): Case[] {
  const { command, result, plan, timeline, failures, remaining } = summary;
  const cases = new Map<string, Case>();
  const caseOf = (name: string, suite = RUN_SUITE): Case => {
    const found = cases.get(name) ?? { suite, name, spans: [], failures: [], log: [] };
    cases.set(name, found);
    return found;
  };
  // So that the report is never empty, and never green for a run that was cut short.
  if (failures.length === 0) caseOf(command).error = result === 'succeeded' ? undefined : outcome(summary);
  for (const { name, changes, deferred } of plan?.stages ?? []) {
    for (const { address } of changes)
      caseOf(address, name).skipped = result === 'declined' ? 'Declined' : undefined;
    if (command === 'plan')
      for (const { block, reason } of deferred) caseOf(block, name).skipped = `Deferred: ${reason}`;
  }
  for (const span of timeline) if (span.kind === 'resource') caseOf(span.label, span.stage).spans.push(span);
  if (command === 'apply')
    for (const { address, stage } of remaining) caseOf(address, stage).skipped = remainingTitle(summary);
  for (const stage of hasRun(summary) ? rolloutsOf(summary) : []) {
    for (const { name, keys } of batchRows(stage)) {
      for (const { key, result } of keys) {
        const test = caseOf(keyCase(stage.name, key), stage.name);
        test.log.push(`${name}: ${result}`);
        test.skipped = SKIPPED_KEYS[result];
        if (result === 'failed') test.error = 'A change or a check of this key failed';
      }
    }
  }
  for (const failure of failures) {
    const { address, stage = RUN_SUITE, key } = failure;
    const test = caseOf(address ?? (key === undefined ? subject(failure) : keyCase(stage, key)), stage);
    test.failures.push(failure);
    test.error = undefined;
  }
  for (const { action, address, aside } of unplannedRows(summary))
    caseOf(address).log.push(`Beyond the plan: ${action} (${aside})`);
  for (const { label, attempts } of retried(summary))
    caseOf(label, attempts[0]?.stage).log.push(...attempts.map(attemptText));
  for (const { address, ms, causes } of heldWrites(summary))
    caseOf(address).log.push(`Waited ${time(ms)} for ${names(causes)}`);
  const steps = (summary.next ?? []).map(({ text, command }) => `${text} ${command}`);
  const [carrier = cases.get(command)] = [...cases.values()].filter((test) => test.failures.length > 0);
  carrier?.log.push(...effortSentences(summary), ...[changedAndLeft(summary)].filter(Boolean), ...steps);
  return [...cases.values()];
}

const inSeconds = (ms: number): string => (ms / 1000).toFixed(3);
const spent = ({ spans }: Case): number => spans.reduce((sum, span) => sum + span.end - span.start, 0);

function resultElement({ failures, skipped, error }: Case, summary: Summary): Markup | undefined {
  const [first] = failures;
  if (first) {
    const text = failures.map((failure) => formatFailure(failure, PLAIN)).join('\n\n');
    return markup`<failure type="${first.stop?.kind ?? (failureKind(first, summary) === 'Blocked' ? 'blocked' : first.class)}" message="${oneLine(first.cause)}">${text}</failure>`;
  }
  if (error) return markup`<error message="${error}"/>`;
  return skipped ? markup`<skipped message="${oneLine(skipped)}"/>` : undefined;
}

/** A test view merges the cases of all its files by name, and many units have the same stages and addresses. */
const suiteName = (suite: string, { unit }: Summary) =>
  oneLine(unit === undefined ? suite : `${unit}: ${suite}`);

function testCase(test: Case, summary: Summary): Markup {
  const log = test.log.length > 0 && markup`<system-out>${test.log.join('\n')}</system-out>`;
  const identity = markup`classname="${suiteName(test.suite, summary)}" name="${oneLine(test.name)}"`;
  return markup`    <testcase ${identity} time="${inSeconds(spent(test))}">${resultElement(test, summary)}${log}</testcase>\n`;
}

function totals(cases: Case[], ms: number): Markup {
  const failures = cases.filter((test) => test.failures.length > 0).length;
  const errors = cases.filter((test) => test.error).length;
  const skipped = cases.filter((test) => test.skipped && test.failures.length === 0).length;
  return markup`tests="${cases.length}" failures="${failures}" errors="${errors}" skipped="${skipped}" time="${inSeconds(ms)}"`;
}

export function render(summary: Summary): string {
  const cases = casesOf(summary);
  const suites = [...groupBy(cases, (test) => test.suite)].map(([name, members]) => {
    const stage = summary.stages.find((result) => result.name === name);
    const ms = stage ? stage.workingMs + stage.waitingMs : 0;
    const open = markup`<testsuite name="${suiteName(name, summary)}" ${totals(members, ms)} timestamp="${summary.startedAt.slice(0, 19)}">`;
    return markup`  ${open}\n${members.map((test) => testCase(test, summary))}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="${oneLine(`azstage ${summary.command} ${originOf(summary) ?? ''}`)}" ${totals(cases, summary.durationMs)}>
${suites}</testsuites>
`.source;
}
