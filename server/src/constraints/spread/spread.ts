// Topology spread constraints that say DoNotSchedule.
import type { Cluster } from '../../cluster/cluster';
import type { LabelSpace } from '../../cluster/new-nodes/label-space';
import type { NodeInfo } from '../../cluster/nodes';
import { oncePerMetadata, type PodGroup } from '../../cluster/pod-group';
import { behavesSo } from '../../cluster/version';
import type { ClusterView } from '../../cluster/view';
import { leastOf, once } from '../../model/collections';
import type { LabelSelector, SpreadConstraint } from '../../model/objects';
import { matchesSelector, requirementsOf } from '../../model/selectors';
import { toleratedBy } from '../../model/taints';
import { HOSTNAME_LABEL } from '../../model/well-known-labels';
import type { AdmittedPod, CapacityOf, Constraint, PodCheck, PodToPlace } from '../constraint';
import { COST } from '../cost';
import { addRunning } from '../domains';
import type { FailureFields, IdWith } from '../failure';
import type { Failure } from '../list';
import { selectionBy } from '../node-affinity/node-affinity';
import { roomOnNewNode, spreadCeiling } from './spread-ceiling';
import { SpreadCounts } from './spread-counts';

export interface SpreadFailure extends FailureFields<'spread', IdWith<'spread', number>> {
  spread: SpreadConstraint;
  reason: 'no-label' | 'skew';
}

function failureOf(
  spread: SpreadConstraint,
  index: number,
  reason: SpreadFailure['reason'],
): SpreadFailure {
  const field = reason === 'skew' ? 'maxSkew' : 'topologyKey';
  return {
    kind: 'spread',
    spread,
    reason,
    constraint: { name: 'spread', subject: index },
    path: ['spec', 'topologySpreadConstraints', index, field],
    lasting: reason === 'no-label',
  };
}

interface HardSpread {
  spread: SpreadConstraint;
  counts: SpreadCounts;
  /** The selector of the running pods that count. */
  counted: LabelSelector | undefined;
  countsItself: boolean;
  /** The skew that a domain may have before the pod comes. */
  allowed: number;
  noLabel: SpreadFailure;
  skewed: SpreadFailure;
}

function hardSpreadsOf({ pod, workload }: PodToPlace, cluster: Cluster): HardSpread[] {
  return (pod.spec.topologySpreadConstraints ?? []).flatMap((spread, index) => {
    const { whenUnsatisfiable, labelSelector, maxSkew, nodeAffinityPolicy } = spread;
    if (whenUnsatisfiable !== 'DoNotSchedule') return [];
    // Affinity pins a DaemonSet's pod to its node, so no other takes part unless that is ignored.
    const isAlone = workload.controller === 'DaemonSet' && nodeAffinityPolicy !== 'Ignore';
    // An empty selector matches the pod itself, yet most releases count no running pod for it.
    const isEmpty = requirementsOf(labelSelector ?? {}).length === 0;
    const countsNone = isEmpty && !behavesSo(cluster, 'emptySpreadSelectorCountsAll');
    const matchesItself = matchesSelector(labelSelector, pod.labels);
    return {
      spread,
      counts: new SpreadCounts(cluster, spread, isAlone),
      counted: countsNone ? undefined : labelSelector,
      countsItself: matchesItself && !countsNone,
      allowed: matchesItself ? maxSkew - 1 : maxSkew,
      noLabel: failureOf(spread, index, 'no-label'),
      skewed: failureOf(spread, index, 'skew'),
    };
  });
}

function includeNodes(spreads: readonly HardSpread[], pod: AdmittedPod, cluster: Cluster): void {
  const isSelected = selectionBy(pod, cluster);
  const isTolerated = toleratedBy(pod.spec.tolerations);
  const hasEveryKey = (node: NodeInfo): boolean => {
    for (const { counts } of spreads) if (counts.pods.domainOf(node) < 0) return false;
    return true;
  };
  const { nodeSelector, affinity } = pod.spec;
  const keys = spreads.map(({ spread }) => spread.topologyKey);
  for (const { spread, counts } of spreads) {
    const selection = spread.nodeAffinityPolicy !== 'Ignore' && [
      nodeSelector,
      affinity?.nodeAffinity,
    ];
    // A drain's fork shares its parent's memos, but not its taints.
    const readsTaints = spread.nodeTaintsPolicy === 'Honor';
    counts.include(
      readsTaints ? undefined : JSON.stringify([keys, selection]),
      (node) =>
        (spread.nodeAffinityPolicy === 'Ignore' || isSelected(node)) &&
        (!readsTaints || isTolerated(node.taints)) &&
        hasEveryKey(node),
    );
  }
}

