import { LRUCache } from 'lru-cache';
import { addToCount } from '../model/collections';
import type { LabelSelector } from '../model/objects';
import { matchesSelector } from '../model/selectors';
import type { PodGroup } from './pod-group';

/** Which pods to count. */
export interface PodQuery {
  selector: LabelSelector;
  /** Absent for all. */
  namespaces?: readonly string[];
  skipsTerminating?: boolean;
}

/** By node name. */
export type PodCounts = Map<string, number>;

const MOST_TALLIES = 16;

export function testFor(query: PodQuery): (group: PodGroup) => boolean {
  const { selector, skipsTerminating } = query;
  const namespaces = query.namespaces && new Set(query.namespaces);
  return ({ namespace, labels, terminating }) =>
    (namespaces?.has(namespace) ?? true) &&
    !(skipsTerminating && terminating) &&
    matchesSelector(selector, labels);
}

/** Counts that are too dear to make for each keystroke, kept up to date as pods come and go. */
export class PodTallies {
  private readonly tallies = new LRUCache<
    string,
    { picks: (group: PodGroup) => boolean; counts: PodCounts }
  >({ max: MOST_TALLIES });

  get(query: PodQuery): PodCounts | undefined {
    return this.tallies.get(JSON.stringify(query))?.counts;
  }

  keep(query: PodQuery, counts: PodCounts): void {
    this.tallies.set(JSON.stringify(query), { picks: testFor(query), counts });
  }

  change(node: string, group: PodGroup, pods: number): void {
    for (const { picks, counts } of this.tallies.values())
      if (picks(group)) addToCount(counts, node, pods);
  }
}
