import fs from 'node:fs';
import { build } from 'esbuild';

const shared = {
  bundle: true,
  minify: true,
  sourcemap: process.argv.includes('--sourcemap'),
  logLevel: 'warning',
};
const node = { ...shared, platform: 'node', target: 'node20' };

fs.rmSync('dist', { recursive: true, force: true });
await Promise.all([
  // Splitting keeps what few runs need, such as CEL, in chunks that load only then.
  build({
    ...node,
    entryPoints: {
      cli: 'server/src/cli/main.ts',
      'check-helper': 'server/src/cli/check-helper.ts',
      server: 'server/src/lsp/main.ts',
      'syntax-thread': 'server/src/lsp/syntax-thread.ts',
    },
    format: 'esm',
    splitting: true,
    // Its build for Node looks at the environment for every token, which is a third of its time.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    outdir: 'dist',
    outExtension: { '.js': '.mjs' },
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
  build({
    ...node,
    entryPoints: ['client/src/extension.ts'],
    format: 'cjs',
    external: ['vscode'],
    outfile: 'dist/extension.cjs',
  }),
  build({
    ...shared,
    entryPoints: ['client/src/view/main.ts'],
    format: 'iife',
    target: 'es2022',
    outfile: 'dist/placement-view.js',
  }),
]);
