// How each node and pool stands towards one pod, for hovers, hints and the placement report.
import type { NodeInfo } from '../cluster/nodes';
import type { BarredFailure } from '../constraints/beyond-nodes';
import type { Demand } from '../constraints/constraint';
import {
  constraintKey,
  isSameConstraint,
  picksNodes,
  type ConstraintId,
} from '../constraints/failure';
import type { Failure } from '../constraints/list';
import { podsMatching } from '../constraints/pod-affinity/terms';
import { claimPhrase } from '../constraints/volumes/claim-wording';
import { CORDON_TAINT } from '../model/taints';
import type { FieldPath } from '../model/workload';
import type { Candidate } from '../scheduler/candidate';
import type { Judgement } from '../scheduler/judgement';
import type { Pool, Supply } from '../scheduler/supply';
import { describeFailure } from './candidate-facts';
import { oncePerContext, type ClusterContext } from './context';
import { nearestFirst } from './ranking';
import { poolName } from './wording';

const MOST_REASONS_IN_SENTENCE = 2;

export interface Standings {
  demands: readonly Demand[];
  /** Existing nodes, nearest to fitting first. */
  nodes: readonly Candidate[];
  pools: readonly (Candidate & { pool: Pool })[];
  /** The place of a candidate, or of a part of one, among nodes and pools together. */
  rankOf: (candidate: Pick<Candidate, 'failures'>) => number;
}

/** What keeps the pod off nodes although no constraint fails there. */
interface Bar {
  demand: Demand;
  failure: BarredFailure;
}

function bar(
  id: BarredFailure['constraint'],
  label: string,
  why: string,
  path: FieldPath = [],
): Bar {
  return {
    demand: { id, label, path },
    failure: { kind: 'barred', why, constraint: id, path, lasting: true },
  };
}

const NOT_CHOSEN = bar(
  { name: 'daemon' },
  'chosen by the DaemonSet controller',
  'gets no pod of this DaemonSet',
);

function claimBars({ claimFailures, feasibleNodes }: Judgement): Bar[] {
  if (feasibleNodes.length > 0) return [];
  return claimFailures.map((claim) =>
    bar(claim.constraint, `claim ${claim.name}`, claimPhrase(claim), claim.path),
  );
}

function claimingPoolBars({ claimed, pools }: Supply): Bar[] {
  const names = claimed ? pools.map(({ pool }) => poolName(pool)) : [];
  return names.map((name) =>
    bar({ name: 'claimed' }, `not claimed by ${name}`, `${name} claims the pod`),
  );
}

/** The controller has the last word on a DaemonSet's nodes. */
function splitByDaemons({ failures, nodes }: Candidate, running: Set<NodeInfo>): Candidate[] {
  const whyNot = failures.length > 0 ? failures : [NOT_CHOSEN.failure];
  const parts = [
    { failures: [], nodes: nodes.filter((node) => running.has(node)) },
    { failures: whyNot, nodes: nodes.filter((node) => !running.has(node)) },
  ];
  return parts.filter((part) => part.nodes.length > 0);
}

const isPool = (candidate: Candidate): candidate is Candidate & { pool: Pool } =>
  candidate.pool !== undefined;

function findStandings(context: ClusterContext): Standings {
  const { judgement, workload, reading } = context;
  const unusable = claimBars(judgement);
  const claimed = claimingPoolBars(judgement.supply);
  const withBars = (candidate: Candidate): Candidate => {
    // Of a fragment, only selectors and requests are known to reach the pod as they are written.
    if (reading.fragment) {
      const failures = candidate.failures.filter(
        ({ kind, lasting }) => kind === 'label' || (kind === 'resource' && lasting),
      );
      return { ...candidate, failures };
    }
    const bars = candidate.pool ? unusable : [...unusable, ...claimed];
    const failures = [...bars.map(({ failure }) => failure), ...candidate.failures];
    return { ...candidate, failures };
  };
  const daemons = workload.controller === 'DaemonSet' && new Set(judgement.feasibleNodes);
  const candidates = judgement.candidates
    .map(withBars)
    .flatMap((each) => (daemons && !each.pool ? splitByDaemons(each, daemons) : each));
  const ranked = nearestFirst(candidates, context);
  const ranks = new Map(ranked.map(({ failures }, rank) => [failures, rank]));

  // What the author aims at comes first, so that the last nodes drop out where a finding blames.
  const demands = [
    ...claimed.map(({ demand }) => demand),
    ...judgement.demands.filter(({ id }) => picksNodes(id)),
    ...judgement.demands.filter(({ id }) => !picksNodes(id)),
    ...unusable.map(({ demand }) => demand),
    ...(daemons ? [NOT_CHOSEN.demand] : []),
  ];
  return {
    demands: [...new Map(demands.map((each) => [constraintKey(each.id), each])).values()],
    nodes: ranked.filter((candidate) => !isPool(candidate)),
    pools: ranked.filter(isPool),
    rankOf: ({ failures }) => (failures.length === 0 ? -1 : (ranks.get(failures) ?? Infinity)),
  };
}

export const standingsOf = oncePerContext(findStandings);

export const isDemanded = (id: ConstraintId, context: ClusterContext): boolean =>
  standingsOf(context).demands.some((demand) => isSameConstraint(demand.id, id));

export const meets = ({ failures }: Candidate, id: ConstraintId): boolean =>
  !failures.some(({ constraint }) => isSameConstraint(constraint, id));

/** The same groups with only some of their nodes. */
export function narrowed(
  candidates: readonly Candidate[],
  keeps: (node: NodeInfo) => boolean,
): Candidate[] {
  return candidates
    .map(({ failures, nodes }) => ({ failures, nodes: nodes.filter(keeps) }))
    .filter(({ nodes }) => nodes.length > 0);
}

/** A cordon also shows as a taint, and the anti-affinity between replicas shows from both sides. */
function repeats(failure: Failure, other: Failure): boolean {
  if (failure.kind === 'taint') {
    return other.kind === 'cordoned' && failure.taint.key === CORDON_TAINT.key;
  }
  if (failure.kind !== 'repelled' || other.kind !== 'anti-affinity') return false;
  return podsMatching(failure.term) === podsMatching(other.term);
}

export function reasonsOf(candidate: Candidate, context: ClusterContext): string[] {
  const { failures } = candidate;
  const distinct = failures.filter((failure) => !failures.some((other) => repeats(failure, other)));
  return [...new Set(distinct.map((failure) => describeFailure(failure, candidate, context)))];
}

/** The first reasons in one phrase, for a sentence. */
export function reasonsFor(candidate: Candidate, context: ClusterContext): string {
  const reasons = reasonsOf(candidate, context);
  const rest = reasons.length - MOST_REASONS_IN_SENTENCE;
  const shown = reasons.slice(0, MOST_REASONS_IN_SENTENCE).join('; ');
  return rest > 0 ? `${shown}; and ${rest} more` : shown;
}
