import { describe, expect, it } from 'vitest';
import { rolloutLimits } from '../../../server/src/scheduler/rollout';
import {
  apart,
  asking,
  bound,
  HOSTNAME,
  judge,
  listening,
  node,
  object,
  running,
  term,
  terminating,
  using,
  WEB,
} from './builders';

const rolling = (maxSurge, maxUnavailable) => ({ rollingUpdate: { maxSurge, maxUnavailable } });
const fleet = (size) => Array.from({ length: size }, (_, index) => node(`n${index}`));
const old = (count, spec) =>
  Array.from({ length: count }, (_, index) =>
    running(`web-${index}`, `n${index}`, {
      labels: { ...WEB, 'pod-template-hash': 'old' },
      ...spec,
    }),
  );
const deploy = (spec, objects, replicas, strategy?) =>
  judge(spec, objects, { controller: 'Deployment', replicas, strategy });
const alone = apart(term(HOSTNAME));

it.each([
  [3, undefined, 1, 0],
  [4, undefined, 1, 1],
  [10, undefined, 3, 2],
  [5, rolling('50%', '50%'), 3, 2],
  [3, rolling(0, '10%'), 0, 1],
  [2, rolling(1, 5), 1, 2],
  [3, rolling(undefined, 1), 1, 1],
  [3, { type: 'Recreate' }, 0, 3],
])(
  '%i replicas with %j surge by %i and spare %i',
  (replicas, strategy, maxSurge, maxUnavailable) => {
    expect(rolloutLimits({ replicas, strategy })).toEqual({ maxSurge, maxUnavailable });
  },
);

describe.each([
  ['anti-affinity', alone],
  ['a host port', listening()],
  ['all the room', asking({ cpu: '3' })],
])('when old pods hold %s', (_, spec) => {
  it.each([
    ['three on three nodes', 3, 3, undefined, 'stalls'],
    ['four on four, where one may be unavailable', 4, 4, undefined, 'completes'],
    ['a spare node', 3, 4, undefined, 'completes'],
    ['maxUnavailable 1', 3, 3, rolling(1, 1), 'completes'],
    ['no surge', 3, 3, rolling(0, '10%'), 'completes'],
    ['a large surge alone', 4, 4, rolling('100%', 0), 'stalls'],
    ['Recreate', 3, 3, { type: 'Recreate' }, 'completes'],
  ])('%s', (_name, replicas, size, strategy, outcome) => {
    expect(
      deploy(spec, [...fleet(size), ...old(replicas, spec)], replicas, strategy),
    ).toMatchObject({ verdict: 'fits', rollout: { outcome } });
  });

  it.each([
    [3, 2, 'completes'],
    [2, 3, 'stalls'],
    [3, 4, 'stalls'],
  ])('scaling from %i to %i on three nodes %s', (from, to, outcome) => {
    expect(deploy(spec, [...fleet(3), ...old(from, spec)], to).rollout.outcome).toBe(outcome);
  });

  it('foresees the next update of a Deployment that does not run yet', () => {
    const { rollout, laterRollout } = deploy(spec, fleet(3), 3);
    expect([rollout, laterRollout.outcome, deploy(spec, fleet(4), 3).laterRollout]).toEqual([
      undefined,
      'stalls',
      undefined,
    ]);
  });
});

describe('an update', () => {
  const perRevision = (values) =>
    apart(
      term(
        HOSTNAME,
        WEB,
        values
          ? {
              labelSelector: {
                matchLabels: WEB,
                matchExpressions: [{ key: 'pod-template-hash', operator: 'In', values }],
              },
            }
          : { matchLabelKeys: ['pod-template-hash'] },
      ),
    );
  const quota = (pods) => object('ResourceQuota', 'quota', { spec: { hard: { pods } } });
  it.each([
    [
      'with anti-affinity within a revision',
      perRevision(),
      old(2, perRevision(['old'])),
      'completes',
    ],
    ['that drops an anti-affinity which the old pods keep', {}, old(2, alone), 'stalls'],
    ['that adds one', alone, old(2, {}), 'stalls'],
    [
      'past an old pod that is on its way out',
      listening(),
      [old(1, listening())[0], terminating(old(2, listening())[1])],
      'stalls',
    ],
    ['with no quota to surge', {}, [...old(2, {}), quota('2')], 'stalls'],
    ['with quota for one more', {}, [...old(2, {}), quota('3')], 'completes'],
  ])('%s', (_, spec, objects, outcome) =>
    expect(deploy(spec, [...fleet(2), ...objects], 2).rollout.outcome).toBe(outcome),
  );

  it('stalls on a ReadWriteOncePod claim, and says so', () => {
    const objects = [
      ...fleet(2),
      ...old(1, using('data')),
      ...bound('data', {}, { accessModes: ['ReadWriteOncePod'] }),
    ];
    expect(deploy(using('data'), objects, 1).rollout).toMatchObject({
      outcome: 'stalls',
      stall: { updated: 0, candidates: [{ failures: [{ reason: 'in-use' }] }] },
    });
  });
});

it.each([
  [2, 'stalls'],
  [3, undefined],
])(
  'on %i nodes that two replicas get by evicting, the next update is foreseen as: %s',
  (size, outcome) => {
    const batch = fleet(size).map(({ metadata: { name } }) =>
      running(`batch-${name}`, name, { requests: { cpu: '3' } }),
    );
    const spec = { ...asking({ cpu: '3' }), priorityClassName: 'system-node-critical' };
    const { evicts, laterRollout } = deploy(spec, [...fleet(size), ...batch], 2);
    expect([evicts.length, laterRollout?.outcome]).toEqual([2, outcome]);
  },
);
