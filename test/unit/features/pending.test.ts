import { expect, test } from 'vitest';
import { explainPending } from '../../../server/src/features/pending';
import { stuckWorkloads } from '../../../server/src/features/pending/stuck-workloads';
import { finish } from '../../../server/src/model/steps';
import { check } from '../../support/marked';
import { node, object, workload } from '../../support/objects';
import { CLUSTER, fargateProfile, nodePool, NODES } from './support';

function podOf(owner, name, spec = {}, { labels = {}, ...metadata } = {}) {
  const [kind, ownerName] = owner.split('/');
  const ownerReferences = owner ? [{ kind, name: ownerName }] : undefined;
  return {
    kind: 'Pod',
    metadata: {
      name,
      namespace: 'default',
      labels: { app: 'web', ...labels },
      ownerReferences,
      ...metadata,
    },
    spec: { containers: [{}], ...spec },
  };
}

const replica = (name, spec?, { labels, ...metadata } = {}) =>
  podOf('ReplicaSet/web-abc', name, spec, {
    labels: { 'pod-template-hash': 'abc', ...labels },
    ...metadata,
  });
const asking = (cpu) => ({ containers: [{ resources: { requests: { cpu } } }] });
const ON_GPU = { nodeSelector: { pool: 'gpu' } };

function explain(objects, text = '') {
  const { report } = check(text, objects);
  const { cluster } = report.target;
  const waiting = { cluster, stuck: stuckWorkloads(cluster), refused: [] };
  return finish(explainPending(waiting, report.declarations, [report]));
}

const causeOf = (objects, text?) => explain(objects, text)[0].cause;

test('pods are grouped by workload, the largest first, without those that run or are going', () => {
  const pods = [
    replica('a', ON_GPU),
    replica('b', ON_GPU),
    replica('c', { nodeName: 'web-1' }),
    replica('d', ON_GPU, { deletionTimestamp: 'now' }),
    podOf('ReplicaSet/web-old', 'e', ON_GPU, { labels: { 'pod-template-hash': 'old' } }),
    podOf('StatefulSet/db', 'db-1', ON_GPU, { labels: { index: '1' } }),
    podOf('StatefulSet/db', 'db-2', ON_GPU, { labels: { index: '2' } }),
    podOf('Job/nightly-29312345', 'f'),
    podOf('Job/migrate-2', 'g'),
    podOf('ReplicaSet/plain-set', 'h'),
    podOf('', 'i'),
    podOf('', 'j'),
    replica('k', ON_GPU, { namespace: 'other' }),
  ];
  expect(
    explain([...CLUSTER, ...pods]).map(
      ({ namespace, kind, name, pods: count }) => `${namespace}/${kind}/${name} ${count}`,
    ),
  ).toEqual([
    'default/Deployment/web 3',
    'default/StatefulSet/db 2',
    'default/CronJob/nightly 1',
    'default/Job/migrate-2 1',
    'default/Pod/i 1',
    'default/Pod/j 1',
    'default/ReplicaSet/plain-set 1',
    'other/Deployment/web 1',
  ]);
  expect(explain(CLUSTER)).toEqual([]);
});

test('the cause leads to the line that the finding is on, or else to the workload', () => {
  const lineOf = (text) => {
    const { location } = explain([...CLUSTER, replica('a', ON_GPU)], text)[0];
    return location && text.slice(location.start, location.end);
  };
  expect(causeOf([...CLUSTER, replica('a', ON_GPU)])).toBe(
    'Its selector pool=gpu leaves only node gpu-1. That node has the taint dedicated=ml:NoSchedule, which the pod does not tolerate.',
  );
  expect(lineOf(workload('Deployment', 1, '\n  nodeSelector: {pool: gpu}'))).toBe('pool: gpu');
  expect(lineOf(workload('Deployment', 1))).toBe('kind: Deployment');
  expect(
    lineOf(workload('Deployment', 1).replace('name: web', 'name: web\n  namespace: other')),
  ).toBeUndefined();
});

test('running siblings still hold their nodes', () => {
  const apart = {
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'web' } } },
        ],
      },
    },
  };
  expect(
    causeOf([node('n'), replica('a', { ...apart, nodeName: 'n' }), replica('b', apart)]),
  ).toMatch(/app=web/);
  expect(
    causeOf([
      node('n'),
      replica('a', { ...asking('3'), nodeName: 'n' }),
      replica('b', asking('3')),
    ]),
  ).toMatch(/requests 3 CPUs.*\b1\b/);
});

