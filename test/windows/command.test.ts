import { expect, test } from 'vitest';
import { chart, USUAL } from '../render/layouts';
import { onPool, workload } from '../support/command';
import { clusterWithManyApis, fitsIf, LAST_API } from '../support/many-apis';
import { toolShims } from './support/tools';
import { batchFile, onWindows, windowsFolder } from './support/wine';

const withCrlf = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]),
  );
const ON_SNAPSHOT = ['--snapshot', 'cluster.json'];
const HELM_CHART =
  'apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmChart\nmetadata:\n  name: db\n';

test('a file with CRLF gets its finding, and a fix that keeps the line ends', async () => {
  const folder = windowsFolder(withCrlf({ 'deploy/web.yaml': onPool('batch') }));
  const { status, places, findings } = await folder.check(['.\\deploy\\', ...ON_SNAPSHOT]);
  expect([status, places]).toEqual([1, ['error untolerated-taint deploy/web.yaml:19']]);
  expect(findings[0].fixes[0].edits[0].text).toMatch(/^[^\n]*(\r\n[^\n]*)+$/);
});

test('a path that is typed in another case still belongs to its target', async () => {
  const folder = windowsFolder(
    withCrlf({
      '.schedlint.yaml':
        'targets:\n  prod:\n    snapshots: [dumps/nodes.json]\n    files: [deploy/**]\n',
      'dumps/nodes.json': windowsFolder().read('cluster.json'),
      'deploy/web.yaml': onPool('batch'),
    }),
  );
  const { places } = await folder.check([
    onWindows(folder.at('DEPLOY/Web.yaml')).replace('C:', 'c:'),
  ]);
  expect(places).toEqual(['error untolerated-taint deploy/web.yaml:19']);
});

test.each(['chart.yaml', 'Kustomization.yaml', 'Helmfile.yaml'])(
  'a manifest named %s leaves its folder a plain one',
  async (name) => {
    const folder = windowsFolder({
      [`apps/${name}`]: HELM_CHART,
      'apps/web.yaml': onPool('batch'),
    });
    expect((await folder.check(['apps', ...ON_SNAPSHOT])).places).toEqual([
      'error untolerated-taint apps/web.yaml:19',
    ]);
  },
);

test("a chart renders through helm.cmd, and no helm of the repository's is run", async () => {
  const folder = windowsFolder({
    ...withCrlf(chart(workload(USUAL), 'nodeSelector:\n  pool: batch\ntolerations: []\n')),
    ...(await toolShims()),
    'chart/helm.cmd': batchFile('--eval', 'process.exit(9)'),
  });
  const { places, findings } = await folder.check(['chart', ...ON_SNAPSHOT]);
  expect(places).toEqual(['error untolerated-taint chart/values.yaml:2']);
  expect(findings[0].fixes[0].edits[0].file).toBe('chart/values.yaml');
});

test('an overlay builds through kustomize.bat', async () => {
  const folder = windowsFolder({
    ...withCrlf({
      'base/kustomization.yaml': 'resources: [apps/web.yaml]\n',
      'base/apps/web.yaml': onPool('batch'),
      'prod/kustomization.yaml': 'resources: [../base]\n',
    }),
    ...(await toolShims()),
  });
  expect((await folder.check(['prod', ...ON_SNAPSHOT])).places).toEqual([
    'error untolerated-taint base/apps/web.yaml:19',
  ]);
});

test('hundreds of CRDs fit on the command line of helm.cmd, and a chart that needs them all is told so', async () => {
  const folder = windowsFolder({
    'cluster.json': clusterWithManyApis(),
    ...chart(fitsIf(`.Capabilities.APIVersions.Has "${LAST_API}"`), '', 'asks'),
    ...chart(fitsIf('len .Capabilities.APIVersions'), '', 'counts', 'other'),
    ...(await toolShims()),
  });
  const { verdicts, places, findings } = await folder.check(['asks', 'counts', ...ON_SNAPSHOT]);
  expect([verdicts, places]).toEqual([
    ['fits', 'fits'],
    ['info render-failed counts/Chart.yaml:1'],
  ]);
  expect(findings[0].message).toContain('more APIs than Helm can be told of');
});

test('a tool that is not installed is named', async () => {
  const { findings } = await windowsFolder(chart(workload())).check(['chart', ...ON_SNAPSHOT]);
  expect(findings).toMatchObject([{ message: expect.stringContaining('helm is not on PATH') }]);
});

test('two processes share a check', async () => {
  const folder = windowsFolder({ 'a.yaml': onPool('batch', 'a'), 'b.yaml': onPool('generl', 'b') });
  const { places, stderr } = await folder.check(['.', ...ON_SNAPSHOT, '--processes', '2']);
  expect([places, stderr]).toEqual([
    ['error untolerated-taint a.yaml:19', 'error no-matching-node b.yaml:19'],
    '',
  ]);
});
