import { pathToFileURL } from 'node:url';
import type { ExecutionContext } from 'ava';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { render } from '../../src/report/files/html/index.js';
import { brokenStage, flakyStage } from '../report/projects.js';
import { runFullOf } from '../report/extremes.js';
import * as sample from '../report/samples.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';
import { chromiumPath } from '../support/toolchain.js';

let browser: Browser;
test.before(async () => {
  browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ['--disable-gpu', '--disable-quic'],
  });
});
test.after.always(() => browser?.close());

async function newPage(t: ExecutionContext, options?: BrowserContextOptions): Promise<Page> {
  const page = await browser.newPage(options);
  t.teardown(() => page.close());
  return page;
}

/** The report of a real run, which must load nothing but itself. */
async function reportOf(t: ExecutionContext, files: typeof flakyStage, ...args: string[]): Promise<Page> {
  const p = await project(t, files);
  await p.azstage(...args, '--report', 'run.html');
  const page = await newPage(t);
  const url = pathToFileURL(p.path('run.html')).href;
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  t.deepEqual(requests, [url]);
  return page;
}

const boxesOf = async (page: Page, selector: string) =>
  Promise.all((await page.locator(selector).all()).map(async (element) => (await element.boundingBox())!));

const leftToRight = (boxes: { x: number }[]) =>
  boxes.every((box, index) => box.x > (boxes[index - 1]?.x ?? 0));

test('a run shows its stages in order, and a retry as failure, wait and success', async (t) => {
  const page = await reportOf(t, flakyStage, 'apply', '-auto-approve');
  t.is(await page.locator('h1').innerText(), 'Apply succeeded');
  t.deepEqual(await page.locator('.node.applied .name').allTextContents(), ['first', 'second', 'rest']);
  t.true(leftToRight(await boxesOf(page, '.node')));
  t.is(await page.locator('.edge').count(), 2);

  const row = '.row:has(.label[title="terraform_data.flaky"])';
  const bars = [`${row} .bar.errored`, `${row} .bar.backoff`, `${row} .bar.resource >> nth=-1`];
  const boxes = (await Promise.all(bars.map((bar) => boxesOf(page, bar)))).flat();
  t.is(boxes.length, 3);
  t.true(leftToRight(boxes));
  t.regex(await page.locator('.cause').innerText(), /proxy is restarting/);
});

test("a failure shows its cause, and the provider's text stays text", async (t) => {
  const page = await reportOf(t, brokenStage, 'apply', '-auto-approve');
  t.regex(
    await page.locator('.failure').innerText(),
    /terraform_data\.broken[^]*Cause[^]*What to do[^]*main\.tf line/,
  );
  await page.getByText('Full error').click();
  t.true(
    (await page.locator('.failure details').innerText()).includes('</pre></failure><img src=x onerror='),
  );
  t.is(await page.locator('img').count(), 0);
  t.regex(await page.title(), /^azstage: apply failed in \/.*\/work$/);
});

test("a plan shows its stages and Terraform's diff", async (t) => {
  const page = await reportOf(t, flakyStage, 'plan');
  t.is(await page.locator('.total').innerText(), 'Plan: 3 to add, 0 to change, 0 to destroy.');
  t.is(await page.locator('.node.planned').count(), 3);
  t.regex(await page.locator('pre').innerText(), /# terraform_data\.flaky will be created/);
});

test('no text, wherever it stands, adds an element or an attribute', async (t) => {
  const page = await newPage(t);
  const structure = async (text: string) => {
    await page.setContent(render(runFullOf(text).summary));
    return page
      .locator('*')
      .evaluateAll((all) => all.map((element) => [element.tagName, ...element.getAttributeNames()]));
  };
  const expected = await structure('x');
  for (const text of [
    '"><img src=x>',
    "' onclick='x",
    '</title></svg></pre><script>x</script>',
    '<!--',
    '&lt;b&gt;',
  ]) {
    t.deepEqual(await structure(text), expected);
    t.is(await page.locator('.failure h3 code').textContent(), text);
  }
});

/** WCAG's relative luminance of `rgb(r, g, b)`. */
function luminance(colour: string): number {
  const linear = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const [r = 0, g = 0, b = 0] = (colour.match(/\d+/g) ?? []).map((value) => linear(Number(value) / 255));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

for (const colorScheme of ['light', 'dark'] as const) {
  test(`all text has WCAG AA contrast in ${colorScheme}, and the page fits a phone`, async (t) => {
    const page = await newPage(t, { colorScheme, viewport: { width: 380, height: 800 } });
    await page.setContent(render(sample.failed));
    const styles = (selector: string, property: string) =>
      page
        .locator(selector)
        .evaluateAll(
          (all, name) => all.map((element) => getComputedStyle(element).getPropertyValue(name)),
          property,
        );
    const inks = new Set([...(await styles('main *', 'color')), ...(await styles('svg text', 'fill'))]);
    t.true(inks.size >= 5);
    for (const ground of new Set(await styles('section, pre', 'background-color'))) {
      t.is(luminance(ground) < 0.5, colorScheme === 'dark');
      for (const ink of inks) {
        const [darker = 0, lighter = 0] = [ink, ground].map(luminance).sort((a, b) => a - b);
        t.true((lighter + 0.05) / (darker + 0.05) >= 4.5, `${ink} on ${ground}`);
      }
    }
    t.is(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  });
}
