// A live cluster changes while a verdict pauses.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KINDS } from '../../../server/src/cluster/kinds';
import { NOTHING_DECLARED } from '../../../server/src/cluster/view';
import { judgeWorkload } from '../../../server/src/features/judge-workload';
import { readingWithoutText } from '../../../server/src/manifest/reading';
import { clusterOf } from '../../support/marked';
import { apart, asking, HOSTNAME, node, running, spread, term, WEB, ZONE } from './builders';

const index = fc.nat(5);
const nodeAt = (at) => node(`n${at}`, { labels: { [ZONE]: `zone-${at % 2}` } });
const podAt = (at, on) =>
  running(`pod-${at}`, `n${on}`, { labels: at % 2 ? WEB : {}, requests: { cpu: '2' } });

const change = fc.oneof(
  fc.tuple(index, index).map(
    ([at, on]) =>
      (cluster) =>
        cluster.upsert(podAt(at, on)),
  ),
  index.map((at) => (cluster) => cluster.delete('Pod', `pod-${at}`)),
  index.map((at) => (cluster) => cluster.upsert(nodeAt(at))),
  index.map((at) => (cluster) => cluster.delete('Node', `n${at}`)),
  fc.constant(() => {}),
);

const SPEC = {
  ...asking({ cpu: '3' }),
  ...spread(ZONE),
  ...apart(term(HOSTNAME)),
  priorityClassName: 'system-node-critical',
};

test('a verdict ends without a fault, and names only nodes that the cluster has by then', () => {
  const property = fc.property(fc.array(change, { maxLength: 30 }), index, (changes, replicas) => {
    const cluster = clusterOf([0, 1, 2, 3].flatMap((at) => [nodeAt(at), podAt(at, at)]));
    for (const kind of Object.keys(KINDS)) cluster.coverage.markRead(kind);
    const workload = {
      group: 'apps',
      kind: 'Deployment',
      controller: 'Deployment',
      name: 'web',
      namespace: 'default',
      replicas,
      selector: { matchLabels: WEB },
      template: { metadata: { labels: WEB }, spec: SPEC },
    };
    const steps = judgeWorkload(readingWithoutText(workload), { cluster }, NOTHING_DECLARED);
    let step = steps.next();
    for (let pause = 0; !step.done; pause += 1) {
      changes[pause]?.(cluster);
      step = steps.next();
    }
    const { drafts, context } = step.value;
    expect(drafts.filter(({ rule }) => rule === 'internal-error')).toEqual([]);
    const seen = context.judgement.candidates.flatMap(({ nodes }) => nodes);
    expect(seen.toSorted((a, b) => a.index - b.index)).toEqual(cluster.nodes);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});
