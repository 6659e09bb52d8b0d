import { describe, expect, it } from 'vitest';
import { KINDS } from '../../../server/src/cluster/kinds';
import { ClusterView } from '../../../server/src/cluster/view';
import { finish } from '../../../server/src/model/steps';
import { platformsFor } from '../../../server/src/platforms';
import { admit } from '../../../server/src/scheduler/admission/admit';
import { Batch } from '../../../server/src/scheduler/batch/batch';
import { clusterOf } from '../../support/marked';
import {
  apart,
  asking,
  beside,
  bound,
  claim,
  HOSTNAME,
  listening,
  node,
  object,
  running,
  spread,
  storageClass,
  term,
  using,
  volume,
  within,
  ZONE,
  zoned,
} from './builders';

const service = (name, replicas, spec = {}, fields = {}) => ({
  kind: 'Deployment',
  controller: 'Deployment',
  name,
  replicas,
  template: { metadata: { labels: { app: name } }, spec: { containers: [{}], ...spec } },
  ...fields,
});
const cpus = (cpu) => asking({ cpu: String(cpu) });

function place(workloads, objects, preference?) {
  const cluster = clusterOf(objects);
  for (const kind of Object.keys(KINDS)) cluster.coverage.markRead(kind);
  const view = new ClusterView(cluster);
  const platforms = platformsFor(view);
  const items = workloads.map((workload) => ({
    workload,
    view,
    platforms,
    pod: admit(workload, view, {}).pod,
  }));
  const batch = new Batch(cluster, preference);
  return { start: cluster, outcomes: finish(batch.place(items)), cluster: batch.cluster };
}

/** For each workload: on existing nodes, on demand, left. */
const counts = (...given: Parameters<typeof place>) =>
  place(...given).outcomes.map(({ nodes, onDemand, left }) =>
    [nodes.length, onDemand, left].join(),
  );

describe('existing nodes', () => {
  it('gives later workloads what earlier ones leave, on a fork', () => {
    const workloads = [service('a', 3, cpus(1)), service('b', 3, cpus(1))];
    const { start, cluster, outcomes } = place(workloads, [node('n')]);
    expect(outcomes.map(({ left }) => left)).toEqual([0, 2]);
    expect(cluster.pods.requestedOn('n', 'cpu')).toBe(4000);
    expect(start.pods.isEmpty).toBe(true);
    expect(outcomes[1].impasse().candidates[0].failures).toMatchObject([{ resource: 'cpu' }]);
  });

  it('spreads pods unless it is told to pack', () => {
    const workloads = [service('small', 2, cpus(1)), service('large', 1, cpus(4))];
    expect(counts(workloads, zoned('a1', 'b1'))).toEqual(['2,0,0', '0,0,1']);
    expect(counts(workloads, zoned('a1', 'b1'), 'fullest')).toEqual(['2,0,0', '1,0,0']);
  });

  it.each([
    ['a host port', listening(), listening()],
    ["the earlier one's anti-affinity", apart(term(HOSTNAME, { app: 'b' })), {}],
    ["the later one's anti-affinity", {}, apart(term(HOSTNAME, { app: 'a' }))],
  ])('keeps workloads apart by %s', (_what, first, second) => {
    const workloads = [service('a', 1, first), service('b', 1, second)];
    expect(counts(workloads, [node('n')])).toEqual(['1,0,0', '0,0,1']);
  });

  it('tries a pod again once its company has come', () => {
    const workloads = [service('a', 2, beside(term(HOSTNAME, { app: 'b' }))), service('b', 1)];
    expect(counts(workloads, zoned('a1', 'b1'))).toEqual(['2,0,0', '1,0,0']);
  });

  it("puts a DaemonSet's pod on each node that still has room", () => {
    const daemon = service('agent', 1, cpus(1), { controller: 'DaemonSet' });
    const workloads = [service('a', 1, cpus(4)), daemon];
    expect(counts(workloads, zoned('a1', 'b1', 'c1'))).toEqual(['1,0,0', '2,0,1']);
  });

  it('does not count to an absurd number of replicas', () => {
    expect(counts([service('a', 2e9, cpus(1))], [node('n')])).toEqual(['4,0,1999999996']);
  });
});

