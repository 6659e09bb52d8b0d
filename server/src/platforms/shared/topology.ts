// What pod affinity, anti-affinity and spread ask of a new node.
import type { LabelSelector, Labels, PodAffinityTerm, SpreadConstraint } from '../../cluster/objects';
import type { PodGroup } from '../../cluster/pods';
import { HOSTNAME_LABEL, labelOf, matchesSelector } from '../../cluster/selectors';
import type { ClusterView } from '../../cluster/view';
import type { Failure } from '../../scheduler/failure';
import type { Demand } from '../../scheduler/supply';
import type { Attempt } from './fit';
import { REQUIRED } from './labels';

export const antiAffinityOf = ({ pod }: Demand): PodAffinityTerm[] => pod.spec.affinity?.podAntiAffinity?.[REQUIRED] ?? [];

export const antiAffinityFailure = (term: PodAffinityTerm, index: number, lasting: boolean): Failure =>
  ({ kind: 'anti-affinity', term, constraint: 'anti-affinity', path: ['spec', 'affinity', 'podAntiAffinity', REQUIRED, index], lasting });

export const spreadFailure = (spread: SpreadConstraint, index: number, problem: 'no-label' | 'skew'): Failure =>
  ({ kind: 'spread', spread, problem, constraint: `spread:${index}`, path: ['spec', 'topologySpreadConstraints', index], lasting: true });

function coversNamespace({ namespaces = [], namespaceSelector }: PodAffinityTerm, own: string, other: string, view: ClusterView): boolean {
  if (namespaces.length === 0 && !namespaceSelector) return own === other;
  return namespaces.includes(other) || matchesSelector(namespaceSelector, view.namespaceLabels(other));
}

/** Whether a term of a pod with the labels `own` picks a pod with the labels `other`, namespaces apart. */
export function picksLabels(term: Pick<PodAffinityTerm, 'labelSelector' | 'matchLabelKeys' | 'mismatchLabelKeys'>, own: Labels, other: Labels): boolean {
  const { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] } = term;
  const agrees = (key: string): boolean => labelOf(own, key) === labelOf(other, key);
  const isSet = (key: string): boolean => labelOf(own, key) !== undefined;
  return matchesSelector(labelSelector, other) && matchLabelKeys.filter(isSet).every(agrees) && !mismatchLabelKeys.filter(isSet).some(agrees);
}

export const picksItself = (term: PodAffinityTerm, { pod }: Demand, view: ClusterView): boolean =>
  picksLabels(term, pod.labels, pod.labels) && coversNamespace(term, pod.namespace, pod.namespace, view);

export const isOwn = (group: PodGroup, { pod, workload }: Demand): boolean =>
  group.namespace === pod.namespace && (workload.controller === 'Pod' ? group.pods.has(workload.name) : matchesSelector(workload.selector, group.labels));

/** The pods of other workloads that a term picks. */
export function pickedBy(term: PodAffinityTerm, demand: Demand, view: ClusterView): PodGroup[] {
  const { labels, namespace } = demand.pod;
  const ownNamespaceOnly = !term.namespaces?.length && !term.namespaceSelector;
  return view.cluster.podGroups.matching(term.labelSelector, ownNamespaceOnly ? namespace : undefined)
    .filter((group) => !isOwn(group, demand) && picksLabels(term, labels, group.labels) && coversNamespace(term, namespace, group.namespace, view));
}

