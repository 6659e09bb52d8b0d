import { entryIn, sumOf } from '../model/collections';
import type { Labels, LabelSelector, Requirement } from '../model/objects';
import { labelOf, requirementsOf } from '../model/selectors';
import { MultiMap } from './multimap';
import type { PodGroup } from './pod-group';

const listsValues = ({ operator }: Requirement): boolean => operator === 'In';

const DAEMON_KEY = 'daemon';
const REPELS_ANY = 'repels';
const repelKey = (key: string, value: string): string => `repels ${key}=${value}`;
const portKey = (port: number | undefined): string => `port ${port}`;
const claimKey = (namespace: string, name: string): string => `claim ${namespace}/${name}`;

/** Every pod that the selector repels has one of these keys among its `repelKey`s. */
function repelKeysOf(selector: LabelSelector = {}): string[] {
  const needed = requirementsOf(selector).find(listsValues);
  return needed ? (needed.values ?? []).map((value) => repelKey(needed.key, value)) : [REPELS_ANY];
}

function traitKeysOf(group: PodGroup): string[] {
  const keys = group.isDaemon ? [DAEMON_KEY] : [];
  for (const { hostPort } of group.hostPorts) keys.push(portKey(hostPort));
  for (const name of group.claimNames) keys.push(claimKey(group.namespace, name));
  for (const { labelSelector } of group.antiAffinity) keys.push(...repelKeysOf(labelSelector));
  return keys;
}

function union(sets: readonly ReadonlySet<PodGroup>[]): PodGroup[] {
  const [first, second] = sets.filter(({ size }) => size > 0);
  return second ? [...new Set(sets.flatMap((set) => [...set]))] : [...(first ?? [])];
}

/** Groups of pods, filed for the questions that constraints ask. */
export class PodIndex {
  private readonly byNamespace = new MultiMap<PodGroup>();
  private readonly byTrait = new MultiMap<PodGroup>();
  private readonly labelKeys = new Set<string>();
  /** Only the keys that were asked about, since many labels have another value on every pod. */
  private readonly byLabel = new Map<string, MultiMap<PodGroup>>();

  constructor(private readonly all: ReadonlySet<PodGroup>) {}

  add(group: PodGroup): void {
    for (const key in group.labels) this.labelKeys.add(key);
    this.file(group, 'add');
  }

  delete(group: PodGroup): void {
    this.file(group, 'delete');
  }

  /** A superset of the groups whose labels match. */
  mayMatch(selector: LabelSelector, namespace?: string): PodGroup[] {
    const choices = requirementsOf(selector)
      .filter(listsValues)
      .map(({ key, values = [] }) => values.map((value) => this.labelled(key).get(value)));
    if (namespace !== undefined) choices.push([this.byNamespace.get(namespace)]);
    const sizeOf = (sets: ReadonlySet<PodGroup>[]): number => sumOf(sets, ({ size }) => size);
    const [narrowest] = choices.sort((a, b) => sizeOf(a) - sizeOf(b));
    return narrowest ? union(narrowest) : [...this.all];
  }

  /** A superset of the groups whose required anti-affinity matches these labels. */
  mayRepel(labels: Labels): PodGroup[] {
    const keys = Object.entries(labels).map(([key, value]) => repelKey(key, value));
    return this.withTrait(REPELS_ANY, ...keys);
  }

  usingHostPort(port: number): PodGroup[] {
    return this.withTrait(portKey(port));
  }

  usingClaim(namespace: string, name: string): PodGroup[] {
    return this.withTrait(claimKey(namespace, name));
  }

  daemons(): PodGroup[] {
    return this.withTrait(DAEMON_KEY);
  }

  private withTrait(...keys: string[]): PodGroup[] {
    return union(keys.map((key) => this.byTrait.get(key)));
  }

  private labelled(key: string): MultiMap<PodGroup> {
    // Keys that no pod has are not kept, so that typing cannot grow the index.
    if (!this.labelKeys.has(key)) return new MultiMap();
    return entryIn(this.byLabel, key, () => {
      const byValue = new MultiMap<PodGroup>();
      for (const group of this.all) {
        const value = labelOf(group.labels, key);
        if (value !== undefined) byValue.add(value, group);
      }
      return byValue;
    });
  }

  private file(group: PodGroup, change: 'add' | 'delete'): void {
    this.byNamespace[change](group.namespace, group);
    for (const key of traitKeysOf(group)) this.byTrait[change](key, group);
    for (const [key, byValue] of this.byLabel) {
      const value = labelOf(group.labels, key);
      if (value !== undefined) byValue[change](value, group);
    }
  }
}
