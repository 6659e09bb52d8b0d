import { addToCount, entryIn } from '../model/collections';
import { digestOf } from '../model/digest';
import type { Labels, LabelSelector } from '../model/objects';
import { podRequests, type Amounts } from '../model/requests';
import { matchesSelector } from '../model/selectors';
import { sharingWith } from '../model/sharing';
import { PodGroup, type PodPattern } from './pod-group';
import { PodIndex } from './pod-index';
import { PodTallies, testFor, type PodCounts, type PodQuery } from './pod-tallies';

/** Pod name to node name, which is empty for a pod that has no node yet. */
export type PodNodes = ReadonlyMap<string, string>;

/** `started` is in seconds since 1970. */
export type PodEntry = readonly [name: string, node: string, started?: number];

interface OnlyPod {
  name: string;
  node: string;
}

const NO_PODS: PodNodes = new Map();
/** Counting the pods of fewer groups than this is quick enough to do again. */
const LEAST_GROUPS_TALLIED = 1000;

/** What the pods on one node hold. In a fork it is the difference, and may be negative. */
class NodeLoad {
  readonly requested = new Map<string, number>();
  readonly groups = new Map<PodGroup, number>();

  change(group: PodGroup, requests: Amounts, pods: number): void {
    for (const [resource, amount] of requests) {
      addToCount(this.requested, resource, pods * amount);
    }
    addToCount(this.groups, group, pods);
  }
}

/** A cluster's pods, by group and by node. With a `parent`, it holds only what differs from that. */
export class PodStore implements Iterable<PodGroup> {
  private readonly groups = new Set<PodGroup>();
  private readonly groupsByPattern = new Map<string, PodGroup>();
  private readonly index = new PodIndex(this.groups);
  private tallies: PodTallies | undefined;
  private lastPattern: PodPattern | undefined;
  private readonly groupsByPriority = new Map<number, number>();
  /** Most groups of a messy cluster have one pod, for which a map would be dear. */
  private readonly members = new Map<PodGroup, Map<string, string> | OnlyPod>();
  private readonly groupsByPod = new Map<string, Map<string, PodGroup>>();
  /** By namespace and name. They only break ties between victims, so a change is no new revision. */
  private readonly startTimes = new Map<string, Map<string, number>>();
  /** By node name, since pods may be read before their node. */
  private readonly loads = new Map<string, NodeLoad>();
  private readonly derived = new Map<string, WeakMap<object, unknown>>();

  /** `onChange` is told the node of each pod that comes or goes. */
  constructor(
    private readonly onChange: (node: string) => void,
    private readonly parent?: PodStore,
  ) {}

  [Symbol.iterator](): Iterator<PodGroup> {
    if (!this.parent) return this.groups.values();
    return this.matching({}).values();
  }

  get isEmpty(): boolean {
    return this.parent ? [...this].length === 0 : this.members.size === 0;
  }

  podsOf(group: PodGroup): PodNodes {
    const own = this.members.get(group);
    if (!own) return this.parent?.podsOf(group) ?? NO_PODS;
    return own instanceof Map ? own : new Map<string, string>().set(own.name, own.node);
  }

  /** A quick way to the name, which works for most groups of one pod. */
  onlyPodOf(group: PodGroup): string | undefined {
    const own = this.members.get(group);
    if (!own) return this.parent?.onlyPodOf(group);
    return own instanceof Map ? undefined : own.name;
  }

  groupOf(pod: string, namespace: string): PodGroup | undefined {
    const own = this.groupsByPod.get(namespace)?.get(pod);
    const group = own ?? this.parent?.groupOf(pod, namespace);
    return group && this.podsOf(group).has(pod) ? group : undefined;
  }

  startTimeOf(pod: string, namespace: string): number | undefined {
    return this.startTimes.get(namespace)?.get(pod) ?? this.parent?.startTimeOf(pod, namespace);
  }

  /** A group's pods, as `add` takes them. */
  entriesOf(group: PodGroup): PodEntry[] {
    return [...this.podsOf(group)].map(([name, node]) => {
      const started = this.startTimeOf(name, group.namespace);
      return started ? [name, node, started] : [name, node];
    });
  }

  requestedOn(node: string, resource: string): number {
    const own = this.loads.get(node)?.requested.get(resource) ?? 0;
    return own + (this.parent?.requestedOn(node, resource) ?? 0);
  }

  /** How many pods of each group run on the node. */
  groupsOn(node: string): ReadonlyMap<PodGroup, number> {
    const own = this.loads.get(node)?.groups;
    if (!this.parent) return own ?? new Map();
    if (!own) return this.parent.groupsOn(node);
    const all = new Map(this.parent.groupsOn(node));
    for (const [group, pods] of own) addToCount(all, group, pods);
    return all;
  }