/** How many of these pods run under each value of a node label. */
export function countByDomain(groups: readonly PodGroup[], key: string, { cluster }: ClusterView): Map<string, number> {
  const counts = new Map<string, number>();
  for (const group of groups) {
    for (const node of group.pods.values()) {
      const value = labelOf(cluster.node(node)?.labels, key);
      if (value !== undefined) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }
  return counts;
}

export const isDaemon = ({ pattern }: PodGroup): boolean => pattern.metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet') === true;

/** Whether a pod that the term picks could arrive on the new node too. */
function mayBeJoined(labelSelector: LabelSelector | undefined, picked: readonly PodGroup[], { workload }: Demand, view: ClusterView): boolean {
  if (picked.some((group) => isDaemon(group) || group.pods.values().next().value === '')) return true;
  const declared = labelSelector ? view.declared.workloads(labelSelector) : [];
  return picked.length === 0 && declared.some(({ kind, name }) => kind !== workload.kind || name !== workload.name);
}

function meetAffinity({ space, failures }: Attempt, demand: Demand, view: ClusterView): Attempt {
  const unmet = (demand.pod.spec.affinity?.podAffinity?.[REQUIRED] ?? []).flatMap((term, index): Failure[] => {
    const { topologyKey: key } = term;
    const blame = { kind: 'pod-affinity', term, constraint: 'pod-affinity', path: ['spec', 'affinity', 'podAffinity', REQUIRED, index] } as const;
    if (!space.narrow({ key, operator: 'Exists' })) return [{ ...blame, problem: 'no-label', lasting: true }];
    const picked = pickedBy(term, demand, view);
    if (mayBeJoined(term.labelSelector, picked, demand, view)) return [];
    if (picked.length === 0 && (picksItself(term, demand, view) || !view.knows('Pod'))) return [];
    const narrowed = key === HOSTNAME_LABEL ? undefined : space.narrow({ key, operator: 'In', values: [...countByDomain(picked, key, view).keys()] });
    space = narrowed ?? space;
    return narrowed ? [] : [{ ...blame, problem: 'no-pod', lasting: false }];
  });
  return { space, failures: [...failures, ...unmet] };
}

function meetAntiAffinity({ space, failures }: Attempt, demand: Demand, view: ClusterView): Attempt {
  const { labels, namespace } = demand.pod;
  const avoid = (groups: readonly PodGroup[], key: string): boolean => {
    const narrowed = space.narrow({ key, operator: 'NotIn', values: [...countByDomain(groups, key, view).keys()] });
    space = narrowed ?? space;
    return narrowed !== undefined;
  };
  const unmet = antiAffinityOf(demand).flatMap((term, index) =>
    (term.topologyKey === HOSTNAME_LABEL || avoid(pickedBy(term, demand, view), term.topologyKey) ? [] : [antiAffinityFailure(term, index, false)]));
  for (const by of view.cluster.podGroups.mayRepel(labels)) {
    for (const term of by.antiAffinity) {
      if (term.topologyKey === HOSTNAME_LABEL || !matchesSelector(term.labelSelector, labels) || isOwn(by, demand)) continue;
      if (!coversNamespace(term, by.namespace, namespace, view) || avoid([by], term.topologyKey)) continue;
      unmet.push({ kind: 'repelled', by, term, constraint: 'repelled', path: ['metadata', 'labels'], lasting: false });
    }
  }
  return { space, failures: [...failures, ...unmet] };
}

export function meetNeighbours(attempt: Attempt, demand: Demand, view: ClusterView): Attempt {
  const { space } = attempt;
  const unlabelled = (demand.pod.spec.topologySpreadConstraints ?? []).flatMap((spread, index) => {
    const requirement = { key: spread.topologyKey, operator: 'Exists' };
    if (spread.whenUnsatisfiable !== 'DoNotSchedule' || space.narrow(requirement)) return [];
    return [{ ...spreadFailure(spread, index, 'no-label'), advice: space.template.adviseLabel?.(requirement) }];
  });
  return meetAntiAffinity(meetAffinity({ space, failures: [...attempt.failures, ...unlabelled] }, demand, view), demand, view);
}

/** Whether two replicas cannot share a node. */
export function onePerNode(demand: Demand, view: ClusterView): boolean {
  return (demand.pod.spec.containers ?? []).some(({ ports = [] }) => ports.some(({ hostPort }) => hostPort))
    || antiAffinityOf(demand).some((term) => term.topologyKey === HOSTNAME_LABEL && picksItself(term, demand, view));
}
