// Which pods kube-scheduler would evict from one node, and which of several nodes it would pick.
import type { Cluster } from '../cluster/cluster';
import type { NodeInfo } from '../cluster/nodes';
import { oncePerMetadata, type PodGroup } from '../cluster/pod-group';
import { behavesSo } from '../cluster/version';
import { addToCount, groupBy, lazily, leastOf, once, sumOf } from '../model/collections';
import type { PodDisruptionBudget } from '../model/scaling-objects';
import { matchesSelector, requirementsOf } from '../model/selectors';
import { disruptionsAllowed } from './drain/budgets';
import type { Simulation } from './simulation';

export interface Resident {
  name: string;
  group: PodGroup;
  node: NodeInfo;
  /** A pod that has not started counts as the youngest. */
  started: number;
}

export interface Eviction {
  node: NodeInfo;
  victims: Resident[];
  /** The budget that each victim breaks, for those that do. */
  broken: Map<Resident, PodDisruptionBudget>;
}

/** Makes every priority count as positive, so that more victims never weigh less. */
const PRIORITY_OFFSET = 2 ** 31;

export const mostImportantFirst = (a: Resident, b: Resident): number =>
  b.group.priority - a.group.priority || a.started - b.started;

/** What is left of the disruption budgets as pods are evicted. */
export class BudgetLedger {
  private readonly byNamespace = lazily(() =>
    groupBy(
      this.cluster.list('PodDisruptionBudget'),
      ({ metadata }) => metadata.namespace ?? 'default',
    ),
  );
  private readonly spent = new Map<PodDisruptionBudget, number>();
  private readonly allowed = once((budget: PodDisruptionBudget) =>
    disruptionsAllowed(budget, this.cluster),
  );
  private readonly over = oncePerMetadata(({ namespace, labels }) => {
    const takesEmpty = behavesSo(this.cluster, 'emptyBudgetSelectorCoversAll');
    // Unlike a drain, preemption before that release also guards no pod without labels.
    if (!takesEmpty && Object.keys(labels).length === 0) return [];
    return (this.byNamespace().get(namespace) ?? []).filter(
      ({ spec: { selector } = {} }) =>
        selector &&
        (takesEmpty || requirementsOf(selector).length > 0) &&
        matchesSelector(selector, labels),
    );
  });

  constructor(private readonly cluster: Cluster) {}

  /** The pods that would break a budget if all went, in this order. */
  brokenBy(pods: readonly Resident[]): Eviction['broken'] {
    const broken: Eviction['broken'] = new Map();
    if (this.byNamespace().size === 0) return broken;
    const taken = new Map<PodDisruptionBudget, number>();
    for (const pod of pods) {
      for (const budget of this.over(pod.group)) {
        addToCount(taken, budget, 1);
        const gone = (taken.get(budget) ?? 0) + (this.spent.get(budget) ?? 0);
        if (gone > this.allowed(budget)) broken.set(pod, budget);
      }
    }
    return broken;
  }

  spend({ group }: Resident): void {
    for (const budget of this.over(group)) addToCount(this.spent, budget, 1);
  }
}

/** `lower` are the pods that may go, most important first. Nothing if the pod does not fit even without them. */
export function evictionOn(
  node: NodeInfo,
  lower: readonly Resident[],
  simulation: Simulation,
  budgets: BudgetLedger,
): Eviction | undefined {
  // All leave, and come back for as long as the pod still fits: first those that a budget guards.
  for (const { group } of lower) simulation.count(group, node, -1);
  if (!simulation.accepts(node)) {
    for (const { group } of lower) simulation.count(group, node, 1);
    return undefined;
  }
  const guarded = budgets.brokenBy(lower);
  const victims: Resident[] = [];
  for (const pod of [...guarded.keys(), ...lower.filter((each) => !guarded.has(each))]) {
    simulation.count(pod.group, node, 1);
    if (simulation.accepts(node)) continue;
    simulation.count(pod.group, node, -1);
    victims.push(pod);
  }
  for (const { group } of victims) simulation.count(group, node, 1);
  const broken = new Map([...guarded].filter(([pod]) => victims.includes(pod)));
  return { node, victims: victims.sort(mostImportantFirst), broken };
}

/** kube-scheduler's measures, in its order. Less is better. */
function harmOf({ victims, broken }: Eviction): number[] {
  const [highest] = victims;
  return [
    broken.size,
    highest?.group.priority ?? -Infinity,
    sumOf(victims, ({ group }) => group.priority + PRIORITY_OFFSET),
    victims.length,
    -(highest?.started ?? 0),
  ];
}

export function leastHarmful(evictions: readonly Eviction[]): Eviction | undefined {
  let left = evictions.map((eviction) => ({ eviction, harm: harmOf(eviction) }));
  for (const measure of left[0]?.harm.keys() ?? []) {
    const least = leastOf(left, ({ harm }) => harm[measure] ?? 0);
    left = left.filter(({ harm }) => harm[measure] === least);
  }
  return left[0]?.eviction;
}