  /** Keeps `derive`'s answer until the node's pods change. For a fork it is given the parent's. */
  derivedOn<T>(
    node: string,
    derive: (node: string, groups: ReadonlyMap<PodGroup, number>, inherited?: T) => T,
  ): T {
    if (this.parent && !this.loads.has(node)) return this.parent.derivedOn(node, derive);
    const answers = entryIn(this.derived, node, () => new WeakMap());
    const ask = (): T => derive(node, this.groupsOn(node), this.parent?.derivedOn(node, derive));
    return entryIn(answers, derive, ask) as T;
  }

  /** Tells how much more of the resource each node's pods request than the parent's do. */
  forEachChange(resource: string, visit: (node: string, amount: number) => void): void {
    this.loads.forEach(({ requested }, node) => visit(node, requested.get(resource) ?? 0));
  }

  /** The groups whose pods may not be those of `ancestor`. */
  groupsChangedSince(ancestor: PodStore): Set<PodGroup> {
    if (this === ancestor || !this.parent) return new Set();
    return new Set([...this.parent.groupsChangedSince(ancestor), ...this.members.keys()]);
  }

  /** No pod has a lower priority than this. */
  get lowestPriority(): number {
    return Math.min(...this.groupsByPriority.keys(), this.parent?.lowestPriority ?? Infinity);
  }

  /** The groups whose labels match, in one namespace or in all. */
  matching(selector: LabelSelector | undefined, namespace?: string): PodGroup[] {
    if (!selector) return [];
    return this.filed((index) => index.mayMatch(selector, namespace)).filter(
      (group) =>
        (namespace === undefined || group.namespace === namespace) &&
        matchesSelector(selector, group.labels),
    );
  }

  /** How many of these pods each node has. */
  countByNode(query: PodQuery): ReadonlyMap<string, number> {
    const tally = this.tallyOf(query);
    if (tally) return tally;
    const [only, other] = query.namespaces ?? [];
    const groups = this.matching(query.selector, other === undefined ? only : undefined);
    const isDear = groups.length >= LEAST_GROUPS_TALLIED;
    if (isDear && this.parent) return this.withOwnChanges(this.parent.countByNode(query), query);

    const counts: PodCounts = new Map();
    for (const group of groups.filter(testFor(query))) this.addNodesOf(group, counts, 1);
    if (isDear) this.keepTally(query, counts);
    return counts;
  }

  /** The namespaces that have pods, and perhaps some that had. */
  get namespaces(): string[] {
    return [...new Set([...(this.parent?.namespaces ?? []), ...this.groupsByPod.keys()])];
  }

  get daemons(): PodGroup[] {
    return this.filed((index) => index.daemons());
  }

  /** A superset of the groups whose required anti-affinity matches these labels. */
  mayRepel(labels: Labels): PodGroup[] {
    return this.filed((index) => index.mayRepel(labels));
  }

  usingHostPort(port: number): PodGroup[] {
    return this.filed((index) => index.usingHostPort(port));
  }

  usingClaim(namespace: string, name: string): PodGroup[] {
    return this.filed((index) => index.usingClaim(namespace, name));
  }

  /** Adds pods of one pattern, each in place of any pod of its name. */
  add(pattern: PodPattern, pods: Iterable<PodEntry>): void {
    this.addTo(this.intern(pattern), pods);
  }

  /** The same but quicker, for a pattern that other pods are not expected to have. */
  addAsNewGroup(pattern: PodPattern, pods: Iterable<PodEntry>): void {
    this.addTo(this.newGroup(pattern), pods);
  }

  /** Gives one of a group's pods another node, or with an empty name none. */
  move(group: PodGroup, name: string, node: string): void {
    this.takeOut(group, name);
    this.ownMembers(group).set(name, node);
    this.changeLoad(node, group, group.requests, 1);
  }

  remove(name: string, namespace: string): void {
    const group = this.groupOf(name, namespace);
    if (!group) return;
    this.groupsByPod.get(namespace)?.delete(name);
    this.startTimes.get(namespace)?.delete(name);
    this.takeOut(group, name);
    this.dropIfEmpty(group);
  }

