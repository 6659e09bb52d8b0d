import { describe, expect, it } from 'vitest';
import {
  apart,
  asking,
  beside,
  bound,
  claim,
  feasible,
  HOSTNAME,
  judge,
  listening,
  node,
  object,
  running,
  spread,
  storageClass,
  term,
  using,
  volume,
  WEB,
  within,
  ZONE,
  zoned,
} from './builders';

const nodes = zoned('a1', 'a2', 'b1');
const placed = (spec, objects, options = {}) =>
  judge(spec, [...nodes, ...objects], { controller: 'ReplicaSet', replicas: 9, ...options })
    .replicas.placed;
const local = storageClass('local', { provisioner: 'kubernetes.io/no-provisioner' });
const disks = ['a1', 'a1', 'b1'].map((host, index) =>
  volume(`disk-${index}`, { storageClassName: 'local', ...within(HOSTNAME, host) }),
);

describe('replicas', () => {
  it.each([
    ['all', {}, [], 9],
    [
      'as many as there is room for',
      asking({ cpu: '1500m' }),
      [running('other', 'a1', { requests: { cpu: '2' } })],
      5,
    ],
    [
      'with its own pods set aside',
      asking({ cpu: '4' }),
      [running('web-1', 'a1', { labels: WEB, requests: { cpu: '4' } })],
      3,
    ],
    ['one to a host port', listening(), [], 3],
    ['one to a node', apart(term(HOSTNAME)), [], 3],
    ['one to a zone', apart(term(ZONE)), [], 2],
    ['any number on a node in no zone', apart(term(ZONE)), zoned('x1'), 9],
    ['one more than the fullest zone holds', { ...asking({ cpu: '2' }), ...spread(ZONE) }, [], 5],
    [
      'one to a zone beside a zone that takes none',
      spread(ZONE),
      [node('c1', { labels: { [ZONE]: 'c' }, cordoned: true })],
      2,
    ],
    [
      'maxSkew to a zone when zones are too few',
      spread(ZONE, { minDomains: 3, maxSkew: 2 }),
      [],
      4,
    ],
    ['all on the node of the first', { ...asking({ cpu: '1' }), ...beside(term(HOSTNAME)) }, [], 4],
    [
      'one to a ReadWriteOncePod claim',
      using('data'),
      bound('data', {}, { accessModes: ['ReadWriteOncePod'] }),
      1,
    ],
    [
      'all where the first bound their claim',
      { ...listening(), ...using('data') },
      [local, ...disks, claim('data', { storageClassName: 'local' })],
      1,
    ],
    [
      'one to an ephemeral volume',
      {
        volumes: [
          {
            name: 'data',
            ephemeral: { volumeClaimTemplate: claim('data', { storageClassName: 'local' }) },
          },
        ],
      },
      [local, ...disks],
      3,
    ],
  ])('%s', (_, spec, objects, expected) => expect(placed(spec, objects)).toBe(expected));

  it.each([
    [0, {}, 'fits'],
    [0, { nodeSelector: { disk: 'ssd' } }, 'pending'],
    [3, listening(), 'fits'],
    [4, listening(), 'partial'],
  ])('%i of %j: %s', (replicas, spec, verdict) =>
    expect(judge(spec, nodes, { controller: 'ReplicaSet', replicas }).verdict).toBe(verdict),
  );
});

describe('a StatefulSet', () => {
  const set = (fields = {}) => ({
    controller: 'StatefulSet',
    replicas: 4,
    claimTemplates: [claim('data', { storageClassName: 'local' })],
    ...fields,
  });
  const left = (...zones) =>
    zones.flatMap((zone, ordinal) => bound(`data-web-${ordinal}`, within(ZONE, zone)));
  const parallel = { podManagementPolicy: 'Parallel' };
  it.each([
    ['takes a free volume for each replica', {}, [local, ...disks], {}, 3],
    ['goes back to the volumes that it has', {}, [local, ...left('a', 'b', 'a', 'b')], {}, 4],
    ['stops at the first replica that is stuck', {}, [local, ...left('a', 'z', 'a', 'b')], {}, 1],
    ['goes past it in parallel', {}, [local, ...left('a', 'z', 'a', 'b')], parallel, 3],
    [
      'counts from its first ordinal',
      {},
      [local, ...left('z', 'z', 'a', 'b')],
      { firstOrdinal: 2 },
      2,
    ],
    [
      'waits in order for a zone that is ahead',
      spread(ZONE),
      [local, ...left('a', 'a', 'b', 'b')],
      {},
      1,
    ],
    [
      'tries that replica again in parallel',
      spread(ZONE),
      [local, ...left('a', 'a', 'b', 'b')],
      parallel,
      4,
    ],
  ])('%s', (_, spec, objects, fields, expected) =>
    expect(placed(spec, objects, set(fields))).toBe(expected),
  );

  it('names that claim also among replicas that all have new ones', () => {
    const { leftOver } = judge({}, [...nodes, local, ...disks], set());
    expect(leftOver).toMatchObject([
      { failures: [{ kind: 'volume', claim: { name: 'data-web-3' } }] },
    ]);
  });

  it('finds the claim of a later replica after earlier ones have taken every free volume', () => {
    const objects = [local, ...disks, ...bound('data-web-7', within(ZONE, 'b'))];
    expect(placed({}, objects, set({ ...parallel, replicas: 9 }))).toBe(4);
  });

  it('blames the claim of the replica that is left over', () => {
    const { leftOver } = judge({}, [...nodes, local, ...left('a', 'z', 'a', 'b')], set(parallel));
    expect(leftOver).toMatchObject([
      { failures: [{ kind: 'volume', claim: { name: 'data-web-1' } }] },
    ]);
  });
});

