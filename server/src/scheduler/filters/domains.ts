import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';

/** A number of pods for each value of a topology key or, with `nodeByNode`, for each node that has the key. */
export class DomainCounts {
  readonly counts: Int32Array;
  total = 0;
  private readonly ofNode: Int32Array;

  constructor(cluster: Cluster, topologyKey: string, nodeByNode = false) {
    const { ofNode, values } = cluster.columns.label(topologyKey);
    this.ofNode = nodeByNode ? ofNode.map((domain, index) => (domain < 0 ? -1 : index)) : ofNode;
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
}
