import { entryIn, groupBy, sortedBy } from '../model/collections';
import type { KubeObject, Node, Pod } from '../model/objects';
import { valueAt } from '../model/values';
import type { Columns } from './columns';
import { Coverage } from './coverage';
import {
  isOwnerKind,
  keepPlacementFields,
  kindOf,
  KINDS,
  podPatternOf,
  type ClusterKind,
  type ObjectOf,
  type StoredKind,
} from './kinds';
import { NodeStore } from './node-store';
import type { NodeInfo } from './nodes';
import { startTimeOf } from './pod-status';
import { PodStore, type PodEntry } from './pod-store';
import { project } from './projection';
import { identity } from './shapes';

export const objectKey = (kind: ClusterKind, name: string, namespace = 'default'): string =>
  KINDS[kind].namespaced ? `${namespace}/${name}` : name;

/** What the API server says of itself. `apiVersions` is known only from a live read. */
export interface ServerFacts {
  kubeVersion?: string;
  apiVersions?: readonly string[];
}

const WHEREABOUTS = { metadata: identity, spec: { nodeName: 'string' } } as const;

/** For the objects of one kind, so that forks which share those share this too. */
const listsByNamespace = new WeakMap<object, Map<string, KubeObject[]>>();

function hasFinished(pod: unknown): boolean {
  const phase = valueAt(pod, ['status', 'phase']);
  return phase === 'Succeeded' || phase === 'Failed';
}

/**
 * The indexed model of one cluster. It takes objects as Kubernetes prints them, and keeps what
 * placement reads.
 */
export class Cluster {
  /** Rises whenever something that placement reads changes. */
  revision = 0;
  readonly coverage: Coverage;
  readonly pods: PodStore;

  private serverFacts: ServerFacts;
  private nodeStore: NodeStore;
  private readonly stored: Map<ClusterKind, Map<string, KubeObject>>;
  /** The kinds whose objects a fork still shares with its parent. */
  private readonly sharedKinds: Set<ClusterKind>;
  private readonly memos = new Map<unknown, unknown>();
  private readonly freeColumns = new Map<string, Float64Array>();
  /** A fork's parent, until the fork changes something other than a pod. */
  private lender: Cluster | undefined;

  constructor(parent?: Cluster) {
    this.lender = parent;
    this.serverFacts = parent?.server ?? {};
    this.coverage = parent?.coverage ?? new Coverage(() => this.objectsChanged());
    this.pods = new PodStore((node) => this.podsChangedOn(node), parent?.pods);
    this.nodeStore = parent?.nodeStore ?? new NodeStore();
    this.stored = new Map(parent?.stored);
    this.sharedKinds = new Set(this.stored.keys());
  }

  /**
   * A cluster that starts out like this one, and whose changes this one never sees. It copies
   * nothing until it changes, and then only that part. Make a new fork once this one has changed.
   */
  fork(): Cluster {
    return new Cluster(this);
  }

  /**
   * A fork with these nodes as `kubectl cordon` leaves them. It shares this cluster's memos, in
   * which they are not cordoned.
   */
  forkCordoning(nodes: readonly NodeInfo[]): Cluster {
    const fork = this.fork();
    fork.nodeStore = this.nodeStore.cordoning(nodes);
    return fork;
  }

  get server(): ServerFacts {
    return this.serverFacts;
  }

  set server(facts: ServerFacts) {
    this.serverFacts = facts;
    this.stopBorrowing();
    this.objectsChanged();
  }

  /** Sorted by name. */
  get nodes(): readonly NodeInfo[] {
    return this.nodeStore.all;
  }

  get columns(): Columns {
    return this.nodeStore.columns;
  }

  node(name: string): NodeInfo | undefined {
    return this.nodeStore.get(name);
  }

  get<K extends StoredKind>(kind: K, name: string, namespace?: string): ObjectOf[K] | undefined {
    return this.stored.get(kind)?.get(objectKey(kind, name, namespace)) as ObjectOf[K] | undefined;
  }

  list<K extends ClusterKind>(kind: K): ObjectOf[K][] {
    if (kind === 'Node') return this.nodes.map(({ object }) => object) as ObjectOf[K][];
    if (kind === 'Pod') return this.listPods() as ObjectOf[K][];
    return [...(this.stored.get(kind)?.values() ?? [])] as ObjectOf[K][];
  }

  /** Sorted by name. The namespace counts only for a kind that has one. */
  listIn<K extends StoredKind>(kind: K, namespace: string): readonly ObjectOf[K][] {
    const objects = this.stored.get(kind);
    if (!objects) return [];
    const homeOf = (name = 'default'): string => (KINDS[kind].namespaced ? name : '');
    const lists = entryIn(listsByNamespace, objects, () =>
      groupBy(
        sortedBy(objects.values(), ({ metadata }) => metadata.name),
        ({ metadata }) => homeOf(metadata.namespace),
      ),
    );
    return (lists.get(homeOf(namespace)) ?? []) as ObjectOf[K][];
  }

