import { formatAmount } from '../../cluster/quantity';
import type { Failure } from '../failure';
import type { AdmittedPod } from '../supply';
import type { Filter } from './filter';

const PATH = ['spec', 'containers'];

export function nodeResourcesFit({ requests }: AdmittedPod): Filter {
  const demands = [...requests].filter(([, wanted]) => wanted > 0).map(([resource, wanted]) => {
    const failure = (lasting: boolean): Failure => ({ kind: 'resource', resource, wanted, constraint: `resource:${resource}`, path: PATH, lasting });
    return { resource, wanted, tooLarge: failure(true), full: failure(false), added: new Map<number, number>() };
  });
  return {
    constraints: demands.map(({ resource, wanted, full }) =>
      ({ id: full.constraint, label: resource === 'pods' ? 'a free pod slot' : `${resource} ${formatAmount(resource, wanted)}`, path: PATH })),
    check(node, trail) {
      for (const { resource, wanted, tooLarge, full, added } of demands) {
        const allocatable = node.allocatable.get(resource) ?? 0;
        if (wanted > allocatable) trail = trail.with(tooLarge);
        else if (wanted > allocatable - (node.load.requested.get(resource) ?? 0) - (added.get(node.index) ?? 0)) trail = trail.with(full);
      }
      return trail;
    },
    count(group, node, pods) {
      for (const { resource, added } of demands) added.set(node.index, (added.get(node.index) ?? 0) + pods * (group.requests.get(resource) ?? 0));
    },
  };
}
