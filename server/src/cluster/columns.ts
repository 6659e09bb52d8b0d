// One value for every node, by `NodeInfo.index`. Reading 5,000 numbers in a row is far quicker than visiting 5,000 nodes.
import type { Requirement } from '../model/objects';
import { acceptsValue, labelOf } from '../model/selectors';
import type { NodeInfo } from './nodes';

export interface LabelColumn {
  values: readonly string[];
  /** The position in `values` of each node's value, or -1 if it lacks the label. */
  ofNode: Int32Array;
}

export function valueIn({ values, ofNode }: LabelColumn, { index }: NodeInfo): string | undefined {
  const position = ofNode[index] ?? -1;
  return position < 0 ? undefined : values[position];
}

/** The arrays are shared, so copy one before changing it. Names that no node has are not kept, so typing cannot grow the cache. */
export class Columns {
  private readonly resources = new Map<string, Float64Array>();
  private readonly labels = new Map<string, LabelColumn>();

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
    const column = { values: [...positions.keys()], ofNode };
    if (positions.size > 0) this.labels.set(key, column);
    return column;
  }

  /** Tests each value of the label once, instead of each node. */
  test(requirement: Requirement): (node: NodeInfo) => boolean {
    const { values, ofNode } = this.label(requirement.key);
    const accepted = [undefined, ...values].map((value) => acceptsValue(requirement, value));
    return ({ index }) => accepted[(ofNode[index] ?? -1) + 1] === true;
  }
}
