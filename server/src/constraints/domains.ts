// A domain is the nodes that share a value of a topology key, such as a zone.
import type { Cluster } from '../cluster/cluster';
import { labelValues, nodesByLabel } from '../cluster/label-index';
import { allows, type LabelRange } from '../cluster/new-nodes/label-range';
import type { LabelSpace } from '../cluster/new-nodes/label-space';
import type { NodeInfo } from '../cluster/nodes';
import type { PodGroup } from '../cluster/pod-group';
import type { PodQuery } from '../cluster/pod-tallies';
import { addToCount } from '../model/collections';
import { labelOf } from '../model/selectors';
import { HOSTNAME_LABEL } from '../model/well-known-labels';
import { sentences } from '../model/words';
import type { FieldPath } from '../model/workload';
import type { Growth } from './constraint';
import type { Unknown } from './unknown';

/** A number of pods for each domain or, with `nodeByNode`, for each node that has the key. */
export class DomainCounts {
  readonly counts: Int32Array;
  total = 0;
  private readonly ofNode: Int32Array;
  private readonly values: readonly string[];

  constructor(
    cluster: Cluster,
    private readonly topologyKey: string,
    nodeByNode = false,
  ) {
    const { ofNode, values } = cluster.columns.label(topologyKey);
    this.ofNode = nodeByNode ? ofNode.map((domain, index) => (domain < 0 ? -1 : index)) : ofNode;
    this.values = nodeByNode ? [] : values;
    this.counts = new Int32Array(nodeByNode ? ofNode.length : values.length);
  }

  /** Negative if the node lacks the label. */
  domainOf(node: NodeInfo): number {
    return this.ofNode[node.index] ?? -1;
  }

  at(node: NodeInfo): number {
    const domain = this.domainOf(node);
    return domain < 0 ? 0 : (this.counts[domain] ?? 0);
  }

  add(node: NodeInfo, pods: number): void {
    const domain = this.domainOf(node);
    if (domain < 0) return;
    this.counts[domain] = this.at(node) + pods;
    this.total += pods;
  }

  /** The new nodes that are in a domain with some of the pods, if there can be any. */
  newNodesBeside(space: LabelSpace): LabelSpace | undefined {
    if (this.topologyKey === HOSTNAME_LABEL) return undefined;
    return space.narrow({ key: this.topologyKey, operator: 'In', values: this.valuesAbove(0) });
  }

  /** The new nodes that are in no domain with more than `most` of the pods, if there can be any. */
  newNodesApart(space: LabelSpace, most = 0): LabelSpace | undefined {
    if (this.topologyKey === HOSTNAME_LABEL) return space;
    const values = this.valuesAbove(most);
    return space.narrow({ key: this.topologyKey, operator: 'NotIn', values });
  }

  private valuesAbove(most: number): string[] {
    return this.values.filter((_, domain) => (this.counts[domain] ?? 0) > most);
  }
}

/** Tells `counts` of the running pods that the query picks. */
export function addRunning(
  counts: Pick<DomainCounts, 'add'>,
  query: PodQuery | undefined,
  cluster: Cluster,
): void {
  for (const [name, pods] of query ? cluster.pods.countByNode(query) : []) {
    const node = cluster.node(name);
    if (node) counts.add(node, pods);
  }
}

/** How many of these pods run under each value of a node label. */
export function countByDomain(
  groups: readonly PodGroup[],
  key: string,
  cluster: Cluster,
): Map<string, number> {
  const counts = new Map<string, number>();
  for (const group of groups) {
    for (const nodeName of cluster.pods.podsOf(group).values()) {
      const value = labelOf(cluster.node(nodeName)?.labels, key);
      if (value !== undefined) addToCount(counts, value, 1);
    }
  }
  return counts;
}

/** The domains that new nodes could be in. */
export interface Reach {
  values: ReadonlySet<string>;
  /** There may be more. */
  open: boolean;
  /** A new node may lack the label. */
  unlabelled: boolean;
  /** The other domains, which keep the nodes that they have. */
  beyond: [value: string, nodes: readonly NodeInfo[]][];
}

export function reachOf({ spaces }: Growth, key: string, cluster: Cluster): Reach {
  const ranges = spaces.map((space) => space.range(key));
  const valuesIn = (range: LabelRange): readonly string[] =>
    range.values ?? labelValues(cluster, key).filter((value) => allows(range, value));
  const values = new Set(ranges.flatMap(valuesIn));
  const existing = [...(cluster.memo(nodesByLabel).get(key) ?? [])];
  return {
    values,
    open: ranges.some((range) => !range.values),
    unlabelled: ranges.some(({ optional }) => optional),
    // The memo may come from a parent, in which the nodes of a drain are not cordoned.
    beyond: existing
      .filter(([value]) => !values.has(value))
      .map(([value, nodes]) => [value, nodes.map((node) => cluster.nodes[node.index] ?? node)]),
  };
}

export function unknownDomains(key: string, known: number, path: FieldPath): Unknown {
  const message = sentences(
    `The replicas need more values of ${key} than the ${known} that new nodes are known to reach.`,
    'List the values in the pool to have this checked.',
  );
  return { message, path };
}