describe('a DaemonSet', () => {
  const unwell = (name, taint) => node(name, { taints: [`node.kubernetes.io/${taint}`] });
  const fleet = [
    node('cordoned', { cordoned: true }),
    node('full'),
    running('other', 'full', { requests: { cpu: '4' } }),
    node('reserved', { taints: ['team=db:NoSchedule'] }),
    unwell('offline', 'network-unavailable:NoSchedule'),
    unwell('pressed', 'memory-pressure:NoSchedule'),
    unwell('unready', 'not-ready:NoSchedule'),
    object('RuntimeClass', 'sandbox', {
      scheduling: { nodeSelector: { [HOSTNAME]: 'full' }, tolerations: [{ operator: 'Exists' }] },
    }),
  ];
  it.each([
    ['tolerates what its controller adds', {}, 3, 'cordoned full pressed'],
    [
      'needs no network with hostNetwork',
      { hostNetwork: true },
      4,
      'cordoned full offline pressed',
    ],
    ['targets a node that has no room', asking({ cpu: '1' }), 3, 'cordoned pressed'],
    ['targets only what it selects', { nodeSelector: { [HOSTNAME]: 'full' } }, 1, 'full'],
    [
      'picks its nodes before a RuntimeClass adds anything',
      { runtimeClassName: 'sandbox' },
      3,
      'full',
    ],
  ])('%s', (_, spec, wanted, names) => {
    expect(judge(spec, fleet, { controller: 'DaemonSet' }).replicas).toEqual({
      wanted,
      placed: names.split(' ').length,
    });
    expect(feasible(spec, fleet, { controller: 'DaemonSet' })).toBe(names);
  });
});

describe('preemption', () => {
  const classes = [
    object('PriorityClass', 'high', { value: 10 }),
    object('PriorityClass', 'polite', { value: 10, preemptionPolicy: 'Never' }),
  ];
  const high = { priorityClassName: 'high' };
  const holder = (priority, fields = { requests: { cpu: '3' } }) =>
    running(`priority-${priority}`, 'a', { priority, ...fields });
  it.each([
    ['frees the cpu', { ...high, ...asking({ cpu: '2' }) }, [holder(0)], 'fits'],
    ['frees a port', { ...high, ...listening() }, [holder(0, listening())], 'fits'],
    ['evicts a pod that repels it', high, [holder(0, apart(term(HOSTNAME)))], 'fits'],
    [
      'works for an ordinary pod against a negative priority',
      asking({ cpu: '2' }),
      [holder(-1)],
      'fits',
    ],
    ['spares equals', { ...high, ...asking({ cpu: '2' }) }, [holder(10)], 'pending'],
    [
      'would not free enough',
      { ...high, ...asking({ cpu: '2' }) },
      [holder(10), holder(0, { requests: { cpu: '1' } })],
      'pending',
    ],
    [
      'is declined',
      { priorityClassName: 'polite', ...asking({ cpu: '2' }) },
      [holder(0)],
      'pending',
    ],
    ['cannot enlarge a node', { ...high, ...asking({ cpu: '5' }) }, [holder(0)], 'pending'],
    [
      'cannot bring company',
      { ...high, ...beside(term(HOSTNAME, { app: 'db' })) },
      [holder(0)],
      'pending',
    ],
  ])('%s', (_, spec, pods, verdict) =>
    expect(judge(spec, [node('a'), ...classes, ...pods]).verdict).toBe(verdict),
  );
});
