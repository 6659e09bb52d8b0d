// Picks the nodes, or the pool, that come nearest to taking a stuck pod. Each rule then words its
// own kind of failure.
import { picksNodes, type FailureOf } from '../constraints/failure';
import type { Failure } from '../constraints/list';
import type { LabelFailure } from '../constraints/node-affinity/node-affinity';
import { once } from '../model/collections';
import { takesPod, type Candidate } from '../scheduler/candidate';
import type { Judgement } from '../scheduler/judgement';
import { oncePerContext, type ClusterContext } from './context';
import type { Correction } from './label-corrections';
import { nearestFirst } from './ranking';
import { correctionsOf, leadsTo } from './slips';

export interface Diagnosis {
  nearest: Candidate;
  /** The groups from which the nearest was picked. */
  among: readonly Candidate[];
  /** No waiting would help on any node. */
  hopeless: boolean;
  /** Some replicas do get a node. */
  partial: boolean;
  /** The likely slips in a failed label requirement, those that lead to the nearest nodes first. */
  corrections(failure: LabelFailure): Correction[];
}

/** The pool that would grow, and what caps the replicas however much it does. */
export function cappedPool({ supply, replicas }: Judgement): Candidate | undefined {
  const { ceiling } = supply;
  const pool = supply.pools.find(takesPod)?.pool;
  if (!pool || !ceiling?.failure || replicas.wanted <= ceiling.replicas) return undefined;
  return { pool, nodes: [], failures: [ceiling.failure] };
}

/** A DaemonSet that targets no node has no pod, so only what its controller looks at matters. */
function asDaemonSetSeesIt(candidate: Candidate): Candidate {
  const failures = candidate.failures.filter(
    ({ constraint }) => picksNodes(constraint) || constraint.name === 'taints',
  );
  return { ...candidate, failures };
}

function stuckAmong({ judgement, workload }: ClusterContext): readonly Candidate[] {
  const { leftOver, candidates, replicas, supply } = judgement;
  const capped = cappedPool(judgement);
  if (capped) return [capped];
  if (workload.controller === 'DaemonSet') {
    return leftOver ?? (replicas.wanted > 0 ? [] : candidates.map(asDaemonSetSeesIt));
  }
  const pools = candidates.filter(({ pool }) => pool);
  // What a platform does not run at all has a rule of its own.
  const isUnsupported = ({ failures }: Candidate): boolean =>
    failures.some(({ kind }) => kind === 'unsupported');
  if (supply.claimed) return pools.filter((pool) => !isUnsupported(pool));
  if (leftOver) return [...leftOver, ...pools];
  return replicas.placed > 0 ? [] : candidates;
}

const canBeShared = ({ failures }: Candidate): boolean =>
  !failures.some(({ kind }) => kind === 'single-pod-node');

function diagnose(context: ClusterContext): Diagnosis | undefined {
  const { outlook, supply, replicas, claimFailures } = context.judgement;
  if (outlook === 'fits' || supply.awaitsClaim) return undefined;
  const all = stuckAmong(context).filter(canBeShared);
  const among = all.filter((candidate) => !takesPod(candidate));
  const hopeless = among.every(({ failures }) => failures.some(({ lasting }) => lasting));
  // Some node or pool takes the pod, so the cause is not with the nodes.
  if (among.length < all.length && (hopeless || claimFailures.length > 0)) return undefined;

  const [nearest] = nearestFirst(among, context);
  if (!nearest) return undefined;
  return {
    nearest,
    among,
    hopeless,
    partial: replicas.placed > 0 || outlook === 'partial',
    corrections(failure) {
      const rankOf = once((each: Correction) => (leadsTo(nearest, failure, each, context) ? 0 : 1));
      return correctionsOf(failure, context).toSorted((a, b) => rankOf(a) - rankOf(b));
    },
  };
}

/** Also when a pool or something unseen may yet take the pod. */
export const diagnosisOf = oncePerContext(diagnose);

/** Only for pods that are known to be stuck. */
export function nearestMiss(context: ClusterContext): Diagnosis | undefined {
  const { outlook } = context.judgement;
  return outlook === 'pending' || outlook === 'partial' ? diagnosisOf(context) : undefined;
}

/** For a pod that no known node takes, and that only a pool which cannot be seen could. */
export function nearestKnownMiss(context: ClusterContext): Diagnosis | undefined {
  const { outlook, supply, replicas } = context.judgement;
  const hangsOnUnseen = outlook === 'unknown' && supply.unknowns.length > 0;
  return hangsOnUnseen && replicas.placed === 0 ? diagnosisOf(context) : undefined;
}

/** The nearest miss's failures of one kind, each with the diagnosis. */
export function failuresOf<K extends Failure['kind']>(
  context: ClusterContext,
  kind: K,
): { failure: FailureOf<K>; diagnosis: Diagnosis }[] {
  const diagnosis = nearestMiss(context);
  if (!diagnosis) return [];
  return diagnosis.nearest.failures
    .filter((failure): failure is FailureOf<K> => failure.kind === kind)
    .map((failure) => ({ failure, diagnosis }));
}
