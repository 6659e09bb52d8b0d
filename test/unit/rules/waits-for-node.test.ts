import { expect, test } from 'vitest';
import { expectMarked } from '../../support/marked';
import { node, object, pod } from '../../support/objects';

const pool = object('NodePool', 'batch', {
  apiVersion: 'karpenter.sh/v1',
  spec: { template: { metadata: { labels: { pool: 'batch' } } } },
});

test('names the pool that would supply the node', () => {
  const { workload: judged } = expectMarked(
    pod(`
  nodeSelector:
    pool: batch
#   ^^^^^^^^^^^ waits-for-node`),
    [node('a'), pool],
  );
  expect(judged).toMatchObject({ verdict: 'on-demand', headline: 'On demand: NodePool batch' });
});

test('a pod that fits an existing node does not wait', () => {
  expectMarked(pod(), [node('a'), pool]);
});
