import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import test from 'ava';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { render as html } from '../../src/report/files/html/index.js';
import { render as json } from '../../src/report/files/json.js';
import { render as junit } from '../../src/report/files/junit.js';
import { render as markdown } from '../../src/report/files/markdown.js';
import { checkReportFile } from '../../src/report/index.js';
import type { Summary } from '../../src/run/summary/types.js';
import { UserError } from '../../src/terraform/diagnostic.js';
import { endingIn, report, temporaryFolder } from './capture.js';
import { commandsIn, hostileText, SEEDED } from './hostile.js';
import { hugeRun, runFullOf } from './extremes.js';
import { sick } from './rollout-samples.js';
import * as sample from './samples.js';

const load = (path: string) => JSON.parse(readFileSync(new URL(path, import.meta.url), 'utf8'));
const validate = new Ajv().compile(load('../../schemas/report.schema.json'));
const early: Summary = {
  ...sample.failed,
  tool: undefined,
  plan: undefined,
  stages: [],
  remaining: [],
  retries: [],
  timeline: [],
};

test('a report that cannot be written is refused beforehand, and missing folders are made', (t) => {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, 'file'), '');
  mkdirSync(join(folder, 'folder.md'));
  const refused = (name: string, message: RegExp) =>
    t.throws(() => checkReportFile(join(folder, name)), { instanceOf: UserError, message });
  refused('report.txt', /Unknown kind of report/);
  refused('file/report.md', /Cannot write/);
  refused('folder.md', /Cannot write/);
  checkReportFile(join(folder, 'a/b/REPORT.JSON'));
  t.true(existsSync(join(folder, 'a/b')));
  t.false(existsSync(join(folder, 'a/b/REPORT.JSON')));
});

test('one report that fails to be written does not stop the others', async (t) => {
  const folder = temporaryFolder(t);
  const reportFiles = ['gone/r.md', 'r.json', 'r.md', 'r.xml', 'r.html'].map((name) => join(folder, name));
  const { ok, stderr } = await report(endingIn(early), { reportFiles });
  t.false(ok);
  t.regex(stderr, /^Error: Cannot write the report .*r\.md/m);
  for (const file of reportFiles.slice(1)) t.regex(readFileSync(file, 'utf8'), /QuotaExceeded/);
});

test('JSON: every ending fits the schema, without colour codes', (t) => {
  for (const summary of [sample.succeeded, sample.failed, sample.planned, sick, early]) {
    t.true(validate(JSON.parse(json(summary))), JSON.stringify(validate.errors));
    t.notRegex(json(summary), /\\u001b/);
  }
  const coloured = runFullOf('\u001b[31mred\u001b[0m').summary;
  t.notRegex(json(coloured), /\\u001b/);
  t.false(validate({ ...JSON.parse(json(early)), result: 'fine' }));
});

for (const release of ['v1', 'v1-9e75d62']) {
  test(`the stored report ${release} is valid, also with more fields, and every format shows its run`, (t) => {
    const stored: Summary = load(`fixtures/report-${release}.json`);
    t.true(validate(stored), JSON.stringify(validate.errors));
    t.true(validate({ ...stored, later: true }));
    const changes = stored.plan!.stages.flatMap((stage) => stage.changes);
    t.not(changes.length, 0);
    for (const page of [html(stored), junit(stored)])
      for (const { address } of changes) t.true(page.includes(address.replaceAll('"', '&#34;')), address);
    t.true(markdown(stored).includes(`apply ${stored.result}`));
    t.like(JSON.parse(json(stored)), { stages: stored.stages, failures: stored.failures });
  });
}

const parser = new MarkdownIt({ html: true, linkify: true });
const tokensOf = (text: string) =>
  parser.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);

