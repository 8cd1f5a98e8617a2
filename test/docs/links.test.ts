// The manual's relative links, and the headings that they name.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import MarkdownIt from 'markdown-it';

const root = fileURLToPath(new URL('../..', import.meta.url));
const parser = new MarkdownIt();
const tokensOf = (file: string) => parser.parse(readFileSync(file, 'utf8'), {});

/** As GitHub makes them from a page's headings. */
function anchorsOf(file: string): string[] {
  return tokensOf(file)
    .filter((_, index, all) => all[index - 1]?.type === 'heading_open')
    .map(({ children }) => (children ?? []).map(({ content }) => content).join(''))
    .map((text) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );
}

function linksOf(file: string): string[] {
  return tokensOf(file)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => String(token.attrGet('href') ?? token.attrGet('src') ?? '') || [])
    .filter((link) => !/^[a-z]+:/.test(link));
}

function resolves(link: string, from: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(from), path) : from;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test('every relative link in the docs leads to a file, and to a heading if it names one', (t) => {
  const pages = [
    'README.md',
    ...readdirSync(join(root, 'docs')).map((name) => join('docs', name)),
    ...readdirSync(join(root, 'examples')).map((name) => join('examples', name, 'README.md')),
  ]
    .map((page) => join(root, page))
    .filter((page) => page.endsWith('.md') && existsSync(page));
  const links = pages.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  t.true(links.some(({ link }) => link.includes('.md#')));
  t.deepEqual(
    links
      .filter(({ page, link }) => !resolves(link, page))
      .map((it) => `${relative(root, it.page)}: ${it.link}`),
    [],
  );
});
