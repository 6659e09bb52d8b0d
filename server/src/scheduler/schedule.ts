import type { NodeInfo } from '../cluster/nodes';
import type { ClusterView } from '../cluster/view';
import type { Workload } from '../cluster/workload';
import { admit, controllerLabels, type Admission } from './admission/admit';
import { withLabelKeysMerged } from './admission/defaults';
import { resolveClaims, type Claim } from './claims';
import { addCompanions } from './companions';
import type { Candidate } from './failure';
import { nodesNamedByAffinity } from './filters/node-affinity';
import { volumeDemands } from './filters/volume-binding';
import type { Judgement } from './judgement';
import { ownPodsOf, type OwnPod } from './own-pods';
import { couldPreempt } from './preemption';
import { daemonTargets, placeDaemons, placeReplicas, usableNodes, type Placement } from './replicas';
import { rolloutLimits, simulateRollout } from './rollout';
import { schedulerMessage } from './scheduler-message';
import { groupOfPod, Simulation } from './simulation';
import type { AdmittedPod, Doubt, Platforms, Supply } from './supply';
import { podDoubts, unreadForPodAffinity } from './unknowns';
import { decide, supplierFor } from './verdict';

const NO_SUPPLY: Supply = { pools: [], claimed: false, doubts: [] };
const PREEMPTION: Doubt = {
  path: ['spec', 'priorityClassName'],
  message: 'There is no room now, but the scheduler could make some by evicting pods of lower priority.',
};

const acceptingNodes = (candidates: readonly Candidate[]): readonly NodeInfo[] => candidates.find(({ failures }) => failures.length === 0)?.nodes ?? [];

function supplyFor(workload: Workload, pod: AdmittedPod, claims: readonly Claim[], platforms: Platforms): Supply {
  return pod.spec.nodeName ? NO_SUPPLY : platforms.supply({ pod, workload, volumes: volumeDemands(claims) });
}

function releasedBy(ownPods: readonly OwnPod[]): Judgement['released'] {
  const byNode = new Map<NodeInfo | undefined, OwnPod[]>();
  for (const pod of ownPods) byNode.set(pod.node, [...(byNode.get(pod.node) ?? []), pod]);
  return (node, resource) => byNode.get(node)?.reduce((sum, { group }) => sum + (group.requests.get(resource) ?? 0), 0) ?? 0;
}

interface Scene {
  workload: Workload;
  admission: Admission;
  simulation: Simulation;
  usable: readonly NodeInfo[];
  placement: Placement;
  /** Whether a pod that finds no room in an update would get some after all. */
  findsRoom: (candidates: readonly Candidate[]) => boolean;
}

/** Replays an update, from the pods that run now or else from those that were just placed. */
function judgeRollout({ workload, admission: { pod, quotaLimit }, simulation, usable, placement, findsRoom }: Scene, oldPods: readonly OwnPod[]): Partial<Judgement> {
  const limits = rolloutLimits(workload);
  const isRunning = oldPods.length > 0;
  if (placement.nodes.length < placement.wanted) return isRunning ? { rollout: { outcome: findsRoom([]) ? 'completes' : 'stalls', ...limits } } : {};
  const mostPods = !quotaLimit ? Infinity : isRunning ? oldPods.length + quotaLimit.roomBesideOwnPods : quotaLimit.room;
  if (!isRunning && (limits.maxUnavailable > 0 || (mostPods > placement.wanted && usable.some((node) => simulation.accepts(node))))) return {};

  for (const node of placement.nodes) simulation.count(simulation.newPods, node, -1);
  simulation.volumes.release();
  const labels = { ...pod.labels, ...controllerLabels(workload, '(old)') };
  const group = groupOfPod({ ...pod, labels, spec: withLabelKeysMerged({ ...pod.spec, affinity: workload.template.spec.affinity }, labels) });
  const played = simulateRollout(workload, simulation, usable, isRunning ? oldPods : placement.nodes.map((node) => ({ group, node })), mostPods);
  const rollout = played.stall?.candidates.length && findsRoom(played.stall.candidates) ? { outcome: 'completes' as const, ...limits } : played;
  return isRunning ? { rollout } : { laterRollout: rollout };
}

