// What the cluster offers to any pod, apart from the verdict on one.
import type { ClusterView } from '../cluster/view';
import type { PodOfWorkload } from '../constraints/constraint';
import { isPassingTaint } from '../constraints/taints/taints';
import type { Taint } from '../model/objects';
import { finish } from '../model/steps';
import { isFargateTaint } from '../model/taints';
import { barePod } from '../model/workload';
import { platformsFor } from '../platforms';
import { startupTaintKeys } from '../platforms/karpenter/offering';
import { alreadyAdmitted } from '../scheduler/admission/admit';
import { Simulation } from '../scheduler/simulation';
import type { Pool, PoolFit } from '../scheduler/supply';

/** The pools that add nodes, as they stand towards this pod even if Fargate claims it. */
export function growingPools(
  { workload, pod }: PodOfWorkload,
  view: ClusterView,
): readonly PoolFit[] {
  const platforms = platformsFor(view);
  const { startupTaintKeys } = platforms;
  const simulation = new Simulation({ workload, pod, claims: [], startupTaintKeys }, view);
  return finish(platforms.grow(simulation)).pools;
}

/** The pools that add nodes, as they stand towards a pod that asks for nothing. */
export function poolsForAnyPod(view: ClusterView): Pool[] {
  const workload = barePod('', { metadata: {}, spec: {} });
  const { pod } = alreadyAdmitted(workload, view.namespace);
  return growingPools({ workload, pod }, view).map(({ pool }) => pool);
}

/** Tells the taints that a toleration is the right answer to. */
export function worthTolerating(view: ClusterView): (taint: Taint) => boolean {
  const startup = startupTaintKeys(view);
  return (taint) => !isPassingTaint(taint, startup) && !isFargateTaint(taint);
}
