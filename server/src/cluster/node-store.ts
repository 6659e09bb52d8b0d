import { entryIn, once } from '../model/collections';
import type { Node, Taint } from '../model/objects';
import { CORDON_TAINT } from '../model/taints';
import { Columns } from './columns';
import { poolOf, toNodeInfo, type NodeInfo } from './nodes';

/** A cluster's nodes, by name and by position. */
export class NodeStore {
  private readonly byName = new Map<string, NodeInfo>();
  private readonly taintLists = new Map<string, readonly Taint[]>();
  private readonly poolLabels = new Map<string, NodeInfo['pool']>();
  private sorted: NodeInfo[] | undefined;
  private cachedColumns: Columns | undefined;

  /** With a `base`, it holds only the nodes that differ from that, and must not be changed. */
  constructor(private readonly base?: NodeStore) {}

  /** Sorted by name. */
  get all(): readonly NodeInfo[] {
    this.sorted ??= this.sortAndNumber();
    return this.sorted;
  }

  get columns(): Columns {
    this.cachedColumns ??= new Columns(this.all);
    return this.cachedColumns;
  }

  get(name: string): NodeInfo | undefined {
    this.sorted ??= this.sortAndNumber();
    return this.byName.get(name) ?? this.base?.get(name);
  }

  /** Tells whether anything changed. */
  upsert(object: Node): boolean {
    const { name } = object.metadata;
    const known = this.byName.get(name);
    if (known && JSON.stringify(known.object) === JSON.stringify(object)) return false;
    const taints = object.spec?.taints ?? [];
    const sharedTaints = entryIn(this.taintLists, JSON.stringify(taints), () => taints);
    const pool = poolOf(object.metadata.labels ?? {});
    const sharedPool = pool && entryIn(this.poolLabels, JSON.stringify(pool), () => pool);
    this.byName.set(name, toNodeInfo(object, sharedTaints, sharedPool));
    this.forgetOrder();
    return true;
  }

  delete(name: string): boolean {
    if (!this.byName.delete(name)) return false;
    this.forgetOrder();
    return true;
  }

  /** Its nodes are copies too, since their positions may come to differ. */
  copy(): NodeStore {
    const copy = new NodeStore();
    for (const node of this.all) copy.byName.set(node.name, { ...node });
    const { taintLists, poolLabels } = this.base ?? this;
    for (const [text, taints] of taintLists) copy.taintLists.set(text, taints);
    for (const [text, pool] of poolLabels) copy.poolLabels.set(text, pool);
    return copy;
  }

  /** Positions and columns stay the same, so this costs next to nothing. */
  cordoning(nodes: readonly NodeInfo[]): NodeStore {
    const store = new NodeStore(this);
    const withCordon = once((taints: readonly Taint[]) =>
      taints.some(({ key }) => key === CORDON_TAINT.key) ? taints : [...taints, CORDON_TAINT],
    );
    store.sorted = this.all.slice();
    store.cachedColumns = this.columns;
    for (const node of nodes) {
      const taints = withCordon(node.taints);
      const spec = { ...node.object.spec, taints: [...taints], unschedulable: true };
      const cordoned = { ...node, object: { ...node.object, spec }, taints, cordoned: true };
      store.byName.set(node.name, cordoned);
      store.sorted[node.index] = cordoned;
    }
    return store;
  }

  private sortAndNumber(): NodeInfo[] {
    const nodes = [...this.byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const [index, node] of nodes.entries()) node.index = index;
    return nodes;
  }

  private forgetOrder(): void {
    this.sorted = undefined;
    this.cachedColumns = undefined;
  }
}