describe('volumes', () => {
  const local = [node('n'), storageClass('local', { provisioner: 'kubernetes.io/no-provisioner' })];
  const ofClass = { storageClassName: 'local' };
  const set = (name, replicas) =>
    service(
      name,
      replicas,
      {},
      { controller: 'StatefulSet', claimTemplates: [claim('d', ofClass)] },
    );

  it('gives a free volume to one claim only', () => {
    const volumes = ['x', 'y', 'z'].map((name) => volume(name, ofClass));
    expect(counts([set('a', 2), set('b', 2)], [...local, ...volumes])).toEqual(['2,0,0', '1,0,1']);
  });

  it('lets two workloads mount one claim', () => {
    const objects = [...local, volume('x', ofClass), claim('data', ofClass)];
    const workloads = [service('a', 1, using('data')), service('b', 1, using('data'))];
    expect(counts(workloads, objects)).toEqual(['1,0,0', '1,0,0']);
  });

  it('counts new claims against one quota', () => {
    const quota = object('ResourceQuota', 'q', { spec: { hard: { 'requests.storage': '3Gi' } } });
    const objects = [node('n'), storageClass('local'), quota];
    expect(counts([set('a', 2), set('b', 2)], objects)).toEqual(['2,0,0', '1,0,1']);
  });
});

describe('eviction', () => {
  const low = (name, nodeName, priority) =>
    running(name, nodeName, { requests: { cpu: '2' }, priority });
  const objects = [
    ...zoned('a1', 'b1'),
    object('PriorityClass', 'high', { value: 100 }),
    low('p', 'a1', 50),
    low('q', 'a1', 200),
    low('r', 'b1', 10),
    low('s', 'b1', 20),
  ];
  const urgent = (replicas, spec = {}) =>
    service('a', replicas, { ...cpus(2), priorityClassName: 'high', ...spec });

  it('evicts as little as it can, lowest priority first', () => {
    const { outcomes, cluster } = place([urgent(1)], objects);
    expect(outcomes[0].evicted).toMatchObject([{ name: 'r', node: { name: 'b1' } }]);
    expect(cluster.pods.groupOf('r', 'default')).toBeUndefined();
  });

  it('leaves pods of higher priority', () => {
    const [{ evicted, left }] = place([urgent(4)], objects).outcomes;
    expect([evicted.map(({ name }) => name), left]).toEqual([['r', 's', 'p'], 1]);
  });
});

describe('pools', () => {
  const requirements = [{ key: ZONE, operator: 'In', values: ['a', 'b'] }];
  const pool = (limits?, name = 'main') =>
    object('NodePool', name, {
      apiVersion: 'karpenter.sh/v1',
      spec: { limits, template: { spec: { requirements } } },
    });
  const group = (maxSize) => [
    object('NodeGroup', 'main', { apiVersion: 'schedlint/v1', spec: { maxSize } }),
    node('n', { labels: { 'eks.amazonaws.com/nodegroup': 'main' } }),
  ];
  const two = (spec, replicas = 3) => [service('a', replicas, spec), service('b', replicas, spec)];

  it('shares a limit on resources, and then turns to the next pool', () => {
    expect(counts(two(cpus(2)), [pool({ cpu: '9' })])).toEqual(['0,3,0', '0,1,2']);
    const both = [pool({ cpu: '9' }), pool({ cpu: '5' }, 'spare')];
    expect(counts(two(cpus(2)), both)).toEqual(['0,3,0', '0,3,0']);
  });

  it('says which limit is spent', () => {
    const { candidates } = place(two(cpus(2)), [pool({ cpu: '9' })]).outcomes[1].impasse();
    expect(candidates[0].failures).toMatchObject([{ why: 'reaches its limit of 9 CPUs' }]);
  });

  it("shares a group's last node", () => {
    expect(counts(two(cpus(1), 5), group(2))).toEqual(['4,1,0', '0,3,2']);
    expect(counts(two(listening(), 2), group(2))).toEqual(['1,1,0', '0,0,2']);
  });

  it('lets pods that are one to a node share new nodes with other workloads', () => {
    const alone = (name) => service(name, 2, apart(term(HOSTNAME, { app: name })));
    expect(counts([alone('a'), alone('b')], group(2))).toEqual(['1,1,0', '1,1,0']);
  });

  it('adds no zones, however often it tries', () => {
    const spec = { ...apart(term(ZONE, { app: 'a' })), ...spread(ZONE) };
    expect(counts([service('a', 3, spec)], [pool()])).toEqual(['0,2,1']);
  });

  it('follows company onto new nodes', () => {
    const workloads = [service('a', 1, beside(term(ZONE, { app: 'b' }))), service('b', 1)];
    expect(counts(workloads, [pool()])).toEqual(['0,1,0', '0,1,0']);
  });

  it('asks for each replica where its own volume is', () => {
    const volumes = ['a', 'b', 'c'].flatMap((zone, ordinal) =>
      bound(`d-db-${ordinal}`, within(ZONE, zone)),
    );
    const set = service('db', 3, {}, { controller: 'StatefulSet', claimTemplates: [claim('d')] });
    expect(counts([set], [pool(), ...volumes])).toEqual(['0,2,1']);
  });
});
