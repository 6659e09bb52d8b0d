// CPU, memory, pod slots and every other resource that a node counts.
import type { ClusterView } from '../../cluster/view';
import { leastOf } from '../../model/collections';
import { formatAmount } from '../../model/quantity';
import { isExtendedResource } from '../../model/requests';
import { amountOf as showAmount, resourceName, withUnit } from '../../model/words';
import {
  anyNewNode,
  type CandidateFacts,
  type Constraint,
  type Demand,
  type PodCheck,
  type PodToPlace,
} from '../constraint';
import { COST } from '../cost';
import { classServing } from '../devices/requests';
import type { FailureFields, IdWith } from '../failure';
import type { Unknown } from '../unknown';
import { roomOnFreshNodes } from './on-new-nodes';
import { whyMayBeServed } from './unlisted';
import { largestRequestPath } from './written-quantities';

export interface ResourceFailure extends FailureFields<'resource', IdWith<'resource', string>> {
  resource: string;
  wanted: number;
  /** What DaemonSets take of it on a new node, and whether the pod would fit without them. */
  byDaemons?: { taken: number; fitsWithout: boolean };
}

interface ResourceRequest {
  resource: string;
  wanted: number;
}

const PATH = ['spec', 'containers'];

function failureOf({ resource, wanted }: ResourceRequest, lasting: boolean): ResourceFailure {
  const constraint = { name: 'resource', subject: resource } as const;
  return { kind: 'resource', resource, wanted, constraint, path: PATH, lasting };
}

function demandOf({ resource, wanted }: ResourceRequest): Demand {
  const amount = `${resource} ${formatAmount(resource, wanted)}`;
  const label = resource === 'pods' ? 'a free pod slot' : amount;
  return { id: { name: 'resource', subject: resource }, label, path: PATH };
}

function prepare({ pod, workload }: PodToPlace, view: ClusterView): PodCheck {
  const { cluster } = view;
  const requests: (ResourceRequest & { isServed: boolean })[] = [];
  const unknowns: Unknown[] = [];
  for (const [resource, wanted] of pod.requests) {
    if (wanted <= 0) continue;
    // A DeviceClass serves it on the nodes that have none, and the check of devices answers for those.
    const isServed = !pod.spec.nodeName && classServing(resource, view) !== undefined;
    const message = isServed ? undefined : whyMayBeServed(resource, view);
    if (message)
      unknowns.push({ message, path: largestRequestPath(workload.template.spec, resource) });
    else requests.push({ resource, wanted, isServed });
  }
  const columns = requests.map((request) => ({
    resource: request.resource,
    wanted: request.wanted,
    isServed: request.isServed,
    tooLarge: failureOf(request, true),
    full: failureOf(request, false),
    allocatable: cluster.columns.allocatable(request.resource),
    free: cluster.freeByNode(request.resource),
  }));
  // In one order, so that pods which ask for the same resources share a pool's sizes.
  const ifTooLarge = columns
    .map(({ tooLarge }) => tooLarge)
    .sort((a, b) => (a.resource < b.resource ? -1 : 1));

  return {
    demands: requests.map(demandOf),
    unknowns: () => unknowns,
    onNode({ index }, trail) {
      for (const { wanted, tooLarge, full, allocatable, free, isServed } of columns) {
        if (wanted <= (free[index] ?? 0) || (isServed && !allocatable[index])) continue;
        trail = trail.with(wanted > (allocatable[index] ?? 0) ? tooLarge : full);
      }
      return trail;
    },
    onNewNode: anyNewNode,
    onFreshNodes: (nodes) => roomOnFreshNodes(nodes, ifTooLarge, workload.template.spec),
    roomOn: (node) =>
      leastOf(requests, ({ resource, wanted, isServed }) =>
        isServed && !node.allocatable.get(resource)
          ? Infinity
          : Math.floor(cluster.freeOn(node, resource) / wanted),
      ),
    count({ requests: held }, { index }, pods) {
      for (const { resource, free } of columns) {
        free[index] = (free[index] ?? 0) - pods * (held.get(resource) ?? 0);
      }
    },
  };
}

const availableOf = ({ resource, lasting }: ResourceFailure, facts: CandidateFacts): number =>
  lasting ? facts.largest(resource) : facts.mostFree(resource);

/** Whether the failure's phrase starts with what the roomiest of the nodes has. */
export function namesAmount(failure: ResourceFailure, facts: CandidateFacts): boolean {
  if (failure.resource === 'pods') return false;
  const available = availableOf(failure, facts);
  return failure.lasting ? available > 0 : available < failure.wanted;
}

function phrase(failure: ResourceFailure, facts: CandidateFacts): string {
  const { resource, wanted, lasting, byDaemons } = failure;
  if (namesAmount(failure, facts)) {
    const whenIdle = byDaemons ? 'left by DaemonSets' : 'when empty';
    const available = showAmount(resource, availableOf(failure, facts));
    return `${available} ${lasting ? whenIdle : 'free'}, ${withUnit(resource, wanted)} needed`;
  }
  if (byDaemons)
    return `DaemonSets take all its ${resource === 'pods' ? 'pod slots' : resourceName(resource)}`;
  if (resource === 'pods') return 'no free pod slot';
  // What is free is counted before any replica is placed.
  return lasting ? `no ${resource}` : `the other replicas use up its ${resourceName(resource)}`;
}

export const resources: Constraint<ResourceFailure> = {
  checkedByKubelet: true,
  prepare,
  schedulerReasons: (_first, all) =>
    all.map(({ resource }) => (resource === 'pods' ? 'Too many pods' : `Insufficient ${resource}`)),
  phrase,
  cost({ resource, lasting }, facts) {
    if (!lasting) return COST.full;
    const lacksDevice = isExtendedResource(resource) && facts.largest(resource) === 0;
    return lacksDevice ? COST.noDevice : COST.tooLarge;
  },
  evictionHelps: true,
  variesByReplica: ({ lasting }) => !lasting,
};
