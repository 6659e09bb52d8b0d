import { finish, type Steps } from '../model/steps';
import type { Cluster } from './cluster';

/** After this many the work takes no more pauses, so that it ends however fast nodes change. */
const MOST_STARTS = 3;

/** Work that numbers the nodes starts over if they change during one of its pauses. */
export function* onSameNodes<T>(cluster: Cluster, start: () => Steps<T>): Steps<T> {
  for (let starts = 0; starts < MOST_STARTS; starts += 1) {
    const { nodes } = cluster;
    const steps = start();
    while (cluster.nodes === nodes) {
      const step = steps.next();
      if (step.done) return step.value;
      yield;
    }
  }
  return finish(start());
}
