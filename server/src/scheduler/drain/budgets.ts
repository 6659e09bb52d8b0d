// The disruption budgets that would keep a drain from ever finishing.
import type { Cluster } from '../../cluster/cluster';
import type { PodGroup } from '../../cluster/pod-group';
import { entryIn, once, sumOf } from '../../model/collections';
import type { PodDisruptionBudget } from '../../model/scaling-objects';
import { matchesSelector } from '../../model/selectors';
import type { Victim } from '../preemption';

export type Blockage = { budget: PodDisruptionBudget } & (
  | { reason: 'no-disruption' }
  | { reason: 'no-replacement'; allowed: number; gone: number }
  | { reason: 'overlap'; pod: string; other: PodDisruptionBudget }
);

/** The controller rounds a percentage up. */
function countOf(amount: string, expected: number): number {
  const number = Number.parseInt(amount, 10) || 0;
  return amount.endsWith('%') ? Math.ceil((number * expected) / 100) : number;
}

/** For a budget without a status, every pod that has a node is taken to be ready. */
export function disruptionsAllowed(budget: PodDisruptionBudget, { pods }: Cluster): number {
  const { metadata, spec = {}, status } = budget;
  if (status?.disruptionsAllowed !== undefined) return status.disruptionsAllowed;
  const groups = pods.matching(spec.selector, metadata.namespace ?? 'default');
  const nodes = groups
    .filter(({ terminating }) => !terminating)
    .flatMap((group) => [...pods.podsOf(group).values()]);
  const needed =
    spec.maxUnavailable === undefined
      ? countOf(spec.minAvailable ?? '0', nodes.length)
      : nodes.length - countOf(spec.maxUnavailable, nodes.length);
  return sumOf(nodes, (node) => (node ? 1 : 0)) - Math.max(0, needed);
}

/** Matches a cluster's budgets to its pods once for many drains. */
export class Budgets {
  private readonly over = once(({ namespace, labels }: PodGroup) =>
    this.cluster
      .listIn('PodDisruptionBudget', namespace)
      .filter(({ spec }) => matchesSelector(spec?.selector, labels)),
  );

  constructor(private readonly cluster: Cluster) {}

  /** `gone` are the evicted pods that never run again. They are evicted last, which blocks least. */
  blocking(evicted: readonly Victim[], gone: ReadonlySet<Victim>): Blockage[] {
    const covered = new Map<PodDisruptionBudget, Victim[]>();
    for (const pod of evicted) {
      for (const budget of this.over(pod.group)) entryIn(covered, budget, () => []).push(pod);
    }
    return [...covered].flatMap(([budget, pods]): Blockage[] => {
      for (const { name, group } of pods) {
        const other = this.over(group).find((each) => each !== budget);
        if (other) return [{ budget, reason: 'overlap', pod: name, other }];
      }
      const allowed = disruptionsAllowed(budget, this.cluster);
      if (allowed < 1) return [{ budget, reason: 'no-disruption' }];
      const goneCount = pods.filter((pod) => gone.has(pod)).length;
      if (goneCount <= allowed) return [];
      return [{ budget, reason: 'no-replacement', allowed, gone: goneCount }];
    });
  }
}
