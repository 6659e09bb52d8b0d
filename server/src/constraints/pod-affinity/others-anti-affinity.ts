// The required anti-affinity that running pods have towards this one.
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { entryIn, once } from '../../model/collections';
import type { PodAffinityTerm } from '../../model/objects';
import type { Constraint, PodCheck, PodToPlace } from '../constraint';
import { COST } from '../cost';
import { DomainCounts } from '../domains';
import type { FailureFields, IdWith } from '../failure';
import { keepApart, type Separation } from './keep-apart';
import { describePods, podsMatching, runningTermMatches } from './terms';

export interface RepelledFailure extends FailureFields<'repelled', IdWith<'repelled'>> {
  by: PodGroup;
  term: PodAffinityTerm;
}

const PATH = ['metadata', 'labels'];
const ID = { name: 'repelled' } as const;

function prepare({ pod }: PodToPlace, view: ClusterView): PodCheck {
  const separations: Separation[] = [];
  const separate = (by: PodGroup, term: PodAffinityTerm): Separation => {
    const separation: Separation = {
      failure: { kind: 'repelled', by, term, constraint: ID, path: PATH, lasting: false },
      pods: new DomainCounts(view.cluster, term.topologyKey),
    };
    separations.push(separation);
    return separation;
  };
  // Pods of one StatefulSet each form a group of their own, so equal terms share a count.
  const byTerm = new Map<string, Separation>();
  const separationsOf = (by: PodGroup): Separation[] =>
    by.antiAffinity
      .filter((term) => runningTermMatches(term, by.namespace, pod, view))
      .map((term) => {
        const key = `${by.namespace} ${term.topologyKey} ${describePods(term)}`;
        return entryIn(byTerm, key, () => separate(by, term));
      });
  const knownIn = once((_namespace: string) => new Map<object, Separation[]>());
  const separationsFrom = (by: PodGroup): Separation[] =>
    entryIn(knownIn(by.namespace), by.antiAffinity, () => separationsOf(by));
  return {
    demands: [{ id: ID, label: "other pods' anti-affinity", path: PATH }],
    ...keepApart(separations),
    concerns: view.cluster.pods.mayRepel(pod.labels),
    count(group, node, count) {
      if (group.antiAffinity.length === 0) return;
      for (const { pods } of separationsFrom(group)) pods.add(node, count);
    },
  };
}

export const othersAntiAffinity: Constraint<RepelledFailure> = {
  checkedByKubelet: false,
  prepare,
  schedulerReasons: () => ["node(s) didn't satisfy existing pods anti-affinity rules"],
  phrase: ({ by, term }) => `a pod in ${by.namespace} keeps away every ${podsMatching(term)}`,
  cost: () => COST.taken,
  evictionHelps: true,
  variesByReplica: () => true,
};
