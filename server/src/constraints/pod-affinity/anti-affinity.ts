// The pod's own required anti-affinity.
import { oncePerMetadata } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import type { PodAffinityTerm } from '../../model/objects';
import { podTermPath, requiredPodTerms } from '../../model/pod-terms';
import { HOSTNAME_LABEL } from '../../model/well-known-labels';
import type { Ceiling, Constraint, Growth, PodCheck, PodToPlace } from '../constraint';
import { COST } from '../cost';
import { addRunning, countByDomain, DomainCounts, reachOf, unknownDomains } from '../domains';
import type { FailureFields, IdWith } from '../failure';
import { keepApart } from './keep-apart';
import {
  describePods,
  groupsPickedBy,
  podsMatching,
  queryFor,
  termMatches,
  type LabelledPod,
} from './terms';

export interface AntiAffinityFailure extends FailureFields<
  'anti-affinity',
  IdWith<'anti-affinity', number>
> {
  term: PodAffinityTerm;
}

function failureOf(term: PodAffinityTerm, index: number): AntiAffinityFailure {
  return {
    kind: 'anti-affinity',
    term,
    constraint: { name: 'anti-affinity', subject: index },
    path: [...podTermPath('podAntiAffinity', index), 'topologyKey'],
    lasting: false,
  };
}

/** New nodes bring no new zones, so replicas that avoid each other can run out of domains. */
function ceilingOf(failure: AntiAffinityFailure, growth: Growth, view: ClusterView): Ceiling[] {
  const key = failure.term.topologyKey;
  if (key === HOSTNAME_LABEL) return [];
  const { values, open, unlabelled, beyond } = reachOf(growth, key, view.cluster);
  if (unlabelled) return [];
  const taken = countByDomain(groupsPickedBy(failure.term, view), key, view.cluster);
  const free = beyond.filter(([value, nodes]) => !taken.has(value) && growth.capacityOf(nodes) > 0);
  const replicas = Math.max(1, values.size + free.length);
  if (open) return [{ replicas, unknown: unknownDomains(key, replicas, failure.path) }];
  const advice = `On new nodes it can only be ${[...values].join(' or ')}.`;
  return [{ replicas, failure: { ...failure, lasting: true, advice } }];
}

function prepare({ pod }: PodToPlace, view: ClusterView): PodCheck | undefined {
  const terms = requiredPodTerms(pod.spec, 'podAntiAffinity').map((term, index) => ({
    term,
    failure: failureOf(term, index),
    pods: new DomainCounts(view.cluster, term.topologyKey),
  }));
  if (terms.length === 0) return undefined;
  for (const { term, pods } of terms) addRunning(pods, queryFor([term], view), view.cluster);

  const termsMatching = (other: LabelledPod) =>
    terms.filter(({ term }) => termMatches(term, other, view));
  const matching = oncePerMetadata(termsMatching);
  const betweenReplicas = termsMatching(pod);
  const isOnePerNode = betweenReplicas.some(({ term }) => term.topologyKey === HOSTNAME_LABEL);
  const room = isOnePerNode ? 1 : Infinity;
  const apart = keepApart(terms);
  return {
    demands: terms.map(({ term, failure: { constraint, path } }) => ({
      id: constraint,
      label: `apart from ${describePods(term)}`,
      path,
    })),
    ...apart,
    onNewNode: (...asked) => apart.onNewNode(...asked).map((answer) => ({ room, ...answer })),
    roomOn: () => room,
    ceilings: (growth) =>
      betweenReplicas.flatMap(({ failure }) => ceilingOf(failure, growth, view)),
    count(group, node, count) {
      for (const { pods } of matching(group)) pods.add(node, count);
    },
  };
}

export const podAntiAffinity: Constraint<AntiAffinityFailure> = {
  checkedByKubelet: false,
  prepare,
  schedulerReasons: () => ["node(s) didn't match pod anti-affinity rules"],
  phrase: ({ term }) => `a ${podsMatching(term)} is nearby`,
  cost: () => COST.taken,
  evictionHelps: true,
  variesByReplica: ({ lasting }) => !lasting,
};
