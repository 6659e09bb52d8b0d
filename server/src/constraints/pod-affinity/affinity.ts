// The pod's required affinity for other pods.
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { lazily, mostOf, once } from '../../model/collections';
import type { PodAffinityTerm } from '../../model/objects';
import { podTermPath, requiredPodTerms } from '../../model/pod-terms';
import { requirementsOf } from '../../model/selectors';
import { HOSTNAME_LABEL } from '../../model/well-known-labels';
import type { Workload } from '../../model/workload';
import { workloadIdOf, workloadKey } from '../../model/workload-id';
import {
  anyNewNode,
  type Constraint,
  type PodCheck,
  type PodOfWorkload,
  type PodToPlace,
} from '../constraint';
import { COST } from '../cost';
import { addRunning, DomainCounts } from '../domains';
import type { FailureFields, IdWith } from '../failure';
import type { Failure } from '../list';
import type { UnreadKind } from '../unknown';
import {
  describePods,
  groupsPickedBy,
  podsMatching,
  queryFor,
  termMatches,
  type LabelledPod,
} from './terms';

export interface PodAffinityFailure extends FailureFields<
  'pod-affinity',
  IdWith<'pod-affinity', number>
> {
  term: PodAffinityTerm;
  reason: 'no-label' | 'no-pod';
}

function failureOf(
  term: PodAffinityTerm,
  index: number,
  reason: PodAffinityFailure['reason'],
): PodAffinityFailure {
  const field = reason === 'no-label' ? 'topologyKey' : 'labelSelector';
  return {
    kind: 'pod-affinity',
    term,
    reason,
    constraint: { name: 'pod-affinity', subject: index },
    path: [...podTermPath('podAffinity', index), field],
    lasting: reason === 'no-label',
  };
}

/** The kind, if any, without which it cannot be told which pods the terms match. */
function unreadKindFor(terms: PodAffinityTerm[], view: ClusterView): UnreadKind | undefined {
  const { coverage } = view.cluster;
  for (const [index, { namespaces = [], namespaceSelector }] of terms.entries()) {
    const path = podTermPath('podAffinity', index);
    const named = namespaces.length > 0 ? namespaces : [view.namespace];
    const seesPods = namespaceSelector
      ? coverage.covers('Pod')
      : named.every((name) => coverage.covers('Pod', name));
    if (!seesPods) return { kind: 'Pod', path };
    const keys = requirementsOf(namespaceSelector ?? {}).map(({ key }) => key);
    const readsLabels = keys.some((key) => key !== 'kubernetes.io/metadata.name');
    if (readsLabels && !view.knows('Namespace')) return { kind: 'Namespace', path };
  }
  return undefined;
}

/** The other declared workloads whose pods would meet all of the pod's required affinity. */
export function companionsOf({ pod, workload }: PodOfWorkload, view: ClusterView): Workload[] {
  const terms = requiredPodTerms(pod.spec, 'podAffinity');
  const selector = terms[0]?.labelSelector;
  const seen = new Set([workloadKey(workloadIdOf(workload, view.namespace))]);
  const companions: Workload[] = [];
  for (const other of selector ? view.declared.workloads(selector) : []) {
    const { namespace = view.namespace } = other;
    const { labels = {} } = other.template.metadata;
    const key = workloadKey(workloadIdOf(other, namespace));
    const meetsAll = terms.every((term) => termMatches(term, { namespace, labels }, view));
    if (!meetsAll || seen.has(key)) continue;
    seen.add(key);
    companions.push(other);
  }
  return companions;
}

function prepare(subject: PodToPlace, view: ClusterView): PodCheck | undefined {
  const { cluster } = view;
  const written = requiredPodTerms(subject.pod.spec, 'podAffinity');
  const [firstTerm] = written;
  if (!firstTerm) return undefined;
  const unread = unreadKindFor(written, view);
  if (unread) return { demands: [], unread, onNode: (_, trail) => trail, onNewNode: anyNewNode };

  const terms = written.map((term, index) => ({
    term,
    pods: new DomainCounts(cluster, term.topologyKey),
    noLabel: failureOf(term, index, 'no-label'),
    noPod: failureOf(term, index, 'no-pod'),
  }));
  const matchesAll = once((other: LabelledPod) =>
    written.every((term) => termMatches(term, other, view)),
  );
  const query = queryFor(written, view);
  for (const { pods } of terms) addRunning(pods, query, cluster);
  const picked = lazily(() => groupsPickedBy(firstTerm, view).filter(matchesAll));
  const matchesItself = matchesAll(subject.pod);
  // The first of several pods that attract each other may go anywhere.
  const isFirst = (): boolean => matchesItself && terms.every(({ pods }) => pods.total === 0);
  const hasNoNode = (group: PodGroup): boolean =>
    [...cluster.pods.podsOf(group).values()].includes('');
  const mayBeJoinedOnNewNode = lazily(() =>
    picked().length > 0
      ? picked().some((group) => group.isDaemon || hasNoNode(group))
      : companionsOf(subject, view).length > 0,
  );

  return {
    demands: terms.map(({ term, noPod: { constraint, path } }) => ({
      id: constraint,
      label: `beside ${describePods(term)}`,
      path,
    })),
    onNode(node, trail) {
      for (const { pods, noLabel, noPod } of terms) {
        if (pods.domainOf(node) < 0) trail = trail.with(noLabel);
        else if (pods.at(node) <= 0 && !isFirst()) trail = trail.with(noPod);
      }
      return trail;
    },
    onNewNode(space) {
      const goesAnywhere = isFirst() || mayBeJoinedOnNewNode();
      const failures: Failure[] = [];
      for (const { term, pods, noLabel, noPod } of terms) {
        const isLabelled = space.narrow({ key: term.topologyKey, operator: 'Exists' });
        const beside = goesAnywhere ? space : pods.newNodesBeside(space);
        if (!isLabelled) failures.push(noLabel);
        else if (beside) space = beside;
        else failures.push(noPod);
      }
      return [{ space, failures }];
    },
    ceilings({ perNode, capacityOf }) {
      // Replicas that seek only each other, and on one node, all follow the first.
      const byNode = terms.find(({ term }) => term.topologyKey === HOSTNAME_LABEL);
      if (!byNode || !matchesItself || picked().length > 0 || mayBeJoinedOnNewNode()) return [];
      const onExistingNode = mostOf(cluster.nodes, (node) => capacityOf([node]));
      return [{ replicas: Math.max(perNode, onExistingNode), failure: byNode.noPod }];
    },
    count(group, node, count) {
      if (matchesAll(group)) for (const { pods } of terms) pods.add(node, count);
    },
  };
}

export const podAffinity: Constraint<PodAffinityFailure> = {
  checkedByKubelet: false,
  prepare,
  schedulerReasons: () => ["node(s) didn't match pod affinity rules"],
  phrase: ({ term, reason }) =>
    reason === 'no-pod' ? `no ${podsMatching(term)} nearby` : `has no ${term.topologyKey} label`,
  cost: ({ lasting }) => (lasting ? COST.label : COST.noCompany),
  evictionHelps: false,
  variesByReplica: ({ lasting }) => !lasting,
};
