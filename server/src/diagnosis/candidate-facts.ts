// What the nodes of a candidate are found to have.
import type { NodeInfo } from '../cluster/nodes';
import type { CandidateFacts } from '../constraints/constraint';
import { traitsOf, type Failure } from '../constraints/list';
import { mostOf } from '../model/collections';
import type { Requirement } from '../model/objects';
import { acceptsValue, labelOf } from '../model/selectors';
import type { Candidate } from '../scheduler/candidate';
import type { ClusterContext } from './context';

/** The values that the candidate's nodes have for a label. */
export function valuesOn({ nodes, pool }: Candidate, key: string): string[] {
  if (pool) return [...(pool.labels.get(key) ?? [])];
  const values = new Set(nodes.map(({ labels }) => labelOf(labels, key)));
  return [...values].filter((value) => value !== undefined);
}

export function hasNodeMeeting(
  { nodes, pool }: Candidate,
  requirement: Requirement,
  { view }: ClusterContext,
): boolean {
  if (!pool) return nodes.some(view.cluster.columns.test(requirement));
  const values = pool.labels.get(requirement.key) ?? [];
  return values.some((value) => acceptsValue(requirement, value));
}

/** What is free on a node once the workload's own pods have left it. */
export const roomOn = (node: NodeInfo, resource: string, { judgement }: ClusterContext): number =>
  Math.max(0, judgement.withoutOwnPods.freeOn(node, resource));

export const largestOn = ({ nodes, pool }: Candidate, resource: string): number =>
  pool?.largest?.().get(resource) ??
  mostOf(nodes, ({ allocatable }) => allocatable.get(resource) ?? 0);

export function factsAbout(candidate: Candidate, context: ClusterContext): CandidateFacts {
  return {
    labelValues: (key) => valuesOn(candidate, key),
    largest: (resource) => largestOn(candidate, resource),
    mostFree: (resource) => mostOf(candidate.nodes, (node) => roomOn(node, resource, context)),
  };
}

/** A short phrase for what keeps the pod off, such as `untolerated taint gpu:NoSchedule`. */
export function describeFailure(
  failure: Failure,
  candidate: Candidate,
  context: ClusterContext,
): string {
  return traitsOf(failure).phrase(failure, factsAbout(candidate, context));
}