test('admission is not run a second time', () => {
  const admitted = {
    ...asking('3'),
    overhead: { cpu: '1' },
    runtimeClassName: 'sandbox',
    priorityClassName: 'gone',
    priority: 5,
  };
  const sinceThen = [
    object('RuntimeClass', 'sandbox', {
      overhead: { podFixed: { cpu: '2' } },
      scheduling: { nodeSelector: { sandbox: 'true' } },
    }),
    object('PriorityClass', 'other', { value: 9, globalDefault: true }),
    object('ResourceQuota', 'full', {
      spec: { hard: { pods: '1' } },
      status: { used: { pods: '1' } },
    }),
    object('LimitRange', 'large', {
      spec: { limits: [{ type: 'Container', defaultRequest: { memory: '99Gi' } }] },
    }),
  ];
  expect(causeOf([node('n'), ...sinceThen, replica('a', admitted)])).toMatch(
    /^node n would take it now/i,
  );
  expect(causeOf([node('n'), ...sinceThen, replica('a')])).toMatch(/^node n would take it now/i);
  expect(
    causeOf([node('n'), ...sinceThen, replica('a', { ...admitted, ...asking('3100m') })]),
  ).toContain('4100m');
});

test('a pod that is older than its Fargate profile must be made again', () => {
  const profile = fargateProfile('apps', { namespace: 'default' });
  expect(causeOf([profile, replica('a')])).toMatch(
    /made before the profile.*`kubectl rollout restart deployment\/web -n default`/,
  );
  expect(causeOf([profile, podOf('Job/once', 'a')])).toContain('`kubectl delete pod a -n default`');
  expect(
    causeOf([
      profile,
      replica(
        'a',
        { schedulerName: 'fargate-scheduler' },
        { labels: { 'eks.amazonaws.com/fargate-profile': 'apps' } },
      ),
    ]),
  ).toBe('It waits for a new node from Fargate profile apps.');
  expect(
    causeOf([
      profile,
      replica('a', {}, { annotations: { 'eks.amazonaws.com/compute-type': 'ec2' } }),
    ]),
  ).toContain('keeps it off Fargate');
  expect(causeOf([profile, replica('a', { hostNetwork: true })])).toMatch(
    /^(?!.*restart).*host network/i,
  );
});

test('a claim that is only declared is still missing', () => {
  const objects = [
    ...NODES,
    object('PersistentVolumeClaim', 'other'),
    replica('a', { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }] }),
  ];
  expect(
    causeOf(objects, 'apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n'),
  ).toMatch(/data.*declares data, but it has not been applied/);
});

const PINNED = {
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [
          { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['web-1'] }] },
        ],
      },
    },
  },
};

test.each([
  [
    'a pool is to add a node',
    [nodePool('spare'), replica('a')],
    'It waits for a new node from NodePool spare.',
  ],
  ['there is no node', [replica('a')], 'no nodes'],
  [
    'it is gated',
    [...NODES, replica('a', { schedulingGates: [{ name: 'quota' }] })],
    'scheduling gates',
  ],
  ['it has another scheduler', [...NODES, replica('a', { schedulerName: 'volcano' })], 'volcano'],
  [
    'its DaemonSet node is full',
    [...CLUSTER, nodePool('spare'), podOf('DaemonSet/logs', 'a', { ...PINNED, ...asking('2') })],
    'web-1',
  ],
  [
    'its ephemeral claim is missing',
    [
      ...NODES,
      object('PersistentVolumeClaim', 'other'),
      replica('a', { volumes: [{ name: 'tmp', ephemeral: {} }] }),
    ],
    'a-tmp',
  ],
])('the cause when %s', (_name, objects, expected) => expect(causeOf(objects)).toContain(expected));

test('pods that differ only in labels are all explained, and a flood of unlike ones is cut short', () => {
  const flood = (specOf) =>
    explain([
      ...NODES,
      ...Array.from({ length: 400 }, (_, index) =>
        podOf('', `task-${index}`, specOf(index), { labels: { task: `${index}` } }),
      ),
    ]);
  expect(flood(() => ON_GPU).filter(({ cause }) => cause.includes('dedicated=ml'))).toHaveLength(
    400,
  );
  expect(
    flood((index) => asking(`${100 + index}`)).filter(({ cause }) =>
      cause.startsWith('Not examined'),
    ),
  ).toHaveLength(100);
});
