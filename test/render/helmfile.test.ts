// helmfile in the command and the editor, with the real helm and, where it is allowed to run, the real helmfile.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { folderWith, twoPools } from '../support/command';
import { CART, release } from '../support/helmfiles';
import { actionsAt, only, saying, serve } from '../support/lsp-session';

const ENVIRONMENTS = `environments:
  staging: {values: [envs/staging.yaml]}
  prod: {values: [envs/prod.yaml]}
---
`;
const TEMPLATED = {
  ...CART,
  'helmfile.yaml.gotmpl': `${ENVIRONMENTS}releases:\n${release('values: [cart.yaml.gotmpl]\n')}`,
  'cart.yaml.gotmpl': 'nodeSelector:\n  pool: {{ .Values.pool | quote }}\n',
  'envs/staging.yaml': 'pool: general\n',
  'envs/prod.yaml': 'pool: genral\n',
};
const verdicts = ({ workloads }) => workloads.map(({ name, verdict }) => `${name} ${verdict}`);

describe('a finding lands on the line that a person would edit, and its first fix mends it', () => {
  const plain = (fields) => ({ ...CART, 'helmfile.yaml': `releases:\n${release(fields)}` });
  test.each([
    ['a value of one environment', TEMPLATED, 'envs/prod.yaml:1', 'pool: general\n'],
    [
      'a map that toYaml prints',
      {
        ...TEMPLATED,
        'cart.yaml.gotmpl': 'nodeSelector: {{- toYaml .Values.where | nindent 2 }}\n',
        'envs/staging.yaml': 'where: {}\n',
        'envs/prod.yaml': 'where:\n  spot: "true"\n  pool: genral # why\n',
      },
      'envs/prod.yaml:3',
      '  pool: general # why\n',
    ],
    [
      'a branch of a template',
      {
        ...TEMPLATED,
        'cart.yaml.gotmpl':
          'nodeSelector:\n{{- if eq .Environment.Name "prod" }}\n  pool: genral\n{{- end }}\n',
      },
      'cart.yaml.gotmpl:3',
      '  pool: general\n{{- end }}\n',
    ],
    [
      'a set entry',
      plain('set:\n  - name: nodeSelector.pool\n    value: genral\n'),
      'helmfile.yaml:6',
      'value: general\n',
    ],
    [
      'inline values that lack a toleration',
      plain('values:\n  - nodeSelector:\n      pool: batch\n'),
      'helmfile.yaml:6',
      'key: dedicated',
    ],
    [
      'a release that has no values yet',
      plain('set:\n  - name: nodeSelector.pool\n    value: batch\n'),
      'helmfile.yaml:6',
      'key: dedicated',
    ],
    [
      'a helmfile from before version 1, with CRLF',
      {
        ...CART,
        'helmfile.yaml': `environments:
  default:
    values:
      - pool: genral
releases:
${release('values:\n  - nodeSelector:\n      pool: "{{ .Environment.Values.pool }}"\n')}`.replaceAll(
          '\n',
          '\r\n',
        ),
      },
      'helmfile.yaml:4',
      '- pool: general\r\n',
    ],
  ])('%s', (_what, files, line, mended) => {
    const folder = folderWith(files);
    const { faults } = folder.check('.');
    expect(faults.map(({ file, range }) => `${file}:${range.start.line}`)).toEqual([line]);
    const [changed] = folder.apply(faults[0].fixes[0]);
    expect(changed).toBe(faults[0].file);
    expect(folder.read(changed)).toContain(mended);
  });
});

test('an environment goes to the target that includes its values, and one alike in all is judged once', () => {
  const folder = folderWith({
    ...TEMPLATED,
    'helmfile.yaml.gotmpl': TEMPLATED['helmfile.yaml.gotmpl'] + release('', 'same'),
    'prod.json': twoPools().replaceAll('"general"', '"genral"'),
  });
  expect(verdicts(folder.check('.')).sort()).toEqual(['cart fits', 'cart pending', 'same fits']);
  folder.write(
    '.schedlint.yaml',
    `targets:
  staging: {snapshots: [cluster.json], files: [envs/staging.yaml]}
  prod: {snapshots: [prod.json], files: [envs/prod.yaml]}
`,
  );
  const { workloads } = folder.json(['.']);
  expect(
    workloads.map(({ name, target, verdict }) => `${name} ${target} ${verdict}`).sort(),
  ).toEqual(['cart prod fits', 'cart staging fits', 'same prod fits', 'same staging fits']);
});

test('neither a release that is off nor the defaults of its chart are judged', () => {
  const folder = folderWith({
    ...CART,
    'charts/cart/values.yaml': 'replicas: 1\nnodeSelector: {pool: nowhere}\n',
    'values.yaml': 'nodeSelector: {pool: nowhere}\n',
    'helmfile.yaml': `releases:\n${release('installed: false\nvalues: [values.yaml]\n')}`,
  });
  expect(folder.check('.')).toMatchObject({ findings: [], workloads: [] });
});

test("a release's secrets put its values in doubt only if their file is there", () => {
  const fields =
    'missingFileHandler: Warn\nvalues: [{nodeSelector: {pool: x}}]\nsecrets: [s.yaml]\n';
  const folder = folderWith({ ...CART, 'helmfile.yaml': `releases:\n${release(fields)}` });
  expect(verdicts(folder.check('.'))).toEqual(['cart pending']);
  folder.write('s.yaml', 'sops: {}\n');
  expect(verdicts(folder.check('.'))).toEqual(['cart unknown']);
});

