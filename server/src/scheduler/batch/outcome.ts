// What goes into a batch, and what comes of it.
import type { NodeInfo } from '../../cluster/nodes';
import type { ClusterView } from '../../cluster/view';
import type { AdmittedPod } from '../../constraints/constraint';
import type { ClaimFailure } from '../../constraints/volumes/claims';
import type { Workload } from '../../model/workload';
import type { Candidate } from '../candidate';
import type { Victim } from '../preemption';
import type { Platforms, Pool } from '../supply';

export interface BatchItem {
  /** Its `replicas` are placed. A DaemonSet gets a pod for each of its nodes instead. */
  workload: Workload;
  pod: AdmittedPod;
  /** Gives the namespace, the declared objects and the claims. Pods are read from the batch's fork. */
  view: ClusterView;
  platforms: Platforms;
  /** How many pods the quotas let be created. The rest are left. */
  mostPods?: number;
  /** The only nodes worth trying, where that is known already. */
  usable?: readonly NodeInfo[];
  /** It is known that no node or pool takes it, whatever else is placed. */
  isHopeless?: boolean;
  /** Nodes that are tried first, each for one pod. */
  homes?: readonly NodeInfo[];
  /** The nodes of its first replicas, which are in the cluster and stay. */
  keptOn?: readonly NodeInfo[];
}

/** Why the first pod that is left gets no node, once the whole batch is placed. */
export interface Impasse {
  /** Every existing node and every pool, grouped by how they fail it. */
  candidates: Candidate[];
  claimFailures: readonly ClaimFailure[];
  /** With only what the batch has left of the pools. */
  platforms: Platforms;
}

export interface BatchOutcome {
  item: BatchItem;
  wanted: number;
  /** The existing node of each pod that got one. */
  nodes: readonly NodeInfo[];
  onDemand: number;
  /** The pools that take those. One may come more than once. */
  suppliers: readonly { pool: Pool; pods: number }[];
  left: number;
  /** Something that cannot be seen may yet give a node to those that are left. */
  isUnsure: boolean;
  evicted: readonly Victim[];
  /** Looks at every node, so ask only when it is needed. */
  impasse(): Impasse;
}