test('Markdown: a plan has its total, stages, deferred blocks and diff', (t) => {
  const page = parser.render(markdown(sample.planned));
  t.regex(page, /<strong>Plan: 3 to add, 0 to change, 0 to destroy\.<\/strong>/);
  t.regex(page, /<td>links<\/td>\n<td>2 to add<\/td>\n<td>after: workspace<\/td>/);
  t.regex(page, /<code>databricks_instance_pool\.small<\/code>: the host of its provider/);
  t.regex(page, /<pre><code class="language-hcl">Terraform will perform/);
});

test('Markdown: a run has its failures, recoveries and what is left', (t) => {
  t.regex(
    parser.render(markdown(sample.failed)),
    /QuotaExceeded[^]*req-1[^]*Recovered[^]*ConcurrentUpdateError[^]*Not applied/,
  );
});

test("Markdown: nobody's text changes the structure, or becomes a link or a mention", (t) => {
  const structure = (text: string) =>
    tokensOf(text).flatMap(({ type, content }) =>
      type === 'text' ? [] : type.startsWith('html') ? content : type,
    );
  for (const command of ['plan', 'apply'] as const) {
    const page = (text: string) => markdown({ ...runFullOf(text).summary, command });
    const expected = structure(page('x'));
    fc.assert(
      fc.property(hostileText, (text) => {
        const written = page(`${text} x`);
        t.deepEqual(structure(written), expected);
        t.false(tokensOf(written).some(({ type, content }) => type === 'text' && content.includes('@team')));
        t.deepEqual(commandsIn(written), []);
      }),
      SEEDED,
    );
  }
});

test("Markdown: any run fits GitHub's limit, with every fence and fold closed", (t) => {
  const ticks = runFullOf('`'.repeat(100_000)).summary;
  for (const summary of [hugeRun(10_000), { ...hugeRun(10_000), command: 'plan' as const }, ticks]) {
    const text = markdown(summary);
    t.true(text.length < 65_536);
    const page = parser.render(text);
    t.is(page.split('<details>').length, page.split('</details>').length);
    t.regex(page, /^<h3>[^]*<em>Shortened to fit a comment.*\n$/);
  }
});

function elementsOf(xml: string) {
  const elements: { name: string; attributes: Record<string, string> }[] = [];
  const sax = new SaxesParser();
  sax.on('opentag', ({ name, attributes }) => elements.push({ name, attributes: { ...attributes } }));
  sax.write(xml).close();
  return elements;
}

test('JUnit: a suite for each stage, and a case for each change', (t) => {
  const elements = elementsOf(junit(sample.failed));
  t.like(elements[0]?.attributes, { tests: '4', failures: '1', skipped: '1', errors: '0' });
  t.deepEqual(
    elements.slice(1).map(({ name, attributes }) => attributes.name ?? name),
    [
      ...['workspace', sample.WORKSPACE],
      ...['links', sample.UI, 'system-out', sample.AUTH, 'failure', 'system-out'],
      ...['objects', sample.POOL, 'skipped'],
    ],
  );
});

test('JUnit: only a run that succeeded is green', (t) => {
  const counted = (summary: Summary) => elementsOf(junit(summary))[0]?.attributes;
  t.like(counted(sample.succeeded), { failures: '0', errors: '0', skipped: '0' });
  t.like(counted({ ...sample.succeeded, result: 'interrupted' }), { errors: '1' });
  t.like(counted(early), { tests: '1', failures: '1' });
});

test("JUnit: nobody's text changes the structure", (t) => {
  const structure = (text: string) =>
    elementsOf(junit(runFullOf(text).summary)).map(({ name, attributes }) => [
      name,
      ...Object.keys(attributes),
    ]);
  const expected = structure('x');
  fc.assert(
    fc.property(hostileText, (text) => void t.deepEqual(structure(text), expected)),
    SEEDED,
  );
});

test('HTML: a timeline of 10,000 changes keeps the one that failed', (t) => {
  const page = html(hugeRun(10_000));
  t.is(page.split('class="bar ').length - 1, 300);
  t.regex(page, /class="bar errored"[^>]*many\[9999\]/);
});
