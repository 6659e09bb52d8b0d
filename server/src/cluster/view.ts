import { objectKey, type Cluster } from './cluster';
import { KINDS, type ObjectOf, type StoredKind } from './kinds';
import type { KubeObject, LabelSelector, Labels } from '../model/objects';
import type { AdditionsByNamespace } from '../model/pod-additions';
import type { Workload } from '../model/workload';

/** What the checked files and their neighbours would add to the cluster. */
export interface Declared {
  /** With only the fields that placement reads. An object may lack a namespace. */
  objects(kind: StoredKind): readonly KubeObject[];
  named(kind: StoredKind, name: string): readonly KubeObject[];
  /** The workloads whose pod labels match, in any namespace. */
  workloads(selector: LabelSelector): readonly Workload[];
}

export const NOTHING_DECLARED: Declared = {
  objects: () => [],
  named: () => [],
  workloads: () => [],
};

/** The cluster as it will be once the declared objects are applied to `namespace`. */
export class ClusterView {
  constructor(
    readonly cluster: Cluster,
    readonly namespace = 'default',
    readonly declared: Declared = NOTHING_DECLARED,
    /** What the configuration says that admission adds. */
    readonly additions?: AdditionsByNamespace,
  ) {}

  /** The same view of a fork of the cluster. */
  fork(): ClusterView {
    return new ClusterView(this.cluster.fork(), this.namespace, this.declared, this.additions);
  }

  /** A claim or volume that exists wins over its declaration, since it carries the binding. */
  get<K extends StoredKind>(kind: K, name: string): ObjectOf[K] | undefined {
    const existing = this.cluster.get(kind, name, this.namespace);
    if (existing && (kind === 'PersistentVolumeClaim' || kind === 'PersistentVolume'))
      return existing;
    const declared = this.declared.named(kind, name).find((object) => this.isHere(kind, object));
    return (declared as ObjectOf[K] | undefined) ?? existing;
  }

  /** For a namespaced kind, the objects in this view's namespace. */
  list<K extends StoredKind>(kind: K): ObjectOf[K][] {
    const existing = this.cluster.listIn(kind, this.namespace);
    const declared = this.declared.objects(kind).filter((object) => this.isHere(kind, object));
    if (declared.length === 0) return [...existing];
    const here = [...existing, ...declared];
    return [...new Set(here.map(({ metadata }) => metadata.name))]
      .sort()
      .flatMap((name) => this.get(kind, name) ?? []);
  }

  /** Whether an object that `get` does not find is really absent. */
  knows(kind: keyof ObjectOf): boolean {
    return this.cluster.coverage.covers(kind, KINDS[kind].namespaced && this.namespace);
  }

  /** Whether the object is still to be applied. */
  isNew(kind: StoredKind, name: string): boolean {
    return this.cluster.get(kind, name, this.namespace) === undefined;
  }

  namespaceLabels(name: string): Labels {
    return { ...this.get('Namespace', name)?.metadata.labels, 'kubernetes.io/metadata.name': name };
  }

  private isHere(
    kind: StoredKind,
    { metadata: { name, namespace = this.namespace } }: KubeObject,
  ): boolean {
    return objectKey(kind, name, namespace) === objectKey(kind, name, this.namespace);
  }
}
