// Whether a failure looks like a typing mistake for the very nodes that it rules out.
import type { Failure } from '../constraints/list';
import type { LabelFailure } from '../constraints/node-affinity/node-affinity';
import { once } from '../model/collections';
import type { Requirement } from '../model/objects';
import type { Candidate } from '../scheduler/candidate';
import { hasNodeMeeting } from './candidate-facts';
import { oncePerContext, type ClusterContext } from './context';
import { correctionsFor, type Correction } from './label-corrections';
import { nearToleration } from './near-tolerations';

/** By requirement, since each pool fails one with a failure of its own. */
const correctionsIn = oncePerContext((context) =>
  once((requirement: Requirement) => correctionsFor(requirement, context)),
);

/** What the failed requirement was probably meant to say, likeliest first. */
export function correctionsOf(failure: LabelFailure, context: ClusterContext): Correction[] {
  if (failure.from === 'matchFields' || failure.from === 'emptyTerm') return [];
  return correctionsIn(context)(failure.requirement);
}

/** Whether the corrected requirement would pick some of the candidate's nodes. */
export function leadsTo(
  candidate: Candidate,
  { requirement }: LabelFailure,
  { key, value }: Correction,
  context: ClusterContext,
): boolean {
  const renamed = { ...requirement, key };
  const corrected = value === undefined ? renamed : { key, operator: 'In', values: [value] };
  return hasNodeMeeting(candidate, corrected, context);
}

/** 0 if the likeliest correction leads to these nodes, 1 if the next does, and nothing if none. */
export function slipRank(
  failure: Failure,
  candidate: Candidate,
  context: ClusterContext,
): number | undefined {
  if (failure.kind === 'taint') return nearToleration(failure.taint, context) ? 0 : undefined;
  if (failure.kind !== 'label') return undefined;
  const corrections = correctionsOf(failure, context);
  const rank = corrections.findIndex((correction) =>
    leadsTo(candidate, failure, correction, context),
  );
  return rank < 0 ? undefined : rank;
}
