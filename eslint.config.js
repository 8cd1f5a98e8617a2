import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import importX, { createNodeResolver } from 'eslint-plugin-import-x';
import globals from 'globals';
import ts from 'typescript-eslint';

/** What each folder of src/ may import. Imports point one way. */
const layers = {
  cli: ['relay', 'comment', 'trace', 'report', 'run', 'plan', 'classify', 'secrets', 'terraform', 'manifest'],
  comment: ['secrets', 'report', 'http', 'terraform'],
  trace: ['report', 'run'],
  report: ['run', 'checks', 'plan', 'lanes', 'classify', 'terraform', 'manifest'],
  run: ['checks', 'relay', 'recover', 'plan', 'lanes', 'secrets', 'classify', 'terraform', 'manifest'],
  relay: ['plan', 'lanes', 'secrets', 'terraform', 'manifest'],
  checks: ['http', 'terraform', 'manifest'],
  recover: ['classify', 'terraform'],
  secrets: ['classify', 'terraform'],
  classify: ['plan', 'terraform', 'manifest'],
  lanes: ['plan', 'terraform', 'manifest'],
  plan: ['terraform', 'manifest'],
  terraform: [],
  manifest: [],
  http: [],
};
const pure = ['recover', 'plan', 'lanes', 'classify'];

const layerRules = Object.entries(layers).map(([layer, allowed]) => {
  const forbidden = Object.keys(layers).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [];
  if (forbidden.length > 0) {
    patterns.push({
      regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
      message: `src/${layer} may import only from: ${allowed.join(', ') || 'itself'}.`,
    });
  }
  if (pure.includes(layer)) {
    patterns.push({
      regex: '^(node:(fs|child_process|net|https?)|execa)',
      message: `src/${layer} does no I/O.`,
    });
  }
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

const noCycles = {
  files: ['src/**/*.ts'],
  plugins: { 'import-x': importX },
  settings: {
    'import-x/extensions': ['.ts'],
    // An import names the compiled file.
    'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts'] } })],
  },
  rules: { 'import-x/no-cycle': ['error', { includeTypes: true, ignoreExternal: true }] },
};

export default defineConfig(
  { ignores: ['dist', '.toolchain'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  layerRules,
  noCycles,
);