function failuresOnNewNode(hard: HardSpread, space: LabelSpace, replicas: number): Failure[] {
  const labelled = { key: hard.spread.topologyKey, operator: 'Exists' };
  if (!space.narrow(labelled)) {
    return [{ ...hard.noLabel, advice: space.template.adviseLabel?.(labelled) }];
  }
  // Replicas even out the counts among themselves, and the ceiling says how far that goes.
  if (hard.countsItself && replicas > 1) return [];
  const { pods, minimum } = hard.counts;
  return pods.newNodesApart(space, minimum + hard.allowed) ? [] : [hard.skewed];
}

function prepare(subject: PodToPlace, { cluster }: ClusterView): PodCheck | undefined {
  const { pod, workload } = subject;
  const spreads = hardSpreadsOf(subject, cluster);
  if (spreads.length === 0) return undefined;
  includeNodes(spreads, pod, cluster);
  for (const { counts, counted: selector } of spreads) {
    const query = selector && { selector, namespaces: [pod.namespace], skipsTerminating: true };
    addRunning(counts, query, cluster);
  }
  const counting = oncePerMetadata(({ namespace, terminating, labels }) => {
    if (namespace !== pod.namespace || terminating) return [];
    return spreads.filter(({ counted }) => matchesSelector(counted, labels));
  });
  const countedBy = ({ counted }: HardSpread): PodGroup[] =>
    cluster.pods.matching(counted, pod.namespace).filter(({ terminating }) => !terminating);

  const amongReplicas = spreads.filter(({ countsItself }) => countsItself && workload.replicas > 1);
  const byNode = amongReplicas.filter(({ spread }) => spread.topologyKey === HOSTNAME_LABEL);
  const roomGiven = once((capacityOf: CapacityOf) =>
    leastOf(byNode, (hard) =>
      roomOnNewNode(hard.spread.maxSkew, hard.counts, countedBy(hard), capacityOf, cluster),
    ),
  );

  return {
    demands: spreads.map(({ spread, noLabel: { constraint, path } }) => ({
      id: constraint,
      label: `spread over ${spread.topologyKey}`,
      path,
    })),
    onNode(node, trail) {
      for (const { counts, allowed, noLabel, skewed } of spreads) {
        if (counts.pods.domainOf(node) < 0) trail = trail.with(noLabel);
        else if (counts.skewAt(node) > allowed) trail = trail.with(skewed);
      }
      return trail;
    },
    onNewNode(space, capacityOf) {
      const failures = spreads.flatMap((hard) => failuresOnNewNode(hard, space, workload.replicas));
      return [{ space, failures, room: roomGiven(capacityOf) }];
    },
    ceilings: (growth) =>
      amongReplicas.flatMap((hard) =>
        spreadCeiling(hard.skewed, hard.counts, countedBy(hard), growth, cluster),
      ),
    count(group, node, pods) {
      for (const { counts } of counting(group)) counts.add(node, pods);
    },
  };
}

export const topologySpread: Constraint<SpreadFailure> = {
  checkedByKubelet: false,
  prepare,
  schedulerReasons({ reason }) {
    const detail = reason === 'no-label' ? ' (missing required label)' : '';
    return [`node(s) didn't match pod topology spread constraints${detail}`];
  },
  phrase: ({ spread: { topologyKey }, reason }) =>
    reason === 'skew' ? `would exceed maxSkew over ${topologyKey}` : `has no ${topologyKey} label`,
  cost: ({ lasting }) => (lasting ? COST.noTopology : COST.taken),
  evictionHelps: true,
  variesByReplica: ({ lasting }) => !lasting,
};
