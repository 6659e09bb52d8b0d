import type { Cluster } from '../../cluster/cluster';
import { nodesByLabel } from '../../cluster/label-index';
import type { NodeInfo } from '../../cluster/nodes';

interface Domains {
  /** For each node, the number of its label's value, or -1 if it lacks the label. */
  ofNode: Int32Array;
  count: number;
}

const domainCache = (): Map<string | undefined, Domains> => new Map();

function domainsOf(cluster: Cluster, topologyKey: string): Domains {
  const values = cluster.memo(nodesByLabel).get(topologyKey);
  // Keys that no node has share one entry, so typing cannot grow the cache.
  const cacheKey = values && topologyKey;
  const cache = cluster.memo(domainCache);
  let domains = cache.get(cacheKey);
  if (!domains) {
    domains = { ofNode: new Int32Array(cluster.nodes.length).fill(-1), count: 0 };
    for (const nodes of values?.values() ?? []) {
      for (const node of nodes) domains.ofNode[node.index] = domains.count;
      domains.count += 1;
    }
    cache.set(cacheKey, domains);
  }
  return domains;
}

const singleNodes = ({ nodes }: Cluster, { ofNode }: Domains): Domains => ({
  ofNode: ofNode.map((domain, index) => (domain < 0 ? -1 : index)),
  count: nodes.length,
});

/** A number of pods for each value of a topology key or, with `nodeByNode`, for each node that has the key. */
export class DomainCounts {
  readonly counts: Int32Array;
  total = 0;
  private readonly ofNode: Int32Array;

  constructor(cluster: Cluster, topologyKey: string, nodeByNode = false) {
    const domains = domainsOf(cluster, topologyKey);
    const { ofNode, count } = nodeByNode ? singleNodes(cluster, domains) : domains;
    this.ofNode = ofNode;
    this.counts = new Int32Array(count);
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