  /** Negative on a node that is overcommitted. */
  freeOn(node: NodeInfo, resource: string): number {
    return (node.allocatable.get(resource) ?? 0) - this.pods.requestedOn(node.name, resource);
  }

  /** What is free on every node, by `NodeInfo.index`, in an array that the caller may change. */
  freeByNode(resource: string): Float64Array {
    const known = this.freeColumns.get(resource);
    if (known) return known.slice();
    if (this.lender) {
      const free = this.lender.freeByNode(resource);
      this.pods.forEachChange(resource, (name, amount) => {
        const index = this.node(name)?.index;
        if (index !== undefined) free[index] = (free[index] ?? 0) - amount;
      });
      // A fork in which many workloads are placed is asked again after each.
      if (this.revision > 0) this.freeColumns.set(resource, free.slice());
      return free;
    }
    const free = new Float64Array(this.nodes.map((node) => this.freeOn(node, resource)));
    // Names that no node has are not kept, so that typing cannot grow the cache.
    const isOffered = this.nodes.some(({ allocatable }) => allocatable.has(resource));
    if (isOffered) this.freeColumns.set(resource, free.slice());
    return free;
  }

  /** Caches `compute(cluster)` until something changes other than a pod, an owner or a budget. The function is the key. */
  memo<T>(compute: (cluster: Cluster) => T): T {
    if (this.lender) return this.lender.memo(compute);
    if (!this.memos.has(compute)) this.memos.set(compute, compute(this));
    return this.memos.get(compute) as T;
  }

  /** Adds or replaces an object. Returns its kind, or undefined if placement does not read it. */
  upsert(object: unknown): ClusterKind | undefined {
    const kind = kindOf(object);
    if (!kind) return undefined;
    if (kind === 'Pod') this.upsertPod(object);
    else if (kind === 'Node') this.upsertNode(keepPlacementFields(kind, object));
    else this.upsertStored(kind, keepPlacementFields(kind, object));
    return kind;
  }

  /** Adds pods that differ from `sample` only in name and node, which is empty for none. */
  upsertPods(sample: unknown, pods: Iterable<PodEntry>): void {
    this.pods.add(podPatternOf(sample), pods);
  }

  delete(kind: ClusterKind, name: string, namespace = 'default'): void {
    if (kind === 'Pod') return this.pods.remove(name, namespace);
    if (kind === 'Node') {
      this.stopBorrowing();
      if (this.nodeStore.delete(name)) this.nodesChanged();
    } else if (this.ownObjects(kind).delete(objectKey(kind, name, namespace))) {
      this.storedChanged(kind);
    }
  }

  private listPods(): Pod[] {
    return [...this.pods].flatMap((group) =>
      [...this.pods.podsOf(group)].map(([name, node]) => group.toPod(name, node)),
    );
  }

  private upsertPod(pod: unknown): void {
    const { metadata, spec } = project(pod, WHEREABOUTS) as Pod;
    const { name, namespace } = metadata;
    if (hasFinished(pod)) this.delete('Pod', name, namespace);
    else this.upsertPods(pod, [[name, spec?.nodeName ?? '', startTimeOf(pod)]]);
  }

  private upsertNode(object: Node): void {
    this.stopBorrowing();
    if (this.nodeStore.upsert(object)) this.nodesChanged();
  }

  private upsertStored(kind: ClusterKind, object: KubeObject): void {
    const objects = this.ownObjects(kind);
    const key = objectKey(kind, object.metadata.name, object.metadata.namespace);
    const known = objects.get(key);
    if (known && JSON.stringify(known) === JSON.stringify(object)) return;
    objects.set(key, object);
    this.storedChanged(kind);
  }

  private ownObjects(kind: ClusterKind): Map<string, KubeObject> {
    if (this.sharedKinds.delete(kind)) this.stored.set(kind, new Map(this.stored.get(kind)));
    return entryIn(this.stored, kind, () => new Map());
  }

  /** Owners and budgets change about as often as pods, so no memo may read them. */
  private storedChanged(kind: ClusterKind): void {
    listsByNamespace.delete(this.ownObjects(kind));
    if (isOwnerKind(kind) || kind === 'PodDisruptionBudget') {
      this.revision += 1;
      return;
    }
    this.stopBorrowing();
    this.objectsChanged();
  }

  private stopBorrowing(): void {
    if (!this.lender) return;
    this.lender = undefined;
    this.nodeStore = this.nodeStore.copy();
  }

  private updateFree(free: Float64Array, resource: string, nodeName: string): void {
    const node = this.node(nodeName);
    if (node) free[node.index] = this.freeOn(node, resource);
  }

  private podsChangedOn(nodeName: string): void {
    this.revision += 1;
    for (const [resource, free] of this.freeColumns) this.updateFree(free, resource, nodeName);
  }

  private nodesChanged(): void {
    this.freeColumns.clear();
    this.objectsChanged();
  }

  private objectsChanged(): void {
    this.revision += 1;
    if (this.memos.size > 0) this.memos.clear();
  }
}