  private addTo(group: PodGroup, pods: Iterable<PodEntry>): void {
    const { namespace, pattern } = group;
    // Asking the group would have it keep them.
    const requests = podRequests(pattern.spec);
    const neighbours = entryIn(this.groupsByPod, namespace, () => new Map());
    const startTimes = entryIn(this.startTimes, namespace, () => new Map());
    for (const [name, node, started] of pods) {
      if (typeof started === 'number') startTimes.set(name, started);
      else startTimes.delete(name);
      const previous = this.groupOf(name, namespace);
      if (previous === group && this.podsOf(group).get(name) === node) continue;
      if (previous) this.takeOut(previous, name);
      if (previous && previous !== group) this.dropIfEmpty(previous);
      neighbours.set(name, group);
      if (this.parent || this.members.has(group)) this.ownMembers(group).set(name, node);
      else this.members.set(group, { name, node });
      this.changeLoad(node, group, requests, 1);
    }
    if (!this.members.has(group)) this.dropIfEmpty(group);
  }

  private find(digest: string): PodGroup | undefined {
    return this.groupsByPattern.get(digest) ?? this.parent?.find(digest);
  }

  private intern(pattern: PodPattern): PodGroup {
    const digest = digestOf(pattern);
    const known = this.find(digest);
    if (known) return known;
    // The pods of one owner come one after another, and often differ in their requests alone.
    this.lastPattern = this.parent ? pattern : sharingWith(pattern, this.lastPattern);
    const group = this.newGroup(this.lastPattern);
    this.groupsByPattern.set(digest, group);
    return group;
  }

  private newGroup(pattern: PodPattern): PodGroup {
    const group = new PodGroup(pattern);
    this.groups.add(group);
    this.index.add(group);
    addToCount(this.groupsByPriority, group.priority, 1);
    return group;
  }

  /** A fork keeps its empty groups, since they hide the parent's pods. */
  private dropIfEmpty(group: PodGroup): void {
    if (this.parent || this.podsOf(group).size > 0) return;
    this.members.delete(group);
    this.groups.delete(group);
    const digest = digestOf(group.pattern);
    if (this.groupsByPattern.get(digest) === group) this.groupsByPattern.delete(digest);
    this.index.delete(group);
    addToCount(this.groupsByPriority, group.priority, -1);
  }

  private ownMembers(group: PodGroup): Map<string, string> {
    const own = this.members.get(group);
    if (own instanceof Map) return own;
    const members = new Map(this.podsOf(group));
    this.members.set(group, members);
    return members;
  }

  private takeOut(group: PodGroup, name: string): void {
    const members = this.ownMembers(group);
    const node = members.get(name) ?? '';
    members.delete(name);
    this.changeLoad(node, group, group.requests, -1);
  }

  private changeLoad(node: string, group: PodGroup, requests: Amounts, pods: number): void {
    if (node) {
      const load = entryIn(this.loads, node, () => new NodeLoad());
      load.change(group, requests, pods);
      this.derived.delete(node);
      this.tallies?.change(node, group, pods);
      if (load.groups.size === 0) this.loads.delete(node);
    }
    this.onChange(node);
  }

  private addNodesOf(group: PodGroup, counts: PodCounts, each: number): void {
    for (const node of this.podsOf(group).values()) if (node) addToCount(counts, node, each);
  }

  private tallyOf(query: PodQuery): ReadonlyMap<string, number> | undefined {
    const own = this.tallies?.get(query);
    if (own || !this.parent) return own;
    const inherited = this.parent.tallyOf(query);
    return inherited && this.withOwnChanges(inherited, query);
  }

  private withOwnChanges(
    inherited: ReadonlyMap<string, number>,
    query: PodQuery,
  ): ReadonlyMap<string, number> {
    const changed = [...this.members.keys()].filter(testFor(query));
    // A drain changes thousands of groups, and asks again for each pod.
    const isDear = this.members.size >= LEAST_GROUPS_TALLIED;
    if (changed.length === 0 && !isDear) return inherited;
    const counts = new Map(inherited);
    for (const group of changed) {
      this.parent?.addNodesOf(group, counts, -1);
      this.addNodesOf(group, counts, 1);
    }
    if (isDear) this.keepTally(query, counts);
    return counts;
  }

  private keepTally(query: PodQuery, counts: PodCounts): void {
    this.tallies ??= new PodTallies();
    this.tallies.keep(query, counts);
  }

  private filed(find: (index: PodIndex) => PodGroup[]): PodGroup[] {
    const groups = this.known(find);
    return this.parent ? groups.filter((group) => this.podsOf(group).size > 0) : groups;
  }

  /** A fork also knows the groups whose pods it has removed. */
  private known(find: (index: PodIndex) => PodGroup[]): PodGroup[] {
    return this.parent ? this.parent.known(find).concat(find(this.index)) : find(this.index);
  }
}
