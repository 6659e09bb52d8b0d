// What every constraint supplies. `list.ts` names them all.
import type { FreshNodes } from '../cluster/new-nodes/fresh-nodes';
import type { LabelSpace } from '../cluster/new-nodes/label-space';
import type { Machine } from '../cluster/new-nodes/machine';
import type { NodeInfo } from '../cluster/nodes';
import type { PodGroup } from '../cluster/pod-group';
import type { ClusterView } from '../cluster/view';
import type { Labels } from '../model/objects';
import type { KnownAdditions } from '../model/pod-additions';
import type { Amounts } from '../model/requests';
import type { FieldPath, PodTemplate, Workload } from '../model/workload';
import type { ConstraintId, Trail } from './failure';
import type { Failure } from './list';
import type { Unknown, UnreadKind } from './unknown';
import type { Claim } from './volumes/claims';

/** A pod as the scheduler receives it, after admission. */
export interface AdmittedPod extends PodTemplate {
  namespace: string;
  labels: Labels;
  requests: Amounts;
  /** Node selector key to what added it, such as `RuntimeClass gvisor`, and the field behind that. */
  injectedSelectors: ReadonlyMap<string, { by: string; path: FieldPath }>;
  /** What webhooks and policies add. The sidecars' requests count as the spec's overhead. */
  additions?: readonly KnownAdditions[];
}

export interface PodOfWorkload {
  pod: AdmittedPod;
  workload: Workload;
}

/** All that a constraint may read a demand from. */
export interface PodToPlace extends PodOfWorkload {
  /** Those of the first replica. */
  claims: readonly Claim[];
  /** The keys of the taints that pools put on a node only while it starts. */
  startupTaintKeys: ReadonlySet<string>;
}

/** One thing that the pod asks of a node. */
export interface Demand {
  id: ConstraintId;
  /** For people, such as `disk=ssd` or `cpu 500m`. */
  label: string;
  /** Starts at the pod. */
  path: FieldPath;
}

/** A node that a pool would make, once one constraint has had its say. */
export interface NewNodeAnswer {
  /** The labels that it could still have. */
  space: LabelSpace;
  failures: readonly Failure[];
  /** The most replicas that it would hold. */
  room?: number;
  /** Nothing that is known keeps the pod off, but this may. */
  unknown?: Unknown;
}

/** How many replicas one new node is sure to hold, and the resource that allows no more. */
export interface SureRoom {
  pods: number;
  resource: string;
}

/** The same for its machine, once the labels are settled. */
export interface MachineAnswer extends Omit<NewNodeAnswer, 'space'> {
  /** The largest of the machines that may be large enough, or else the one that comes nearest. */
  machines?: readonly Machine[];
  /** How far that one is from being large enough. */
  distance?: number;
  sureRoom?: SureRoom;
}

/** However many nodes are added, no more replicas than this run in all, as with one to a zone. */
export interface Ceiling {
  replicas: number;
  failure?: Failure;
  /** Set when more may run after all. */
  unknown?: Unknown;
}

/** How many replicas these existing nodes could hold at best. */
export type CapacityOf = (nodes: readonly NodeInfo[]) => number;

/** How the cluster could grow for a pod. */
export interface Growth {
  /** The labels that the new nodes which take the pod could have. */
  spaces: readonly LabelSpace[];
  /** The most replicas that one of those nodes holds. */
  perNode: number;
  capacityOf: CapacityOf;
}

/** One constraint, prepared for one pod. Existing and new nodes answer from the same counts. */
export interface PodCheck {
  demands: readonly Demand[];
  /** Adds every way in which the node fails, not only the first. */
  onNode(node: NodeInfo, trail: Trail): Trail;
  /** Set if `onNode` reads only these labels, the taints and the cordon, so that one node can answer for many. */
  labelsRead?: readonly string[];
  /** One answer for each way in which a new node could meet the demands. */
  onNewNode(space: LabelSpace, capacityOf: CapacityOf): NewNodeAnswer[];
  /** For a constraint that the machine or its DaemonSets bear on. It is asked after all have had their say on the labels. */
  onFreshNodes?(nodes: FreshNodes): MachineAnswer;

  /** The running pods that `count` has to be told of at the start. */
  concerns?: Iterable<PodGroup>;
  /** Takes note that pods of `group` came to the node or, if `pods` is negative, left it. */
  count?(group: PodGroup, node: NodeInfo, pods: number): void;
  /** The most replicas that the node could hold, before any is placed. */
  roomOn?(node: NodeInfo): number;
  ceilings?(growth: Growth): Ceiling[];
  /** The kind without which the check had to be left out. */
  unread?: UnreadKind;
  /** What could make its answers wrong either way. Ask once the pods have been placed. */
  unknowns?(): Unknown[];

  /** Turns to the claims of another replica. */
  useClaims?(claims: readonly Claim[]): void;
  /** Takes for one replica what it would take on this node, such as a free volume. */
  reserve?(node: NodeInfo): void;
  /** Gives back what single replicas took, as when their pods are replaced. */
  release?(): void;
}

/** What the nodes of one group, or the new nodes of one pool, are found to have. */
export interface CandidateFacts {
  labelValues(key: string): string[];
  largest(resource: string): number;
  mostFree(resource: string): number;
}

/** All that others need to know of one kind of failure. */
export interface FailureTraits<F> {
  /** kube-scheduler's words, given all of a node's failures of this kind. */
  schedulerReasons(first: F, all: readonly F[]): string[];
  /** Set if it stops the pod whatever the node: the scheduler's words then, if it says any. */
  stopsEverywhere?(failure: F): { schedulerReason?: string } | undefined;
  /** A few words for people, such as `untolerated taint gpu:NoSchedule`. */
  phrase(failure: F, facts: CandidateFacts): string;
  /**
   * How far it puts the nodes from fitting, as one of `COST`. `slip` is set when the demand looks
   * like a typing mistake for these nodes: 0 for the likeliest correction, 1 for the next.
   */
  cost(failure: F, facts: CandidateFacts, slip: number | undefined): number;
  /** Whether evicting pods from the node can end a failure that is not lasting. */
  evictionHelps: boolean;
  /** Whether a node that fails this replica so may yet take another. */
  variesByReplica(failure: F): boolean;
}

export interface Constraint<F> extends FailureTraits<F> {
  /** With a `nodeName` the kubelet alone decides, and it checks only some constraints. */
  checkedByKubelet: boolean;
  /** Reads the pod's demands. Nothing, if it has none. `earlier` are the checks that run before it. */
  prepare(
    subject: PodToPlace,
    view: ClusterView,
    earlier?: readonly PodCheck[],
  ): PodCheck | undefined;
}

/** For a constraint that every new node meets. */
export const anyNewNode = (space: LabelSpace): NewNodeAnswer[] => [{ space, failures: [] }];
