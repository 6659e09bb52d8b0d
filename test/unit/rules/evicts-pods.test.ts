import { describe, expect, test } from 'vitest';
import { Cluster } from '../../../server/src/cluster/cluster';
import { savedText } from '../../../server/src/io/snapshot/saved-format';
import { loadPodGroup } from '../../../server/src/io/snapshot/saved-pods';
import { check, clusterOf, expectMarked } from '../../support/marked';
import { mark, node, object, running, workload } from '../../support/objects';

const urgent = object('PriorityClass', 'urgent', { value: 1000 });
const manifest = (cpu, replicas = 1, kind = 'ReplicaSet', extra = '') =>
  workload(
    kind,
    kind === 'DaemonSet' ? undefined : replicas,
    `\n    resources: {requests: {cpu: ${cpu}}}\n  priorityClassName: urgent`,
    extra,
  );
const other = (name, on, cpu, priority, day?) => ({
  ...running(name, on, { labels: { app: name }, requests: { cpu }, priority }),
  status: { startTime: day && `2026-01-0${day}T00:00:00Z` },
});
const budget = (selector, disruptionsAllowed = 0) =>
  object('PodDisruptionBudget', 'guard', { spec: { selector }, status: { disruptionsAllowed } });
const guarding = (app, allowed?) => budget({ matchLabels: { app } }, allowed);
const clusterWith = (objects) => [
  urgent,
  ...[...new Set(objects.flatMap(({ spec }) => spec.nodeName ?? []))].map((name) => node(name)),
  ...objects,
];
const victimsIn = (cluster, text = manifest(2)) =>
  check(text, cluster)
    .workload.evicts?.map(({ name }) => name)
    .sort()
    .join(' ');

test('names the victim on the line of the class, and offers a request that spares it', async () => {
  const {
    finding,
    workload: judged,
    titles,
  } = expectMarked(
    mark(manifest(2), 'priorityClassName: urgent', 'evicts-pods'),
    clusterWith([other('report', 'a', '2500m', -5)]),
  );
  expect(finding).toMatchObject({
    severity: 'info',
    message:
      'To make room, the scheduler would evict 1 pod: report on a. Its priority is -5, below the 1000 of urgent.',
  });
  expect(judged).toMatchObject({
    verdict: 'fits',
    headline: 'Fits by evicting 1 pod',
    feasibleNodes: [],
    replicas: { wanted: 1, placed: 1 },
    evicts: [{ namespace: 'default', name: 'report', node: 'a' }],
  });
  expect(await titles()).toEqual([expect.stringMatching(/1500m.*then fits 1 of 1 node/)]);
});

describe('the scheduler', () => {
  const aged = [other('old', 'a', '2', 5, 1), other('young', 'a', '2', 5, 2)];
  test.each([
    ['puts the more important back first', [other('x', 'a', '2', 9), other('y', 'a', '2', 5)], 'y'],
    ['spares one that is not in the way', [other('x', 'a', '3', 9), other('y', 'a', '1', 5)], 'x'],
    ['puts the older back first', aged, 'young'],
    ['puts a guarded pod back first', [...aged, guarding('young')], 'old'],
    ['uses what a budget allows', [...aged, guarding('young', 1)], 'young'],
    [
      'takes the node of the lowest priority',
      [other('x', 'a', '4', 9), other('y', 'b', '4', 5)],
      'y',
    ],
    [
      'takes the node where no budget breaks',
      [other('x', 'a', '4', 9), other('y', 'b', '4', 5), guarding('y')],
      'x',
    ],
    [
      'ignores a budget with an empty selector',
      [other('x', 'a', '4', 9), other('y', 'b', '4', 5), budget({})],
      'y',
    ],
    [
      'takes the node with fewer victims',
      [
        other('w', 'a', '2', 2000),
        other('x', 'a', '1', 5),
        other('y', 'a', '1', 5),
        other('z', 'b', '4', 5),
      ],
      'z',
    ],
    [
      'takes the node of the youngest',
      [other('x', 'a', '4', 5, 1), other('y', 'b', '4', 5, 2)],
      'y',
    ],
    ['uses free room first', [other('x', 'a', '4', 5), other('y', 'b', '2', 5)], undefined],
  ])('%s', (_, objects, victims) => expect(victimsIn(clusterWith(objects))).toBe(victims));

  test('knows the age of pods from a saved snapshot', () => {
    const saved = JSON.parse([...savedText(clusterOf(aged), {}, true)].join(''));
    const cluster: Cluster = clusterOf([urgent, node('a')]);
    for (const group of saved.items) loadPodGroup(cluster, group);
    cluster.coverage.markRead('Pod');
    expect(victimsIn(cluster)).toBe('young');
  });

  test('honours a budget with an empty selector from 1.38', () => {
    const cluster = clusterOf(clusterWith([other('x', 'a', '4', 5), budget({})]));
    cluster.server = { kubeVersion: 'v1.38.0' };
    expect(check(manifest(2), cluster).finding.message).toContain('breaks the disruption budget');
  });

  test('breaks a budget when there is no other way', () => {
    const { finding } = check(manifest(2), clusterWith([other('x', 'a', '4', 5), guarding('x')]));
    expect(finding.message).toContain('That breaks the disruption budget guard');
  });
});

test('each replica evicts for itself, and the rest stay Pending', () => {
  const cluster = clusterWith([
    other('x', 'a', '4', 5),
    other('y', 'b', '1', 1000),
    other('z', 'b', '3', 5),
  ]);
  const { workload: judged, findings } = check(manifest(2, 5), cluster);
  expect([judged.verdict, judged.replicas.placed]).toEqual(['partial', 3]);
  expect(findings.map(({ rule }) => rule).sort()).toEqual(['evicts-pods', 'nodes-full']);
  expect(victimsIn(cluster, manifest(2, 5))).toBe('x z');
});

test('many replicas take every place that evictions can free', () => {
  const pods = Array.from({ length: 60 }, (_, index) =>
    other(`p${index}`, `n${index % 30}`, '2', 5),
  );
  const { replicas, evicts } = check(manifest(1, 200), clusterWith(pods)).workload;
  expect([replicas.placed, new Set(evicts.map(({ name }) => name)).size]).toEqual([120, 60]);
});

test('a DaemonSet evicts on each node that is full', () => {
  const cluster = clusterWith([
    other('x', 'a', '4', 5),
    other('y', 'b', '1', 5),
    other('z', 'c', '4', 1000),
  ]);
  expect(check(manifest(2, 1, 'DaemonSet'), cluster).workload).toMatchObject({
    feasibleNodes: [{ name: 'b' }],
    replicas: { wanted: 3, placed: 2 },
    evicts: [{ name: 'x' }],
  });
});

test('the extra pod of a rolling update evicts too', () => {
  const own = running('web-1', 'a', {
    labels: { app: 'web' },
    requests: { cpu: '2' },
    priority: 1000,
  });
  const cluster = clusterWith([own, other('x', 'a', '2', 5)]);
  expect(check(manifest(2, 1, 'Deployment'), cluster).workload).toMatchObject({
    rollout: 'completes',
    evicts: [{ name: 'x' }],
  });
  expect(
    victimsIn(cluster, manifest(2, 1, 'Deployment', '\n  strategy: {type: Recreate}')),
  ).toBeUndefined();
});
