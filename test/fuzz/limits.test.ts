// Input that is made to grow without end must be answered within a small heap.
import { expect, test } from 'vitest';
import { folderWith, twoPools, workload } from '../support/command';
import { list } from '../support/small-cluster';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const helmfile = (template) => ({ 'app/helmfile.yaml.gotmpl': `${template}\nreleases: []\n` });
const TEN = '(list 0 1 2 3 4 5 6 7 8 9)';

const withSelector = (expression) => ({
  'cluster.json': list(
    ...JSON.parse(twoPools()).items,
    { apiVersion: 'resource.k8s.io/v1', kind: 'DeviceClass', metadata: { name: 'gpu' } },
    {
      apiVersion: 'resource.k8s.io/v1',
      kind: 'ResourceSlice',
      metadata: { name: 'a' },
      spec: { driver: 'gpu.example.com', nodeName: 'general-a', devices: [{ name: 'gpu-0' }] },
    },
  ),
  'app/web.yaml': `${workload('resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]')}---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly: {deviceClassName: gpu, selectors: [{cel: {expression: "${expression}"}}]}
`,
});

const savedWith = (group) => ({
  'app/web.yaml': workload(),
  'cluster.json': {
    format: 'schedlint-snapshot',
    formatVersion: 2,
    read: ['Node', 'Pod'],
    items: [...JSON.parse(twoPools()).items, { kind: 'PodGroup', spec: {}, ...group }],
  },
});

const MANY_LABELS = times(20_000, (index) => `label-${index}`);

test.each([
  [
    "a helmfile's loops",
    helmfile(`${`{{ range ${TEN} }}`.repeat(12)}# a\n${'{{ end }}'.repeat(12)}`),
    'grows too large',
  ],
  [
    'a text that a helmfile doubles',
    helmfile(`{{ $a := "ab" }}${'{{ $a = printf "%s%s" $a $a }}'.repeat(60)}\nbases: [{{ $a }}]`),
    'helmfile.yaml.gotmpl',
  ],
  [
    'a list that a helmfile doubles',
    helmfile(`{{ $a := list 1 }}${'{{ $a = list $a $a }}'.repeat(60)}\nbases: {{ toYaml $a }}`),
    'is not plain',
  ],
  [
    "a helmfile's nested blocks",
    helmfile(`${'{{ if true }}'.repeat(50_000)}${'{{ end }}'.repeat(50_000)}`),
    'nested',
  ],
  [
    "a helmfile's nested brackets",
    helmfile(`{{ ${'('.repeat(50_000)}1${')'.repeat(50_000)} }}`),
    'may not have been checked',
  ],
  [
    'helmfiles that each list the next twice',
    Object.fromEntries(
      times(30, (level) => [
        level === 0 ? 'app/helmfile.yaml' : `app/level-${level}.yaml`,
        level < 29
          ? `helmfiles: [level-${level + 1}.yaml, ./level-${level + 1}.yaml]\n`
          : 'releases: []\n',
      ]),
    ),
    'more than 1000 helmfiles',
  ],
  [
    'bases that each name the next twice',
    Object.fromEntries(
      times(30, (level) => [
        level === 0 ? 'app/helmfile.yaml' : `app/level-${level}.yaml`,
        level < 29
          ? `bases: [level-${level + 1}.yaml, ./level-${level + 1}.yaml]\n`
          : 'releases: []\n',
      ]),
    ),
    'nothing was checked',
  ],
  [
    "a device selector's loops",
    withSelector(
      `${times(12, (depth) => `[0,1,2,3,4,5,6,7,8,9].all(x${depth}, `).join('')}true${')'.repeat(12)}`,
    ),
    'could take too long',
  ],
  [
    "a device selector's brackets",
    withSelector(`${'('.repeat(5000)}true${')'.repeat(5000)}`),
    'was not evaluated',
  ],
  [
    "an autoscaler's maximum",
    {
      'app/web.yaml': `${workload()}---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 2147483647}
`,
    },
    'autoscaler-maximum',
  ],
  [
    "the fields that vary among a snapshot's pods",
    savedWith({
      metadata: { labels: Object.fromEntries(MANY_LABELS.map((key) => [key, ''])) },
      varies: MANY_LABELS.map((key) => ['metadata', 'labels', key]),
      pods: times(20, (index) => [`pod-${index}`, '', 0, ...MANY_LABELS.map(() => String(index))]),
    }),
    '1 fits',
  ],
  [
    'a log without an end in a dump',
    {
      'app/web.yaml': workload(),
      'cluster.json': `${twoPools()}\n==== START logs for container a of pod b/c ====\n${'x'.repeat(2 ** 28)}`,
    },
    "middle of a container's log",
  ],
])('%s', (_, files, words) => {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  const { status, stdout, stderr } = folderWith(Object.fromEntries(texts)).run(
    ['check', 'app', '--snapshot', 'cluster.json'],
    { timeout: 100_000, env: { NODE_OPTIONS: '--max-old-space-size=200', PATH: '' } },
  );
  expect([0, 1, 2], stderr).toContain(status);
  expect(stdout + stderr).not.toMatch(/internal-error|call stack/);
  expect(stdout + stderr).toContain(words);
});