/** Judges one workload against one cluster: admission, the filters, its replicas and its rollout. */
export function schedule(workload: Workload, view: ClusterView, platforms: Platforms, startupTaintKeys?: ReadonlySet<string>): Judgement {
  const isDaemon = workload.controller === 'DaemonSet';
  const ownPods = ownPodsOf(workload, view.cluster, view.namespace);
  const admission = admit(workload, view, platforms.inject(workload.template), ownPods);
  const { pod, quotaLimit } = admission;
  const first = resolveClaims(workload, 0, view);
  const unread = unreadForPodAffinity(pod, view);
  const simulation = new Simulation(pod, view, { claims: first.claims, isDaemon, skipsPodAffinity: Boolean(unread), startupTaintKeys });
  for (const { group, node } of ownPods) simulation.count(group, node, -1);

  const alone = simulation.survey();
  const needsCompany = acceptingNodes(alone).length === 0 && alone.some(({ failures }) => failures.some(({ kind }) => kind === 'pod-affinity'));
  const companions = needsCompany ? addCompanions(workload, pod, view, simulation) : [];
  const candidates = companions.length > 0 ? simulation.survey() : alone;

  let supply = supplyFor(workload, pod, first.claims, platforms);
  const isHeldBack = first.problems.length > 0 || supply.claimed;
  const most = isHeldBack ? 0 : (quotaLimit?.room ?? Infinity);
  const targets = isDaemon ? daemonTargets(workload, view) : [];
  const usable = isDaemon ? targets : usableNodes(candidates, simulation);
  const placement = isDaemon ? placeDaemons(targets, most, simulation) : placeReplicas(workload, most, simulation, usable, view);
  if (placement.claims) supply = supplyFor(workload, pod, placement.claims, platforms);
  // A DaemonSet starts no node, but one that targets none yet may be meant for the nodes that a pool would start.
  if (isDaemon && targets.length === 0) supply = awaitedByDaemon(supplyFor({ ...workload, controller: 'ReplicaSet' }, pod, first.claims, platforms));

  const feasibleNodes = isHeldBack ? [] : isDaemon ? placement.nodes.toSorted((a, b) => a.index - b.index) : acceptingNodes(alone);
  const absent = new Set(workload.controller === 'Pod' ? [] : ownPods.map(({ group }) => group));
  // A class that was not read could outrank any pod.
  const evictor = admission.skipped.some(({ kind }) => kind === 'PriorityClass') ? { ...pod, spec: { ...pod.spec, priority: Infinity } } : pod;
  const mayEvict = (among: readonly Candidate[]): boolean => couldPreempt(evictor, simulation, among, view.cluster, absent);
  const claimProblems = first.problems.length > 0 ? first.problems : (placement.claimProblems ?? []);
  const skipped = [...admission.skipped, ...first.skipped, ...(unread ? [unread] : [])];
  const replicas = { wanted: placement.wanted, placed: placement.nodes.length };
  const outcome = decide({
    admission, supply, replicas, claimProblems, skipped,
    takesOne: !isHeldBack && !isDaemon && acceptingNodes(candidates).length > 0,
    doubts: podDoubts(pod),
    preemption: () => (mayEvict(placement.leftOver ?? []) ? [PREEMPTION] : []),
    candidates,
  });

  const named = isDaemon ? new Set(targets.slice(0, 1).map(({ name }) => name)) : nodesNamedByAffinity(pod.spec);
  const getsEvent = feasibleNodes.length === 0 && !pod.spec.nodeName && !supply.claimed && (!isDaemon || targets.length > 0);
  const findsRoom = (among: readonly Candidate[]): boolean => (replicas.placed < replicas.wanted
    ? outcome.verdict === 'on-demand' || outcome.verdict === 'unknown'
    : supplierFor(supply, 1) !== undefined || supply.doubts.length > 0 || outcome.verdict === 'unknown' || mayEvict(among));
  const scene = { workload, admission, simulation, usable, placement, findsRoom };
  return {
    pod,
    refusals: admission.refusals,
    claimProblems,
    constraints: simulation.constraints,
    candidates: [...candidates, ...supply.pools.map(({ pool, failures }) => ({ pool, failures, nodes: [] }))],
    feasibleNodes,
    schedulerMessage: getsEvent ? schedulerMessage(alone, first.problems, named) : undefined,
    replicas,
    leftOver: replicas.placed > 0 || isDaemon ? placement.leftOver : undefined,
    supply,
    quotaLimit: quotaLimit && quotaLimit.room > 0 && quotaLimit.room < replicas.wanted ? quotaLimit : undefined,
    companions,
    skipped,
    released: releasedBy(ownPods),
    ...outcome,
    ...(workload.controller === 'Deployment' && judgeRollout(scene, ownPods.filter(({ group }) => !group.terminating))),
  };
}

function awaitedByDaemon(supply: Supply): Supply {
  return supply.claimed ? NO_SUPPLY : { ...supply, pools: supply.pools.filter(({ failures }) => failures.length === 0) };
}
