import { expect, test } from 'vitest';
import { onSameNodes } from '../../../server/src/cluster/same-nodes';
import { clusterOf } from '../../support/marked';
import { node } from '../../support/objects';

/** Adds a node in each of the first pauses, and gives what the work saw at its start and its end. */
function nodesSeenWith(changes) {
  const cluster = clusterOf([node('a')]);
  const steps = onSameNodes(cluster, function* () {
    const atStart = cluster.nodes.length;
    yield;
    return [atStart, cluster.nodes.length];
  });
  for (let pause = 0; ; pause += 1) {
    const step = steps.next();
    if (step.done) return step.value;
    if (pause < changes) cluster.upsert(node(`new-${pause}`));
  }
}

test('work starts over when a node comes in one of its pauses', () => {
  expect(nodesSeenWith(0)).toEqual([1, 1]);
  expect(nodesSeenWith(1)).toEqual([2, 2]);
});

test('it ends although a node comes in every pause', () => {
  expect(nodesSeenWith(Infinity)).toEqual([4, 4]);
});
