// One value for every node, by `NodeInfo.index`. Reading 5,000 numbers in a row is far quicker than visiting 5,000 nodes.
import { LRUCache } from 'lru-cache';
import { entryIn } from '../model/collections';
import type { Requirement } from '../model/objects';
import { acceptsValue, labelOf } from '../model/selectors';
import type { NodeInfo } from './nodes';

export interface LabelColumn {
  values: readonly string[];
  positions: ReadonlyMap<string, number>;
  /** The position in `values` of each node's value, or -1 if it lacks the label. */
  ofNode: Int32Array;
}

/** Nodes of one sort differ in nothing that was asked about. */
export interface NodeSorts {
  count: number;
  ofNode: Int32Array;
}

const MOST_SORTINGS = 64;

function sortsBy(nodes: readonly NodeInfo[], traitOf: (node: NodeInfo) => unknown): NodeSorts {
  const sorts = new Map<unknown, number>();
  const ofNode = new Int32Array(nodes.length);
  for (const node of nodes) ofNode[node.index] = entryIn(sorts, traitOf(node), () => sorts.size);
  return { count: sorts.size, ofNode };
}

/** The arrays are shared, so copy one before changing it. Names that no node has are not kept, so typing cannot grow the cache. */
export class Columns {
  private readonly resources = new Map<string, Float64Array>();
  private readonly labels = new Map<string, LabelColumn>();
  private readonly sortings = new LRUCache<string, NodeSorts>({ max: MOST_SORTINGS });

  constructor(private readonly nodes: readonly NodeInfo[]) {}

  allocatable(resource: string): Float64Array {
    const known = this.resources.get(resource);
    if (known) return known;
    const column = new Float64Array(this.nodes.map((node) => node.allocatable.get(resource) ?? 0));
    if (column.some((amount) => amount > 0)) this.resources.set(resource, column);
    return column;
  }

  label(key: string): LabelColumn {
    const known = this.labels.get(key);
    if (known) return known;
    const positions = new Map<string, number>();
    const ofNode = new Int32Array(this.nodes.length).fill(-1);
    for (const { labels, index } of this.nodes) {
      const value = labelOf(labels, key);
      if (value === undefined) continue;
      if (!positions.has(value)) positions.set(value, positions.size);
      ofNode[index] = positions.get(value) ?? -1;
    }
    const column = { values: [...positions.keys()], positions, ofNode };
    if (positions.size > 0) this.labels.set(key, column);
    return column;
  }

  /** Tests each value of the label once, instead of each node. */
  test(requirement: Requirement): (node: NodeInfo) => boolean {
    const { values, positions, ofNode } = this.label(requirement.key);
    const accepted = new Uint8Array(values.length + 1);
    accepted[0] = Number(acceptsValue(requirement, undefined));
    // A label such as the host name has thousands of values.
    const worthTesting = requirement.operator === 'In' ? (requirement.values ?? []) : values;
    for (const value of worthTesting) {
      const position = positions.get(value);
      if (position !== undefined) accepted[position + 1] = Number(acceptsValue(requirement, value));
    }
    return ({ index }) => accepted[(ofNode[index] ?? -1) + 1] === 1;
  }

  /** Sorts the nodes by their taints and these labels. */
  sorts(keys: readonly string[]): NodeSorts {
    return entryIn(this.sortings, JSON.stringify(keys), () => {
      const last = keys.at(-1);
      if (last === undefined) return sortsBy(this.nodes, ({ taints }) => taints);
      const others = this.sorts(keys.slice(0, -1));
      const { values, ofNode } = this.label(last);
      if (values.length === 0) return others;
      return sortsBy(
        this.nodes,
        ({ index }) => (ofNode[index] ?? -1) * others.count + (others.ofNode[index] ?? 0),
      );
    });
  }
}
