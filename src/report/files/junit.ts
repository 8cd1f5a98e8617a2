// A suite for each stage and a case for each change, so that a CI system's test view shows what failed.
import type { Failure, Span, Summary } from '../../run/summary/types.js';
import { formatFailure } from '../diagnostic.js';
import { groupBy } from '../../collections.js';
import { PLAIN } from '../style.js';
import { oneLine } from '../text.js';
import { names, time } from '../words/basic.js';
import { effortSentences, heldWrites } from '../words/effort.js';
import { subject } from '../words/failure.js';
import { attemptText, retried } from '../words/retries.js';
import { outcome, remainingTitle } from '../words/run.js';
import { type Markup, markup } from './markup.js';

interface Case {
  suite: string;
  name: string;
  spans: Span[];
  failures: Failure[];
  /** Its retries and waits. */
  log: string[];
  skipped?: string;
  /** The run did not succeed, and no failure says why. */
  error?: string;
}

const RUN_SUITE = 'azstage';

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
  for (const failure of failures)
    caseOf(failure.address ?? subject(failure), failure.stage).failures.push(failure);
  for (const { label, attempts } of retried(summary))
    caseOf(label, attempts[0]?.stage).log.push(...attempts.map(attemptText));
  for (const { address, ms, causes } of heldWrites(summary))
    caseOf(address).log.push(`Waited ${time(ms)} for ${names(causes)}`);
  cases.get(command)?.log.push(...effortSentences(summary));
  return [...cases.values()];
}

const inSeconds = (ms: number): string => (ms / 1000).toFixed(3);
const spent = ({ spans }: Case): number => spans.reduce((sum, span) => sum + span.end - span.start, 0);

function verdict({ failures, skipped, error }: Case): Markup | undefined {
  const [first] = failures;
  if (first) {
    const text = failures.map((failure) => formatFailure(failure, PLAIN)).join('\n\n');
    return markup`<failure type="${first.class}" message="${oneLine(first.cause)}">${text}</failure>`;
  }
  if (error) return markup`<error message="${error}"/>`;
  return skipped ? markup`<skipped message="${oneLine(skipped)}"/>` : undefined;
}

function testCase(test: Case): Markup {
  const log = test.log.length > 0 && markup`<system-out>${test.log.join('\n')}</system-out>`;
  const identity = markup`classname="${oneLine(test.suite)}" name="${oneLine(test.name)}"`;
  return markup`    <testcase ${identity} time="${inSeconds(spent(test))}">${verdict(test)}${log}</testcase>\n`;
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
    const open = markup`<testsuite name="${oneLine(name)}" ${totals(members, ms)} timestamp="${summary.startedAt.slice(0, 19)}">`;
    return markup`  ${open}\n${members.map(testCase)}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="azstage ${summary.command}" ${totals(cases, summary.durationMs)}>
${suites}</testsuites>
`.source;
}
