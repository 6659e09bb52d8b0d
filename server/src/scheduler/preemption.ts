// Makes room for pods by evicting others of lower priority, as kube-scheduler does.
import type { NodeInfo } from '../cluster/nodes';
import type { PodGroup } from '../cluster/pod-group';
import { traitsOf, type Failure } from '../constraints/list';
import { entryIn, groupBy, once } from '../model/collections';
import type { Simulation } from './simulation';
import { usesOtherScheduler } from './unknowns';
import {
  BudgetLedger,
  evictionOn,
  leastHarmful,
  mostImportantFirst,
  type Eviction,
  type Resident,
} from './victims';

export interface Victim {
  name: string;
  group: PodGroup;
  node: NodeInfo;
  /** The disruption budget that its eviction breaks. */
  breaks?: string;
}

interface PreemptorOptions {
  /** In place of the pod's own. */
  priority?: number;
  spared?: ReadonlySet<PodGroup>;
  budgets?: BudgetLedger;
}

/** kube-scheduler compares this many nodes. To bound the work, each later eviction compares fewer. */
const NODES_COMPARED = 100;
/** Of more nodes than that it takes a sample by chance, for which a smaller one can stand. */
const NODES_SAMPLED = 10;
/** For a few nodes, going through the pods of a smaller group is quicker than sorting them by node. */
const LEAST_PODS_INDEXED = 200;
/** After this many, free room is looked for only where the last one was, and on the way to the next. */
const EVICTIONS_WITH_FULL_SEARCH = 10;
const NOT_STARTED = Number.MAX_SAFE_INTEGER;

const evictionMayEnd = (failure: Failure): boolean =>
  !failure.lasting && traitsOf(failure).evictionHelps;

/** Evicts in a simulation's counts alone, so the cluster stays as it is. */
export class Preemptor {
  readonly victims: Victim[] = [];
  private readonly priority: number;
  private readonly spared: ReadonlySet<PodGroup> | undefined;
  private readonly budgets: BudgetLedger;
  /** The pods that may still be evicted from each node that was looked at closely. */
  private readonly residents = new Map<NodeInfo, Resident[]>();
  private readonly podsByNode = once((group: PodGroup) =>
    groupBy(this.simulation.cluster.pods.podsOf(group), ([, node]) => node),
  );
  private evictions = 0;
  private position = 0;

  constructor(
    readonly simulation: Simulation,
    { priority, spared, budgets }: PreemptorOptions = {},
  ) {
    const { pod, cluster } = simulation;
    const { preemptionPolicy, nodeName } = pod.spec;
    const mayEvict = !nodeName && preemptionPolicy !== 'Never' && !usesOtherScheduler(pod);
    this.priority = mayEvict ? (priority ?? pod.spec.priority ?? 0) : -Infinity;
    this.spared = spared;
    this.budgets = budgets ?? new BudgetLedger(cluster);
  }

  mayEvict(group: PodGroup): boolean {
    return group.priority < this.priority && !this.spared?.has(group);
  }

  /** Whether evictions would make room on one of the nodes. It evicts none. */
  helpsOn(nodes: readonly NodeInfo[]): boolean {
    return this.find(nodes, 1) !== undefined;
  }

  /** Puts the next pod where there is room, or else where making room does the least harm. */
  place(nodes: readonly NodeInfo[]): NodeInfo | undefined {
    const last = this.evictions > EVICTIONS_WITH_FULL_SEARCH && this.victims.at(-1)?.node;
    const searched = last && nodes.includes(last) ? [last] : nodes;
    return this.simulation.place(searched) ?? this.placeByEviction(nodes);
  }

  placeByEviction(nodes: readonly NodeInfo[]): NodeInfo | undefined {
    const eviction = this.find(nodes, NODES_COMPARED / (this.evictions + 1));
    if (!eviction) return undefined;
    const { node, victims, broken } = eviction;
    for (const victim of victims) {
      const { name, group } = victim;
      this.simulation.count(group, node, -1);
      this.budgets.spend(victim);
      this.victims.push({ name, group, node, breaks: broken.get(victim)?.metadata.name });
    }
    const staying = this.residentsOf(node).filter((pod) => !victims.includes(pod));
    this.residents.set(node, staying);
    this.evictions += 1;
    return this.simulation.place([node]);
  }

  /** Goes on from where the last search ended, as kube-scheduler samples a large cluster. */
  private find(nodes: readonly NodeInfo[], enough: number): Eviction | undefined {
    const { simulation, budgets } = this;
    if (this.priority <= simulation.cluster.pods.lowestPriority) return undefined;
    const found: Eviction[] = [];
    for (let seen = 0; seen < nodes.length && found.length < enough; seen += 1) {
      const node = nodes[this.position % nodes.length];
      this.position += 1;
      if (!node) continue;
      const failures = simulation.failuresOn(node);
      if (failures.length === 0) return { node, victims: [], broken: new Map() };
      if (!failures.every(evictionMayEnd)) continue;
      if (!this.residents.has(node) && !this.fitsWithoutLower(node)) continue;
      const eviction = evictionOn(node, this.residentsOf(node), simulation, budgets);
      if (!eviction) continue;
      found.push(eviction);
      const hasSample = nodes.length > NODES_COMPARED && found.length >= NODES_SAMPLED;
      if (hasSample && eviction.broken.size === 0) break;
    }
    return leastHarmful(found);
  }

  /** Goes by counts, since most nodes of a large cluster are not worth finding the names for. */
  private fitsWithoutLower(node: NodeInfo): boolean {
    const { simulation } = this;
    const lower = this.lowerGroupsOn(node);
    for (const [group, pods] of lower) simulation.count(group, node, -pods);
    const fits = lower.length > 0 && simulation.accepts(node);
    for (const [group, pods] of lower) simulation.count(group, node, pods);
    return fits;
  }

  private lowerGroupsOn({ name }: NodeInfo): [PodGroup, number][] {
    const groups = this.simulation.cluster.pods.groupsOn(name);
    return [...groups].filter(([group]) => this.mayEvict(group));
  }

  private namesOn(node: NodeInfo, group: PodGroup): string[] {
    const only = this.simulation.cluster.pods.onlyPodOf(group);
    if (only !== undefined) return [only];
    const pods = this.simulation.cluster.pods.podsOf(group);
    if (pods.size >= LEAST_PODS_INDEXED || this.residents.size > NODES_COMPARED)
      return (this.podsByNode(group).get(node.name) ?? []).map(([name]) => name);
    const names: string[] = [];
    pods.forEach((nodeName, name) => {
      if (nodeName === node.name) names.push(name);
    });
    return names;
  }

  private residentsOf(node: NodeInfo): Resident[] {
    const { pods } = this.simulation.cluster;
    const residentsIn = ([group]: [PodGroup, number]): Resident[] =>
      this.namesOn(node, group).map((name) => {
        const started = pods.startTimeOf(name, group.namespace) ?? NOT_STARTED;
        return { name, group, node, started };
      });
    return entryIn(this.residents, node, () =>
      this.lowerGroupsOn(node).flatMap(residentsIn).sort(mostImportantFirst),
    );
  }
}
