// Puts the pods of one admitted workload on existing nodes, and asks the platforms for more.
import type { NodeInfo } from '../cluster/nodes';
import type { ClusterView } from '../cluster/view';
import { nodesNamedByAffinity } from '../constraints/node-affinity/requirements';
import type { ClaimFailure } from '../constraints/volumes/claims';
import type { Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import { acceptingNodes, takesPod, type Candidate } from './candidate';
import { addCompanions } from './companions';
import { daemonTargets, placeDaemons } from './daemons';
import { Preemptor, type Victim } from './preemption';
import { placeReplicas, usableNodes, type ReplicaPlacement } from './replicas';
import { schedulerMessage } from './scheduler-message';
import type { Simulation } from './simulation';
import { NO_SUPPLY, type Platforms, type Supply } from './supply';

export interface Placement extends ReplicaPlacement {
  /** How every node fails the first pod, counting on the `companions`. */
  candidates: readonly Candidate[];
  /** The declared workloads whose pods meet the pod affinity that no running pod does. */
  companions: readonly Workload[];
  /** The nodes that take the first pod now or, for a DaemonSet, those with room for its pod. */
  feasibleNodes: readonly NodeInfo[];
  /** The nodes that could take some replica. */
  usable: readonly NodeInfo[];
  /** An existing node would take one pod, which decides for a workload that is scaled to zero. */
  takesOne: boolean;
  /** The pods of lower priority that have to go. */
  victims: readonly Victim[];
  /** How many of `nodes` are those of pods that stay as they are. */
  kept: number;
  supply: Supply;
  schedulerMessage?: string;
}

/** What is known before any pod is placed. */
interface FirstLook extends Pick<Placement, 'candidates' | 'companions'> {
  /** As `candidates`, but without the workloads that are only declared. */
  alone: readonly Candidate[];
}

export interface PlacementRequest {
  simulation: Simulation;
  view: ClusterView;
  platforms: Platforms;
  /** Those of the first replica. */
  claimFailures: readonly ClaimFailure[];
  /** How many pods the quotas let be created. */
  mostPods: number;
  /** The nodes of the pods that a StatefulSet's partition leaves alone. */
  keptOn: readonly NodeInfo[];
}

function* lookAtNodes(simulation: Simulation, view: ClusterView): Steps<FirstLook> {
  const alone = yield* simulation.survey();
  const lacksCompany = ({ failures }: Candidate): boolean =>
    failures.some(({ kind }) => kind === 'pod-affinity');
  const needsCompany = !alone.some(takesPod) && alone.some(lacksCompany);
  const companions = needsCompany ? addCompanions(simulation, view) : [];
  const candidates = companions.length > 0 ? yield* simulation.survey() : alone;
  return { alone, companions, candidates };
}

/** What the platforms would supply for the next pod, as the simulation now stands. */
export function* supplyFor(simulation: Simulation, platforms: Platforms): Steps<Supply> {
  if (simulation.pod.spec.nodeName) return NO_SUPPLY;
  return platforms.claim(simulation) ?? (yield* platforms.grow(simulation));
}

function* placeReplicated(request: PlacementRequest): Steps<Placement> {
  const { simulation, view, platforms, claimFailures, mostPods, keptOn } = request;
  const { alone, candidates, companions } = yield* lookAtNodes(simulation, view);
  const supply = yield* supplyFor(simulation, platforms);
  const isHeldBack = claimFailures.length > 0 || supply.claimed;
  const usable = usableNodes(candidates, simulation);
  const preemptor = new Preemptor(simulation);
  const most = isHeldBack ? 0 : mostPods;
  const replicas = yield* placeReplicas(preemptor, usable, keptOn, most, view);
  const takesOne =
    candidates.some(takesPod) || (replicas.wanted === 0 && preemptor.helpsOn(usable));
  const feasibleNodes = isHeldBack ? [] : acceptingNodes(alone);
  const { pod } = simulation;
  const getsEvent = feasibleNodes.length === 0 && !pod.spec.nodeName && !supply.claimed;
  return {
    candidates,
    companions,
    feasibleNodes,
    usable,
    takesOne: !isHeldBack && takesOne,
    victims: preemptor.victims,
    kept: keptOn.length,
    supply: replicas.leftOverHasOtherClaims ? yield* supplyFor(simulation, platforms) : supply,
    schedulerMessage: getsEvent
      ? schedulerMessage(alone, claimFailures, nodesNamedByAffinity(pod), view.cluster)
      : undefined,
    ...replicas,
  };
}

/** A DaemonSet starts no node, but it may be meant for those that a pool starts for other pods. */
function* poolsAwaitedBy(simulation: Simulation, platforms: Platforms): Steps<Supply> {
  if (simulation.pod.spec.nodeName || platforms.claim(simulation)) return NO_SUPPLY;
  const supply = yield* platforms.grow(simulation);
  return { ...supply, ceiling: undefined, pools: supply.pools.filter(takesPod) };
}

function* placeDaemonSet(request: PlacementRequest): Steps<Placement> {
  const { simulation, view, platforms, claimFailures, mostPods } = request;
  const { alone, candidates, companions } = yield* lookAtNodes(simulation, view);
  const targets = daemonTargets(simulation.workload, simulation.cluster);
  const preemptor = new Preemptor(simulation);
  const most = claimFailures.length > 0 ? 0 : mostPods;
  const { withRoom, ...replicas } = yield* placeDaemons(preemptor, targets, most);
  const getsEvent = withRoom.length === 0 && !simulation.pod.spec.nodeName;
  const stuckOn = getsEvent ? targets[0] : undefined;
  return {
    ...replicas,
    candidates,
    companions,
    feasibleNodes: withRoom.toSorted((a, b) => a.index - b.index),
    usable: targets,
    takesOne: false,
    victims: preemptor.victims,
    kept: 0,
    supply: targets.length === 0 ? yield* poolsAwaitedBy(simulation, platforms) : NO_SUPPLY,
    schedulerMessage:
      stuckOn && schedulerMessage(alone, claimFailures, new Set([stuckOn.name]), view.cluster),
  };
}

/** Afterwards the simulation holds the pods that were placed. */
export function placeWorkload(request: PlacementRequest): Steps<Placement> {
  const isDaemonSet = request.simulation.workload.controller === 'DaemonSet';
  return isDaemonSet ? placeDaemonSet(request) : placeReplicated(request);
}
