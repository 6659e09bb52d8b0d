// What platforms hand to the scheduler.
import type { FreshNodes } from '../cluster/new-nodes/fresh-nodes';
import type {
  CapacityOf,
  Ceiling,
  PodCheck,
  PodOfWorkload,
  SureRoom,
} from '../constraints/constraint';
import type { Failure } from '../constraints/list';
import type { Unknown } from '../constraints/unknown';
import { sumOf } from '../model/collections';
import type { Labels, ResourceList, Taint, Toleration } from '../model/objects';
import type { Amounts } from '../model/requests';
import type { Steps } from '../model/steps';
import { resourceName } from '../model/words';
import type { PodTemplate } from '../model/workload';
import type { AdmissionRefusal } from './admission/refusal';
import { takesPod } from './candidate';
import type { Daemon } from './cluster-daemons';

/** A pod with its constraints, which can be asked about nodes that do not exist yet. */
export interface PreparedPod extends PodOfWorkload {
  checks: readonly PodCheck[];
  /** The DaemonSets that a new node may get. */
  daemons: readonly Daemon[];
  capacityOf: CapacityOf;
}

/** A source of nodes that do not exist yet. */
export interface Pool {
  /** As its platform calls it: `NodePool`, `Fargate profile`, `node group`. */
  kind: string;
  name: string;
  /** The label values that its nodes are known to be able to have. */
  labels: ReadonlyMap<string, readonly string[]>;
  /** The keys that the pod selects for which its nodes could have values that cannot be listed. */
  openLabels?: ReadonlySet<string>;
  taints: readonly Taint[];
  /** The node selector that picks this pool, if one does. */
  selector?: Labels;
  /** The most that one new node offers beside its DaemonSets, for the resources where that is known. */
  largest?: () => Amounts;
  /** One line for hovers, such as the size to which the pod is rounded up. */
  note?: string;
}

/** A bound on a pool's new nodes, which all the workloads that use the pool share. */
export interface PoolLimit {
  /** Either `nodes` or something that machines have. */
  resource: string;
  left: number;
  /** Such as `maximum size of 5`. */
  described: string;
  advice: string;
}

export interface PoolFit {
  pool: Pool;
  failures: readonly Failure[];
  /** How many of these pods its new nodes would take; infinite if no limit is known. */
  room: number;
  /** The most pods that one node would take. */
  perNode?: number;
  /** As `room` and `perNode`, without counting on what is not known of a node's size. */
  sureRoom?: number;
  surePerNode?: SureRoom;
  /** The new nodes that take the pod. */
  freshNodes?: readonly FreshNodes[];
  limits?: readonly PoolLimit[];
}

export interface Supply {
  pools: readonly PoolFit[];
  /** The one pool claims the pod, so that neither existing nodes nor other pools get it. */
  claimed: boolean;
  /** The pod selects nodes that only a claim would bring, so no other node is near to fitting. */
  awaitsClaim?: boolean;
  /** Signs of capacity that cannot be seen. They count only if a replica is left over. */
  unknowns: readonly Unknown[];
  ceiling?: Ceiling;
}

export const NO_SUPPLY: Supply = { pools: [], claimed: false, unknowns: [] };

/** The preferred pool, if the pools together have room for this many pods. */
export function supplierFor({ pools }: Supply, pods: number): PoolFit | undefined {
  const willing = pools.filter((fit) => takesPod(fit) && fit.room > 0);
  return sumOf(willing, ({ room }) => room) >= pods ? willing[0] : undefined;
}

const UNSURE_OF: ReadonlyMap<string, string> = new Map([
  ['pods', "its nodes' pod limit"],
  ['ephemeral-storage', "the size of its nodes' disks"],
]);

/** Set when the pools have room for this many pods only if their nodes turn out as large as they may. */
export function doubtAboutRoom({ pools }: Supply, pods: number): Unknown | undefined {
  const willing = pools.filter(takesPod);
  const sureOf = ({ room, sureRoom = room }: PoolFit): number => Math.min(room, sureRoom);
  const sure = sumOf(willing, sureOf);
  const unsure = willing.find((fit) => sureOf(fit) < fit.room);
  if (!unsure || sure >= pods) return undefined;
  const { resource = 'memory' } = unsure.surePerNode ?? {};
  const open =
    UNSURE_OF.get(resource) ?? `how much ${resourceName(resource)} its nodes give to pods`;
  const { kind, name } = unsure.pool;
  return {
    message: `New nodes are sure to take ${sure} of the ${pods} pods that need one. Whether ${kind} ${name} takes the rest depends on ${open}, which is not known.`,
  };
}

/** What a cluster's admission plugins do beyond the upstream defaults. */
export interface Injection {
  nodeSelector?: { labels: Labels; by: string };
  tolerations?: readonly Toleration[];
  /** Whether requesting an extended resource tolerates the taint of the same name. */
  toleratesExtendedResources?: boolean;
  /** Whether security settings that a pod lacks are filled in before Pod Security sees it. */
  fillsSecurityContext?: boolean;
  /** When set, a pod with a toleration that none of these covers is refused. */
  allowedTolerations?: { tolerations: readonly Toleration[]; by: string };
  /** Added to the first container's requests. */
  requests?: ResourceList;
  /** Why the platform's own admission refuses the pod. */
  refusals?: readonly AdmissionRefusal[];
}

export interface Platforms {
  /** The keys of the taints that pools put on a node only while it starts. */
  startupTaintKeys: ReadonlySet<string>;
  inject(template: PodTemplate): Injection;
  /** The pool that takes the pod away from the scheduler, if one does. */
  claim(prepared: PreparedPod): Supply | undefined;
  /** The pools that would add nodes for the scheduler to use. */
  grow(prepared: PreparedPod): Steps<Supply>;
}
