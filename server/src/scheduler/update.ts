// Decides which update of a workload is worth playing, and what new nodes mean for its outcome.
import type { NodeInfo } from '../cluster/nodes';
import type { ClusterView } from '../cluster/view';
import type { Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import { controllerLabels } from './admission/admit';
import { withLabelKeysMerged } from './admission/defaults';
import type { QuotaLimit } from './admission/resource-quota';
import { nodesOf } from './candidate';
import { surgeDaemons } from './daemons';
import type { Judgement } from './judgement';
import type { OwnPod } from './own-pods';
import { supplyFor, type Placement } from './placement';
import { Preemptor, type Victim } from './preemption';
import { resolveAmount, rolloutLimits, simulateRollout, type Rollout, type Stall } from './rollout';
import { groupOfPod, type Simulation } from './simulation';
import { isPlainStatefulSet, replaceInOrder, stuckPodOf } from './stateful-update';
import { supplierFor, type Platforms } from './supply';
import type { Decision } from './verdict';

interface UpdateScene {
  /** It holds the pods of `placement`, and not their victims. */
  simulation: Simulation;
  view: ClusterView;
  platforms: Platforms;
  quotaLimit: QuotaLimit | undefined;
  placement: Placement;
  decision: Decision;
  ownPods: readonly OwnPod[];
  /** Whether a priority that is not known could make room on one of the nodes. */
  mayOutrank: (nodes: readonly NodeInfo[]) => boolean;
  staysPending: (pod: OwnPod) => boolean;
}

/** `victims` is set when the update evicts other pods than its end state alone would. */
type Update = Pick<Judgement, 'rollout' | 'laterRollout'> & { victims?: readonly Victim[] };
type Limits = Pick<Rollout, 'maxSurge' | 'maxUnavailable'>;

function hasUpdates(workload: Workload): boolean {
  const isDaemonSet = workload.group === 'apps' && workload.kind === 'DaemonSet';
  return workload.controller === 'Deployment' || isDaemonSet || isPlainStatefulSet(workload);
}

function limitsOf({ simulation: { workload }, placement }: UpdateScene): Limits {
  if (workload.controller === 'Deployment') return rolloutLimits(workload);
  const written = workload.updateStrategy?.rollingUpdate?.maxSurge ?? 0;
  const maxSurge = resolveAmount(written, placement.wanted, Math.ceil);
  return { maxSurge, maxUnavailable: maxSurge > 0 ? 0 : 1 };
}

/** Whether a new pod has to find its place while old ones still run. */
function meetsOldPods(scene: UpdateScene): boolean {
  const { controller, strategy, updateStrategy } = scene.simulation.workload;
  if (strategy?.type === 'Recreate' || updateStrategy?.type === 'OnDelete') return false;
  return controller !== 'DaemonSet' || limitsOf(scene).maxSurge > 0;
}

/** Whether the pod at which the update stalls would get a node after all. */
function* findsRoomElsewhere({ candidates }: Stall, scene: UpdateScene): Steps<boolean> {
  const { simulation, platforms, decision } = scene;
  if (candidates.length === 0) return false;
  if (decision.verdict === 'unknown') return true;
  if (scene.mayOutrank(nodesOf(candidates))) return true;
  if (simulation.workload.controller === 'DaemonSet') return false;
  // Asked afresh, since what the old pods hold may keep the pod off new nodes too.
  const supply = yield* supplyFor(simulation, platforms);
  return supplierFor(supply, 1) !== undefined || supply.unknowns.length > 0;
}

/** `mostPods` is what quotas allow of old and new pods together. */
function* play(oldPods: readonly OwnPod[], mostPods: number, scene: UpdateScene): Steps<Update> {
  const { simulation, placement, view } = scene;
  const { usable, kept } = placement;
  const completes = { outcome: 'completes', ...limitsOf(scene) } as const;
  if (!meetsOldPods(scene)) return { rollout: completes };
  simulation.unplace(placement.nodes.slice(kept));
  for (const { group, node } of placement.victims) simulation.count(group, node, 1);

  const preemptor = new Preemptor(simulation);
  const { controller } = simulation.workload;
  const surge = controller === 'DaemonSet' ? surgeDaemons : simulateRollout;
  const stall =
    controller === 'StatefulSet'
      ? yield* replaceInOrder(preemptor, usable, oldPods, kept, view)
      : yield* surge(preemptor, usable, oldPods, mostPods);
  if (!stall) return { rollout: completes, victims: preemptor.victims };
  // With a raised priority, the new pods evict the old ones that are in their way.
  const evictsOld =
    stall.candidates.length > 0 && oldPods.every(({ group }) => preemptor.mayEvict(group));
  if (evictsOld || (yield* findsRoomElsewhere(stall, scene))) return { rollout: completes };
  return { rollout: { ...completes, outcome: 'stalls', stall } };
}

/** The update from the pods that run now. */
function* currentUpdate(oldPods: readonly OwnPod[], scene: UpdateScene): Steps<Update> {
  const { simulation, placement, decision, quotaLimit } = scene;
  const { workload } = simulation;
  const ending = (outcome: Rollout['outcome']): Rollout => ({ outcome, ...limitsOf(scene) });
  const keepsAll = placement.kept > 0 && placement.kept === placement.wanted;
  if (keepsAll || workload.updateStrategy?.type === 'OnDelete')
    return { rollout: ending('completes') };
  const isShort = placement.nodes.length < placement.wanted;
  const mayAllRun = decision.verdict === 'unknown' || decision.verdict === 'on-demand';
  if (isShort && !mayAllRun) return { rollout: ending('stalls') };
  const waitsFor =
    isPlainStatefulSet(workload) && stuckPodOf(workload, oldPods, scene.staysPending);
  if (waitsFor) return { rollout: { ...ending('stalls'), waitsFor } };
  if (isShort) return { rollout: ending('completes') };
  return yield* play(oldPods, oldPods.length + (quotaLimit?.roomBesideOwnPods ?? Infinity), scene);
}

/** Whether a further pod gets a node beside those that were just placed, if need be by evicting. */
function takesOneMore({ simulation, placement: { usable, victims } }: UpdateScene): boolean {
  if (usable.some((node) => simulation.accepts(node))) return true;
  // A new search would count the victims as still there.
  const cleared = new Set(victims.map(({ node }) => node));
  return new Preemptor(simulation).helpsOn(usable.filter((node) => !cleared.has(node)));
}

/** The update that would follow once the pods that were just placed run, if that could stall. */
function* laterUpdate(scene: UpdateScene): Steps<Rollout | undefined> {
  const { simulation, placement } = scene;
  const { workload, pod } = simulation;
  if (placement.nodes.length < placement.wanted) return undefined;
  if (limitsOf(scene).maxUnavailable > 0) return undefined;
  const mostPods = scene.quotaLimit?.room ?? Infinity;
  const maySurge = workload.controller === 'Deployment' && mostPods > placement.wanted;
  if (maySurge && takesOneMore(scene)) return undefined;

  const labels = { ...pod.labels, ...controllerLabels(workload, '(old)') };
  const unmerged = { ...pod.spec, affinity: workload.template.spec.affinity };
  const group = groupOfPod({ ...pod, labels, spec: withLabelKeysMerged(unmerged, labels) });
  const oldPods = placement.nodes.map((node) => ({ name: '', group, node }));
  const { rollout } = yield* play(oldPods, mostPods, scene);
  return rollout;
}

export function* judgeUpdate(scene: UpdateScene): Steps<Update> {
  if (!hasUpdates(scene.simulation.workload)) return {};
  const oldPods = scene.ownPods.filter(({ group }) => !group.terminating);
  if (oldPods.length > 0) return yield* currentUpdate(oldPods, scene);
  return { laterRollout: yield* laterUpdate(scene) };
}
