import { declaredKindOf, keepPlacementFields, kindOf, type StoredKind } from '../../cluster/kinds';
import { MultiMap } from '../../cluster/multimap';
import type { Declared } from '../../cluster/view';
import type { CustomKind } from '../../manifest/reading';
import { readingsOf } from '../../manifest/workloads';
import type { KubeObject, LabelSelector } from '../../model/objects';
import { matchesSelector, requirementsOf } from '../../model/selectors';
import type { Workload } from '../../model/workload';
import { workloadIdOf, workloadKey } from '../../model/workload-id';

/** An object as a file has it. */
export interface Written {
  value: unknown;
  /** The targets that install it, where that is not told by its file's place. */
  targets?: readonly string[];
}

export interface DeclaredAt {
  file: string;
  targets?: readonly string[];
}

export type Declaration = KubeObject | Workload;

interface ReadObject {
  object?: KubeObject;
  workloads: Workload[];
  /** All that other workloads' verdicts depend on. */
  fingerprints: { objects: string; workloads: string };
}

const ALL_WORKLOADS = '';
const objectKeys = ({ kind, metadata }: KubeObject): string[] => [kind, `${kind}/${metadata.name}`];
const labelKeys = ({ template }: Workload): string[] => [
  ALL_WORKLOADS,
  ...Object.entries(template.metadata.labels ?? {}).map(([key, value]) => `${key}=${value}`),
];

/** The identity as it is written, where a namespace may be left out. */
export const writtenKey = (workload: Workload): string =>
  workloadKey(workloadIdOf(workload, workload.namespace ?? ''));

function workloadFingerprint(workload: Workload): string {
  const { metadata, spec } = workload.template;
  const nodes = [spec.nodeSelector, spec.affinity?.nodeAffinity, spec.tolerations];
  return JSON.stringify([writtenKey(workload), metadata.labels, nodes]);
}

function fingerprintOf(read: readonly ReadObject[], of: 'objects' | 'workloads'): string {
  return read.map(({ fingerprints }) => fingerprints[of]).join('');
}

/** The objects and workloads that a set of files would add to the cluster. */
export class Declarations implements Declared {
  /** Rises when a claim, class or other such object changes. */
  objectRevision = 0;
  /** Rises when a workload changes in a way that another's pod affinity could notice. */
  workloadRevision = 0;

  private readonly byFile = new Map<string, Map<unknown, ReadObject>>();
  private readonly places = new WeakMap<Declaration, DeclaredAt>();
  private readonly objectIndex = new MultiMap<KubeObject>();
  private readonly workloadIndex = new MultiMap<Workload>();

  constructor(private readonly kinds: readonly CustomKind[] = []) {}

  /** Those that have objects. */
  get files(): string[] {
    return [...this.byFile.keys()];
  }

  /** Replaces what a file declares. */
  set(file: string, objects: readonly Written[]): void {
    const before = this.byFile.get(file) ?? new Map<unknown, ReadObject>();
    const after = new Map<unknown, ReadObject>();
    const added: ReadObject[] = [];
    for (const { value, targets } of objects) {
      if (after.has(value)) continue;
      const read = before.get(value) ?? this.read(value, { file, targets });
      if (!before.has(value)) added.push(read);
      after.set(value, read);
    }
    const removed = [...before].filter(([value]) => !after.has(value)).map(([, read]) => read);
    for (const read of removed) this.index(read, 'delete');
    for (const read of added) this.index(read, 'add');
    if (after.size > 0) this.byFile.set(file, after);
    else this.byFile.delete(file);

    if (fingerprintOf(removed, 'objects') !== fingerprintOf(added, 'objects'))
      this.objectRevision += 1;
    if (fingerprintOf(removed, 'workloads') !== fingerprintOf(added, 'workloads'))
      this.workloadRevision += 1;
  }

  placeOf(declaration: Declaration): DeclaredAt | undefined {
    return this.places.get(declaration);
  }

  objects(kind: StoredKind): readonly KubeObject[] {
    return [...this.objectIndex.get(kind)];
  }

  named(kind: StoredKind, name: string): readonly KubeObject[] {
    return [...this.objectIndex.get(`${kind}/${name}`)];
  }

  workloads(selector: LabelSelector): readonly Workload[] {
    const required = requirementsOf(selector).find(({ operator }) => operator === 'In');
    const keys = required?.values?.map((value) => `${required.key}=${value}`) ?? [ALL_WORKLOADS];
    return keys
      .flatMap((key) => [...this.workloadIndex.get(key)])
      .filter(({ template }) => matchesSelector(selector, template.metadata.labels));
  }

  private read(value: unknown, place: DeclaredAt): ReadObject {
    const kind = declaredKindOf(value);
    // A DaemonSet is both a workload, and something that others meet on a new node.
    const keptKind = kind ?? (kindOf(value) === 'DaemonSet' ? 'DaemonSet' : undefined);
    const object = keptKind && keepPlacementFields(keptKind, value);
    const workloads = (kind ? [] : readingsOf(value, this.kinds))
      .filter(({ fragment }) => !fragment)
      .map(({ workload }) => workload);
    for (const declaration of object ? [object, ...workloads] : workloads)
      this.places.set(declaration, place);
    const fingerprints = {
      objects: object ? JSON.stringify(object) : '',
      workloads: workloads.map(workloadFingerprint).join(''),
    };
    return { object, workloads, fingerprints };
  }

  private index({ object, workloads }: ReadObject, change: 'add' | 'delete'): void {
    if (object) for (const key of objectKeys(object)) this.objectIndex[change](key, object);
    for (const workload of workloads)
      for (const key of labelKeys(workload)) this.workloadIndex[change](key, workload);
  }
}