test.each(['values: X', 'set: X', 'set: [X]', 'setString: X', 'secrets: X'])(
  "%j with something that is not plain puts the chart's defaults in doubt",
  (field) => {
    const fields = `${field.replace('X', '{{ readFile "more.yaml" }}')}\n`;
    const report = folderWith({
      ...CART,
      'charts/cart/values.yaml': 'replicas: 1\nnodeSelector: {pool: nowhere}\n',
      'helmfile.yaml.gotmpl': `releases:\n${release(fields)}`,
    }).check('.');
    expect([verdicts(report), report.faults]).toEqual([['cart unknown'], []]);
  },
);

describe('what is not plain', () => {
  const RUN = '{{ exec "sh" (list "-c" "touch ran; printf genral") }}';
  const files = {
    ...CART,
    'helmfile.yaml.gotmpl': `releases:
${release('namespace: shop\nvalues: [cart.yaml.gotmpl]\n')}${release('values: [{nodeSelector: {spot: "no"}}]\n', 'plain')}
{{- range exec "echo" (list "-n" "late") | splitList "," }}
  - {name: {{ . }}, namespace: other, chart: ./charts/cart}
{{- end }}
`,
    'cart.yaml.gotmpl': `replicas: 1\nnodeSelector:\n  pool: ${RUN}\n`,
  };

  test('is named and not run, and the rest is judged', () => {
    const folder = folderWith(files);
    const report = folder.check('.');
    expect(fs.existsSync(folder.at('ran'))).toBe(false);
    expect(verdicts(report).sort()).toEqual(['cart unknown', 'plain pending']);
    const named = report.findings.filter(({ message }) => message.includes('--run-helmfile'));
    expect(named.map((each) => `${each.severity} ${folder.marked(each)}`)).toEqual([
      `info cart.yaml.gotmpl:3 ${RUN}`,
      'info helmfile.yaml.gotmpl:10 {{- range exec "echo" (list "-n" "late") | splitList "," }}',
    ]);
  });

  test('is filled in by helmfile with --run-helmfile', () => {
    const folder = folderWith(files);
    const report = folder.check('.', '--run-helmfile');
    const found = report.workloads.map((each) => `${each.namespace}/${each.name} ${each.verdict}`);
    expect(found.sort()).toEqual(['default/plain pending', 'other/late fits', 'shop/cart pending']);
    expect(report.faults.map(folder.marked)).toContain(`cart.yaml.gotmpl:3 pool: ${RUN}`);
    expect(report.coverage).toEqual({ judged: 3, partly: 0, skipped: 0 });
  });

  test('stays named when helmfile fails', () => {
    const folder = folderWith({
      ...CART,
      'helmfile.yaml.gotmpl': `releases:\n${release('values:\n  - tag: {{ requiredEnv "NO_SUCH_TAG" }}\n')}`,
    });
    const { status, findings } = folder.check('.', '--run-helmfile');
    expect(status).toBe(0);
    expect(findings.map(({ message }) => message).join()).toMatch(/helmfile failed.*NO_SUCH_TAG/);
  });

  test('in the editor, helmfile runs only with the setting, and never without trust', async () => {
    const client = await serve({ ...files, 'cluster.json': twoPools() });
    const settings = { snapshot: ['cluster.json'], runHelmfile: true };
    await client.open('cart.yaml.gotmpl', files['cart.yaml.gotmpl']);
    await client.diagnostics('cart.yaml.gotmpl', saying(/not plain/));
    await client.configure({ ...settings, trusted: false });
    await client.diagnostics('helmfile.yaml.gotmpl', saying(/not trusted/));
    expect(fs.existsSync(`${client.root}/ran`)).toBe(false);
    await client.configure(settings);
    await client.diagnostics('cart.yaml.gotmpl', saying(/pool=genral/));
  });
});

test('--confine reads no values of an environment from outside the repository', () => {
  const outside = folderWith({ 'private.yaml': 'pool: hunter2\n' });
  const folder = folderWith({ ...TEMPLATED, '.git/HEAD': '' });
  fs.rmSync(folder.at('envs/prod.yaml'));
  fs.symlinkSync(outside.at('private.yaml'), folder.at('envs/prod.yaml'));
  expect(JSON.stringify(folder.check('helmfile.yaml.gotmpl'))).toContain('hunter2');
  const confined = JSON.stringify(folder.check('helmfile.yaml.gotmpl', '--confine'));
  expect(confined).not.toContain('hunter2');
  expect(confined).toContain('outside the repository');
});

test("in the editor, an environment's unsaved values count, and may switch a release on", async () => {
  const client = await serve({
    ...TEMPLATED,
    'helmfile.yaml.gotmpl':
      TEMPLATED['helmfile.yaml.gotmpl'] +
      release('condition: extra.enabled\nvalues: [{nodeSelector: {pool: batch}}]\n', 'extra'),
    'envs/staging.yaml': 'pool: general\nextra: {enabled: false}\n',
    'envs/prod.yaml': 'pool: general\nextra: {enabled: false}\n',
    'cluster.json': twoPools(),
  });
  await client.open('envs/prod.yaml', 'pool: genral\nextra: {enabled: false}\n');
  await client.diagnostics('envs/prod.yaml', only('no-matching-node'));
  client.applyEdit((await actionsAt(client, 'envs/prod.yaml', 'genral'))[0].edit);
  await client.diagnostics('envs/prod.yaml', only());
  await client.change('envs/prod.yaml', 'pool: general\nextra: {enabled: true}\n');
  await client.diagnostics('helmfile.yaml.gotmpl', only('untolerated-taint'));
  await client.change('envs/prod.yaml', 'pool: [general\n');
  await client.diagnostics('envs/prod.yaml', only('yaml-syntax'));
});
