import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cluster } from '../../../server/src/cluster/cluster';
import { nodesByLabel } from '../../../server/src/cluster/label-index';
import { node, object, running } from '../../support/objects';

const NODES = ['a', 'b', 'c'];
const PODS = ['p', 'q', 'r', 's'];
const WEB = { selector: { matchLabels: { app: 'web' } } };
const name = (names) => fc.constantFrom(...names);

const pod = fc
  .tuple(name(PODS), name([...NODES, '']), name(['web', 'db']), name(['1', '2']))
  .map(([podName, on, app, cpu]) => running(podName, on, { labels: { app }, requests: { cpu } }));
const labelledNode = fc
  .tuple(name(NODES), name(['ssd', 'hdd']))
  .map(([nodeName, disk]) => node(nodeName, { labels: { disk } }));
const priorityClass = fc.nat(2).map((value) => object('PriorityClass', 'high', { value }));

const changes = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: fc.record({ upsert: pod }) },
    { weight: 2, arbitrary: fc.record({ remove: fc.tuple(name(['Pod']), name(PODS)) }) },
    fc.record({ upsert: fc.oneof(labelledNode, priorityClass) }),
    fc.record({ remove: fc.tuple(name(['Node', 'PriorityClass']), name([...NODES, 'high'])) }),
  ),
  { maxLength: 8 },
);

function changed(cluster, steps) {
  for (const { upsert, remove } of steps) {
    if (upsert) cluster.upsert(upsert);
    else cluster.delete(...remove);
  }
  return cluster;
}

/** All that a cluster can be asked. */
function answersOf(cluster) {
  const { pods } = cluster;
  const podsIn = (groups) => groups.flatMap((group) => [...pods.podsOf(group)]).sort();
  return {
    nodes: cluster.nodes.map((each) => [each.name, each.index]),
    disks: [...(cluster.memo(nodesByLabel).get('disk')?.keys() ?? [])],
    onSsd: cluster.nodes.map(
      cluster.columns.test({ key: 'disk', operator: 'In', values: ['ssd'] }),
    ),
    free: [...cluster.freeByNode('cpu')],
    loads: NODES.map((each) =>
      [...pods.groupsOn(each)].map(([g, n]) => `${n} ${g.labels.app}`).sort(),
    ),
    all: podsIn([...pods]),
    groups: [...pods].length,
    web: podsIn(pods.matching({ matchLabels: { app: 'web' } }, 'default')),
    apps: PODS.map((each) => pods.groupOf(each, 'default')?.labels.app),
    classes: cluster.list('PriorityClass'),
    sortedClasses: cluster.listIn('PriorityClass', 'default'),
    webByNode: [...pods.countByNode(WEB)].sort(),
  };
}

test('forks answer as a cluster with the same changes would, and leave their parents alone', () => {
  const property = fc.property(changes, changes, changes, (first, second, third) => {
    const afresh = (...steps) => answersOf(changed(new Cluster(), steps.flat()));
    const cluster = changed(new Cluster(), first);
    // Fills the caches that a fork must not spoil.
    answersOf(cluster);
    const fork = changed(cluster.fork(), second);
    expect(answersOf(fork)).toEqual(afresh(first, second));
    expect(answersOf(changed(fork.fork(), third))).toEqual(afresh(first, second, third));
    expect(answersOf(fork)).toEqual(afresh(first, second));
    expect(answersOf(cluster)).toEqual(afresh(first));
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});

test('a fork that changes only pods shares the nodes and their indexes', () => {
  const cluster = changed(new Cluster(), [{ upsert: node('a') }]);
  const fork = changed(cluster.fork(), [{ upsert: running('p', 'a') }]);
  expect(fork.nodes).toBe(cluster.nodes);
  expect(fork.memo(nodesByLabel)).toBe(cluster.memo(nodesByLabel));
});

test('counts of many groups, which are kept, follow every change', () => {
  const crowd = Array.from({ length: 1000 }, (_, index) => ({
    upsert: running(`web-${index}`, NODES[index % 3], {
      labels: { app: 'web', id: String(index) },
    }),
  }));
  const expectCounted = (cluster) => {
    const nodes = cluster
      .list('Pod')
      .filter(({ metadata }) => metadata.labels.app === 'web')
      .map(({ spec }) => spec.nodeName);
    const expected = NODES.map((each) => [each, nodes.filter((on) => on === each).length]);
    expect([...cluster.pods.countByNode(WEB)].sort()).toEqual(expected);
  };
  const property = fc.property(changes, changes, changes, (first, second, third) => {
    const cluster = changed(new Cluster(), crowd);
    expectCounted(changed(cluster.fork(), first));
    expectCounted(changed(cluster, first));
    const fork = changed(cluster.fork(), second);
    expectCounted(changed(fork.fork(), third));
    expectCounted(fork);
    // A fork that changes this many keeps counts of its own.
    const crowded = changed(new Cluster(), crowd).fork();
    for (const [index, { upsert }] of crowd.entries())
      crowded.upsert({ ...upsert, spec: { ...upsert.spec, nodeName: NODES[(index + 1) % 3] } });
    expectCounted(crowded);
    expectCounted(changed(crowded, third));
    expectCounted(cluster);
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});
