// Plays the StatefulSet controller, which replaces one pod at a time and never surges.
import type { NodeInfo } from '../cluster/nodes';
import { STUCK_ANNOTATION } from '../cluster/pod-status';
import type { ClusterView } from '../cluster/view';
import { resolveClaims } from '../constraints/volumes/claims';
import { endsStep, type Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import type { OwnPod } from './own-pods';
import type { Preemptor } from './preemption';
import { MOST_WAITING } from './replicas';
import type { Stall } from './rollout';

/** A pod that an ordered set waits for, whatever its template now says. */
export interface StuckPod {
  name: string;
  /** As `kubectl get pods` shows it. */
  reason: string;
}

/** `position` counts from the set's first ordinal. */
const podNameAt = (
  { name, podName = name, firstOrdinal = 0 }: Workload,
  position: number,
): string => `${podName}-${firstOrdinal + position}`;

/** Operators replace their pods by rules of their own. */
export const isPlainStatefulSet = ({ group, kind }: Workload): boolean =>
  group === 'apps' && kind === 'StatefulSet';

/** The pod of each ordinal that the set goes on wanting, if it has one. */
function byPosition(
  workload: Workload,
  pods: readonly OwnPod[],
  count: number,
): (OwnPod | undefined)[] {
  const byName = new Map(pods.map((pod) => [pod.name, pod]));
  return Array.from({ length: count }, (_, position) => byName.get(podNameAt(workload, position)));
}

/** The running pods below the `partition`, which keep their template. They hold the first ordinals. */
export function keptPods(workload: Workload, ownPods: readonly OwnPod[]): Required<OwnPod>[] {
  const partition = workload.updateStrategy?.rollingUpdate?.partition ?? 0;
  const count = Math.max(0, Math.min(partition, workload.replicas, ownPods.length));
  const kept: Required<OwnPod>[] = [];
  if (count === 0) return kept;
  for (const pod of byPosition(workload, ownPods, count)) {
    if (!pod?.node) break;
    kept.push({ ...pod, node: pod.node });
  }
  return kept;
}

/** `staysPending` tells whether a pod that has no node will get none. */
export function stuckPodOf(
  workload: Workload,
  oldPods: readonly OwnPod[],
  staysPending: (pod: OwnPod) => boolean,
): StuckPod | undefined {
  if (workload.podManagementPolicy === 'Parallel') return undefined;
  // It makes no pod after a stuck one, so that one is among the first.
  const count = Math.min(workload.replicas, oldPods.length + MOST_WAITING);
  for (const pod of byPosition(workload, oldPods, count)) {
    if (!pod) continue;
    const reason = pod.group.pattern.metadata.annotations?.[STUCK_ANNOTATION];
    if (reason) return { name: pod.name, reason };
    if (!pod.node && staysPending(pod)) return { name: pod.name, reason: 'Pending' };
  }
  return undefined;
}

/** The preemptor's simulation holds none of the set's pods but the first `kept`. */
export function* replaceInOrder(
  preemptor: Preemptor,
  usable: readonly NodeInfo[],
  oldPods: readonly OwnPod[],
  kept: number,
  view: ClusterView,
): Steps<Stall | undefined> {
  const { simulation } = preemptor;
  const { workload } = simulation;
  const ordinals = byPosition(workload, oldPods, workload.replicas)
    .map((old, position) => ({ position, old: old?.node && { ...old, node: old.node } }))
    .slice(kept);
  for (const { old } of ordinals) if (old) simulation.count(old.group, old.node, 1);
  // Missing pods are made first, and then the others are replaced from the highest ordinal down.
  const turns = [
    ...ordinals.filter(({ old }) => !old),
    ...ordinals.filter(({ old }) => old).reverse(),
  ];
  for (const [updated, { position, old }] of turns.entries()) {
    if (endsStep(updated)) yield;
    if (old) simulation.count(old.group, old.node, -1);
    if (workload.claimTemplates?.length)
      simulation.useClaims(resolveClaims(workload, position, view).claims);
    if ((old && simulation.place([old.node])) ?? preemptor.place(usable)) continue;
    const candidates = yield* simulation.survey();
    return { updated, candidates, pod: podNameAt(workload, position) };
  }
  return undefined;
}
