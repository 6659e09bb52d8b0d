// Places the replicas of every workload but a DaemonSet.
import type { NodeInfo } from '../cluster/nodes';
import type { ClusterView } from '../cluster/view';
import { maySuitAnotherReplica } from '../constraints/list';
import { podAffinity } from '../constraints/pod-affinity/affinity';
import type { ClaimFailure, Claims } from '../constraints/volumes/claims';
import { ReplicaClaims } from '../constraints/volumes/replica-claims';
import { endsStep, PODS_A_STEP, type Steps } from '../model/steps';
import { nodesOf, type Candidate } from './candidate';
import type { Preemptor } from './preemption';
import type { Simulation } from './simulation';

export interface ReplicaPlacement {
  wanted: number;
  /** The node of each replica that got one. */
  nodes: NodeInfo[];
  /** How the nodes fail the first replica that is left over, if others were placed. */
  leftOver?: Candidate[];
  /** That replica has claims of its own, to which the simulation has been turned. */
  leftOverHasOtherClaims?: boolean;
  claimFailures?: ClaimFailure[];
}

interface Replica {
  position: number;
  /** Absent when all replicas have the same. */
  ownClaims?: Claims;
}

/** Bounds the work for a StatefulSet with an absurd number of replicas. */
export const MOST_WAITING = 100;

/** The nodes that could take some replica, if not the first. */
export function usableNodes(candidates: readonly Candidate[], simulation: Simulation): NodeInfo[] {
  const groups = candidates
    .filter(({ failures }) => maySuitAnotherReplica(failures))
    .sort((a, b) => a.failures.length - b.failures.length);
  const nodes = nodesOf(groups);
  if (!simulation.checkOf(podAffinity)) return nodes;
  // The first of pods that attract each other decides where all go, and goes to the emptiest node.
  const freeCpu = simulation.cluster.freeByNode('cpu');
  return nodes.sort((a, b) => (freeCpu[b.index] ?? 0) - (freeCpu[a.index] ?? 0));
}

/** Tries the waiting again for as long as that places some, and returns those that are left. */
export function* placeUntilStuck<T>(
  waiting: readonly T[],
  place: (item: T) => boolean,
): Steps<T[]> {
  let left = waiting;
  for (;;) {
    const stillLeft: T[] = [];
    for (let done = 0; done < left.length; done += PODS_A_STEP) {
      stillLeft.push(...left.slice(done, done + PODS_A_STEP).filter((item) => !place(item)));
      yield;
    }
    if (stillLeft.length === left.length) return stillLeft;
    left = stillLeft;
  }
}

/** `kept` are the nodes of the first replicas, which stay. `most` is how many pods are created at all. */
export function* placeReplicas(
  preemptor: Preemptor,
  usable: readonly NodeInfo[],
  kept: readonly NodeInfo[],
  most: number,
  view: ClusterView,
): Steps<ReplicaPlacement> {
  const { simulation } = preemptor;
  const { workload } = simulation;
  const nodes = [...kept];
  let inUse: Claims | undefined;
  let hasFailed = false;
  const place = ({ ownClaims }: Replica): boolean => {
    // Nothing has changed since a replica with these very claims found no node.
    if (ownClaims === inUse && hasFailed) return false;
    if (ownClaims && ownClaims !== inUse) simulation.useClaims(ownClaims.claims);
    inUse = ownClaims;
    const node = ownClaims?.failures.length ? undefined : preemptor.place(usable);
    hasFailed = !node;
    if (node) nodes.push(node);
    return !hasFailed;
  };
  const hasOwnClaims = Boolean(workload.claimTemplates?.length);
  const claims = hasOwnClaims ? new ReplicaClaims(workload, view) : undefined;
  // Without claims of their own the rest would fail alike, and an ordered set does not create them.
  const goesOn = hasOwnClaims && workload.podManagementPolicy === 'Parallel';
  const mostWaiting = goesOn ? MOST_WAITING : 1;
  const created = Math.min(workload.replicas, most);
  let waiting: Replica[] = [];
  for (
    let position = kept.length;
    position < created && waiting.length < mostWaiting;
    position += 1
  ) {
    const replica = { position, ownClaims: claims?.like(position) };
    if (!place(replica)) waiting.push(replica);
    if (endsStep(position) || preemptor.victims.length > 0) yield;
  }
  // One whose volume is in a crowded zone may fit once the others have evened out the spread.
  if (goesOn && nodes.length > 0) waiting = yield* placeUntilStuck(waiting, place);

  const placement = { wanted: workload.replicas, nodes };
  const [first] = waiting;
  if (!first) return placement;
  const ofFirst = first.ownClaims && claims?.named(first.position, first.ownClaims);
  const claimFailures = ofFirst?.failures;
  if (ofFirst) simulation.useClaims(ofFirst.claims);
  // With no replica placed, the nodes fail it as they failed the first pod.
  if (nodes.length === 0) return { ...placement, claimFailures };
  const leftOverHasOtherClaims = hasOwnClaims && first.position > 0;
  const leftOver = yield* simulation.survey();
  return { ...placement, claimFailures, leftOver, leftOverHasOtherClaims };
}
