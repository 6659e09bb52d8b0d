// What a helmfile gives without any tool: its charts are remote, so its values are judged by themselves.
import { expect, test } from 'vitest';
import { folderWith } from '../../support/command';

const HELMFILE = `environments:
  default: {values: [env.yaml]}
---
releases:
  - name: cart
    chart: elsewhere/cart
    values: [cart.yaml.gotmpl]
`;
const FILES = {
  'helmfile.yaml.gotmpl': HELMFILE,
  'env.yaml': 'pool: genral\n',
  'cart.yaml.gotmpl': 'nodeSelector:\n  pool: {{ .Values.pool }}\n',
};

/** All but the info on the missing chart. */
function findingsWith(files) {
  const folder = folderWith({ ...FILES, ...files });
  const env = { SCHEDLINT_CACHE_DIR: folder.at('.cache') };
  return folder
    .json(['.', '--snapshot', 'cluster.json'], { env })
    .findings.filter(({ message }) => !message.includes('is not downloaded'))
    .map(({ severity, rule, file, range }) => `${severity} ${rule} ${file}:${range.start.line}`);
}

const inValues = (text) => ({ 'cart.yaml.gotmpl': text });
const TYPO = 'error no-matching-node env.yaml:1';
const notPlain = (line) => `info render-failed cart.yaml.gotmpl:${line}`;

test.each([
  ['a plain value', {}, [TYPO]],
  ['lines that end in CR', { 'env.yaml': 'pool: genral\rowner: shop\r' }, [TYPO]],
  [
    'byte-order marks and CRLF',
    Object.fromEntries(
      Object.entries(FILES).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
    ),
    [TYPO],
  ],
  [
    'a value beside one that is not plain',
    inValues(`tag: {{ requiredEnv "TAG" }}\n${FILES['cart.yaml.gotmpl']}`),
    [notPlain(1), TYPO],
  ],
  [
    'a default that an environment variable may replace',
    inValues('nodeSelector:\n  pool: {{ env "POOL" | default "genral" }}\n'),
    [notPlain(2), 'info not-checked cart.yaml.gotmpl:2'],
  ],
  [
    "a default that the environment's secrets may replace",
    {
      'helmfile.yaml.gotmpl': HELMFILE.replace('{values:', '{secrets: [s.yaml], values:'),
      ...inValues('nodeSelector:\n  pool: {{ .Values | get "other" "genral" }}\n'),
    },
    [notPlain(2), 'info not-checked cart.yaml.gotmpl:2'],
  ],
  [
    'a variable that a branch may change',
    inValues(
      '{{ $p := "genral" }}\n{{ if env "A" }}{{ $p = "general" }}{{ end }}\nnodeSelector:\n  pool: {{ $p }}\n',
    ),
    [notPlain(4), 'info not-checked cart.yaml.gotmpl:4'],
  ],
  [
    'a reference to a secret',
    inValues('nodeSelector:\n  pool: ref+vault://pools#/cart\n'),
    [notPlain(2), 'info not-checked cart.yaml.gotmpl:2'],
  ],
  [
    'an action that is not closed',
    inValues('a: 1\nb: {{ .Values.\nc: {{ 1 }}\n'),
    ['error render-failed cart.yaml.gotmpl:2'],
  ],
  [
    'an if without its end',
    inValues('a: 1\n{{ if true }}\nb: 2\n'),
    ['error render-failed cart.yaml.gotmpl:2'],
  ],
  [
    'a template that gives broken YAML',
    inValues('{{ if false }}\na: 1\n{{ end }}\nb: [{{ 1 }}\n'),
    ['error yaml-syntax cart.yaml.gotmpl:4'],
  ],
  [
    'a helmfile that is half typed',
    { 'helmfile.yaml.gotmpl': HELMFILE.replace('gotmpl]', '') },
    ['error yaml-syntax helmfile.yaml.gotmpl:7'],
  ],
  [
    'a helmfile that lists itself',
    { 'helmfile.yaml.gotmpl': `${HELMFILE}helmfiles: [helmfile.yaml.gotmpl]\n` },
    [TYPO, 'error render-failed helmfile.yaml.gotmpl:8'],
  ],
  [
    'a remote helmfile',
    { 'helmfile.yaml.gotmpl': `${HELMFILE}helmfiles: ["git::https://example.com/a.git@b.yaml"]\n` },
    [TYPO, 'info render-failed helmfile.yaml.gotmpl:8'],
  ],
  [
    'loops that would never end',
    {
      'helmfile.yaml.gotmpl': `${HELMFILE}{{ $l := list 1 2 3 4 5 6 7 8 9 }}${'{{ range $l }}'.repeat(12)}${'{{ end }}'.repeat(12)}\n`,
    },
    ['info render-failed helmfile.yaml.gotmpl:8'],
  ],
  [
    'fields of the wrong type',
    {
      'helmfile.yaml.gotmpl':
        'releases:\n  - name: cart\n    chart: a/b\n    values: v.yaml\n  - cart\n',
    },
    ['error render-failed helmfile.yaml.gotmpl:4', 'error render-failed helmfile.yaml.gotmpl:5'],
  ],
])('%s', (_what, files, expected) => {
  expect(findingsWith(files).sort()).toEqual(expected.sort());
});

test.each(['releases: X', 'releases: [X]', 'bases: X', 'helmfiles: X', 'values: X\nreleases: []'])(
  '%j with something that is not plain is named, and is no error',
  (text) => {
    const helmfile = `${text.replace('X', '{{ readFile "more.yaml" }}')}\n`;
    expect(findingsWith({ 'helmfile.yaml.gotmpl': helmfile })).toEqual([
      'info render-failed helmfile.yaml.gotmpl:1',
    ]);
  },
);

test('a helmfile may have any name, and a list of other releases is none', () => {
  const folder = folderWith({
    'clusters/prod.yaml':
      'releases:\n- {name: a, chart: b/c, values: [{nodeSelector: {pool: x}}]}\n',
    'history.yaml': 'releases:\n- {name: first, date: 2020-01-01}\n',
  });
  const { findings } = folder.check('.');
  expect(new Set(findings.map(({ file }) => file))).toEqual(new Set(['clusters/prod.yaml']));
  expect(findings.map(({ rule }) => rule)).toContain('no-matching-node');
});
