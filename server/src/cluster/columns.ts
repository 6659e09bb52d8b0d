import type { Cluster } from './cluster';
import { freeOn } from './nodes';

/** One resource on every node, by `NodeInfo.index`. Reading 5,000 numbers in a row is far quicker than visiting 5,000 nodes. */
export interface ResourceColumn {
  allocatable: Float64Array;
  free: Float64Array;
}

const columnCache = (): Map<string, ResourceColumn & { revision: number }> => new Map();

/** The arrays are shared, so copy one before changing it. */
export function resourceColumn(cluster: Cluster, resource: string): ResourceColumn {
  const cache = cluster.memo(columnCache);
  const known = cache.get(resource);
  if (known?.revision === cluster.revision) return known;
  const { nodes, revision } = cluster;
  const allocatable = known?.allocatable ?? new Float64Array(nodes.map((node) => node.allocatable.get(resource) ?? 0));
  const column = { allocatable, free: new Float64Array(nodes.map((node) => freeOn(node, resource))), revision };
  // Names that no node has are not kept, so typing cannot grow the cache.
  if (allocatable.some((amount) => amount > 0)) cache.set(resource, column);
  return column;
}
