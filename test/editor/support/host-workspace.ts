// What both runners of the extension-host suite need.
import path from 'node:path';
import { build } from 'esbuild';
import { folderWith, smallCluster } from '../../support/small-cluster';

export async function prepareHostSuite() {
  const suite = path.resolve('test-output/host-suite.cjs');
  await build({
    entryPoints: ['test/editor/support/host-suite.ts'],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    packages: 'external',
    outfile: suite,
  });
  const workspace = folderWith({
    'cluster.json': smallCluster(),
    '.vscode/settings.json': JSON.stringify({ 'schedlint.snapshot': ['cluster.json'] }),
  });
  return { extensionDevelopmentPath: path.resolve('.'), extensionTestsPath: suite, workspace };
}
