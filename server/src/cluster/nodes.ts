import type { Labels, Node, Taint } from '../model/objects';
import { amountsOf, type Amounts } from '../model/requests';
import { labelOf } from '../model/selectors';
import { isFargateTaint } from '../model/taints';

/** The labels by which platforms and people name a node's pool, most telling first. */
const POOL_LABELS = [
  'karpenter.sh/nodepool',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'agentpool',
  'doks.digitalocean.com/node-pool',
  'kops.k8s.io/instancegroup',
  'eks.amazonaws.com/compute-type',
  'pool',
  'nodepool',
  'node-pool',
  'type',
];

export interface NodeInfo {
  readonly name: string;
  /** The position in `Cluster.nodes`, for arrays that hold one value a node. */
  index: number;
  readonly object: Node;
  readonly labels: Labels;
  /** Nodes with equal taints share one array. */
  readonly taints: readonly Taint[];
  readonly cordoned: boolean;
  readonly allocatable: Amounts;
  /** It was made for one pod and takes no other, as on Fargate. */
  readonly forOnePod: boolean;
  /** The label that names the node's pool, if it has one. The nodes of a pool share one object. */
  readonly pool?: { key: string; value: string };
}

export function poolOf(labels: Labels): NodeInfo['pool'] {
  const key =
    POOL_LABELS.find((candidate) => labelOf(labels, candidate)) ??
    Object.keys(labels).find((label) => label.startsWith('node-role.kubernetes.io/'));
  return key === undefined ? undefined : { key, value: labels[key] ?? '' };
}

export function toNodeInfo(
  object: Node,
  taints: readonly Taint[],
  pool: NodeInfo['pool'],
): NodeInfo {
  const { name, labels = {} } = object.metadata;
  const allocatable = amountsOf(object.status?.allocatable);
  return {
    name,
    index: -1,
    object,
    labels,
    taints,
    cordoned: object.spec?.unschedulable === true,
    allocatable,
    forOnePod: taints.some(isFargateTaint),
    pool,
  };
}
