// Existing nodes, arranged by the pool that their labels name.
import type { NodeInfo } from '../cluster/nodes';
import { groupBy, once } from '../model/collections';
import type { Candidate } from '../scheduler/candidate';

export interface PoolOfNodes {
  name: string;
  /** Absent for the nodes that no label assigns to a pool. */
  label?: NodeInfo['pool'];
  /** Nearest to fitting first. */
  candidates: Candidate[];
  nodes: NodeInfo[];
  fitCount: number;
}

export function nameOfPool(label: NodeInfo['pool']): string {
  if (!label) return 'No pool';
  const { key, value } = label;
  return key.startsWith('node-role.') ? key.slice(key.indexOf('/') + 1) : value;
}

export function poolLabelsOf(nodes: readonly NodeInfo[]): Set<NodeInfo['pool']> {
  const labels = new Set<NodeInfo['pool']>();
  for (const { pool } of nodes) labels.add(pool);
  return labels;
}

/** Keeps the order of `candidates`, so the pool with the nearest node comes first. */
export function byPool(candidates: readonly Candidate[]): PoolOfNodes[] {
  const pools: PoolOfNodes[] = [];
  const poolOf = once((label: NodeInfo['pool']): PoolOfNodes => {
    const pool = { name: nameOfPool(label), label, candidates: [], nodes: [], fitCount: 0 };
    pools.push(pool);
    return pool;
  });
  for (const { failures, nodes } of candidates) {
    for (const [pool, part] of groupBy(nodes, (node) => poolOf(node.pool))) {
      pool.candidates.push({ failures, nodes: part });
      for (const node of part) pool.nodes.push(node);
      if (failures.length === 0) pool.fitCount += part.length;
    }
  }
  const namesakes = [...groupBy(pools, ({ name }) => name).values()];
  for (const pool of namesakes.filter(({ length }) => length > 1).flat()) {
    if (pool.label) pool.name = `${pool.label.key}=${pool.label.value}`;
  }
  return pools;
}
