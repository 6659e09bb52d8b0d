import { expect, test } from 'vitest';
import { ClusterView } from '../../../server/src/cluster/view';
import { finish } from '../../../server/src/model/steps';
import { barePod } from '../../../server/src/model/workload';
import { platformsFor } from '../../../server/src/platforms';
import { schedule } from '../../../server/src/scheduler/schedule';
import { clusterOf } from '../../support/marked';
import { asking, node } from './builders';

const workloadOf = (name, replicas) => ({
  ...barePod(name, { metadata: { labels: { app: name } }, spec: asking({ cpu: '3' }) }),
  controller: 'ReplicaSet',
  replicas,
});

test('the nodes that one placement chose can be filled on a fork, for the next to see', () => {
  const cluster = clusterOf([node('a'), node('b'), node('c')]);
  const view = new ClusterView(cluster).fork();
  const judge = (workload, on = view) => finish(schedule(workload, on, platformsFor(on)));

  const { pod, chosenNodes } = judge(workloadOf('first', 2));
  expect(chosenNodes.map(({ name }) => name)).toEqual(['a', 'b']);
  view.cluster.upsertPods(
    pod,
    chosenNodes.map(({ name }) => [`first-on-${name}`, name]),
  );

  expect(judge(workloadOf('second', 2)).replicas).toEqual({ wanted: 2, placed: 1 });
  expect(judge(workloadOf('second', 2), new ClusterView(cluster)).verdict).toBe('fits');
});
