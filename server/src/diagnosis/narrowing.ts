// Where one constraint narrows the nodes and another fails on those left, a finding names both.
import { traitsOf, type Failure } from '../constraints/list';
import { podsMatching } from '../constraints/pod-affinity/terms';
import { once } from '../model/collections';
import { formatRequirement } from '../model/selectors';
import { formatTaint, isSystemTaint } from '../model/taints';
import { amountOf } from '../model/words';
import { nodesOf, type Candidate } from '../scheduler/candidate';
import { supplierFor } from '../scheduler/supply';
import { poolLabelsOf } from './by-pool';
import { claimPlace } from './claim-places';
import { oncePerContext, type ClusterContext } from './context';
import type { FieldPlace } from './draft-finding';
import type { Diagnosis } from './nearest-miss';
import { entryAt, largestQuantity } from './places';
import { nearestFirst } from './ranking';
import { isKeptForOthers } from './reserved-nodes';
import { meets, reasonsFor } from './standings';
import { nameOf, nameOfAll, subjectOf, verb } from './wording';

export interface Narrowing {
  /** How the constraint that narrows fails on the nodes that it rules out. */
  by: Failure;
  /** Such as `its selector disk=ssd leaves only node a`. */
  clause: string;
  /** Absent when no line of the manifest states it. */
  place?: FieldPlace;
  /** What is said of the nearest miss holds for all that it leaves. */
  leavesOnlyAlike: boolean;
  /** The nodes that it leaves are all in the pool of the nearest miss. */
  leavesOnePool: boolean;
  /** It rules out every pool, and one of them would otherwise add a node for the pod. */
  stopsGrowth: boolean;
}

type Narrower = Pick<Narrowing, 'by' | 'place'> & { subject: string };

/** What the author chose comes before what the pod merely needs. */
const NARROWING_KINDS: readonly Failure['kind'][] = [
  'node-name',
  'label',
  'pod-affinity',
  'volume',
  'spread',
  'anti-affinity',
  'host-port',
  'resource',
];

/** Their own messages say what stops the pod on the nodes that they allow. */
const NAMES_BOTH_ITSELF: readonly Failure['kind'][] = [
  'node-name',
  'label',
  'pod-affinity',
  'volume',
  'spread',
];

function describeNarrower(by: Failure, context: ClusterContext): Narrower | undefined {
  const stated = (subject: string): Narrower => ({ by, subject, place: entryAt(context, by.path) });
  switch (by.kind) {
    case 'node-name':
      return stated('its nodeName');
    case 'label': {
      if (by.from === 'emptyTerm') return undefined;
      const wanted = formatRequirement(by.requirement);
      if (by.addedBy) return { by, subject: `the selector ${wanted} of ${by.addedBy}` };
      if (by.from === 'nodeSelector') return stated(`its selector ${wanted}`);
      const place = entryAt(context, [...by.path, 'key']);
      return { by, subject: `its node affinity for ${wanted}`, place };
    }
    case 'pod-affinity':
      return stated(`its affinity for a ${podsMatching(by.term)}`);
    case 'volume':
      return { by, subject: `its claim ${by.claim.name}`, place: claimPlace(by.claim, context) };
    case 'spread':
      return stated(`its spread over ${by.spread.topologyKey}`);
    case 'anti-affinity':
      return stated('its anti-affinity');
    case 'host-port':
      return stated(`its host port ${by.port.hostPort}`);
    case 'resource': {
      if (by.resource === 'pods') return undefined;
      const place = largestQuantity(context, by.resource)?.place;
      return { by, subject: `its request for ${amountOf(by.resource, by.wanted)}`, place };
    }
    default:
      return undefined;
  }
}

/** The constraint that the nearest miss meets, and that rules out nodes where `failure` is no trouble. */
function findNarrower(
  failure: Failure,
  { nearest, among }: Diagnosis,
  context: ClusterContext,
): Narrower | undefined {
  const spared = among.filter((candidate) => meets(candidate, failure.constraint));
  const theirFailures = new Set(nearestFirst(spared, context).flatMap(({ failures }) => failures));
  return [...theirFailures]
    .filter(({ constraint }) => meets(nearest, constraint))
    .flatMap((other) => describeNarrower(other, context) ?? [])
    .sort((a, b) => NARROWING_KINDS.indexOf(a.by.kind) - NARROWING_KINDS.indexOf(b.by.kind))[0];
}

function shareTaint(left: readonly Candidate[], failure: Failure, { nearest }: Diagnosis): boolean {
  if (failure.kind !== 'taint' || nearest.nodes.length < 2) return false;
  const taints = nearest.failures.filter(({ kind }) => kind === 'taint');
  return left.every(
    ({ pool, failures }) => !pool && taints.every((each) => failures.includes(each)),
  );
}

function findNarrowing(
  failure: Failure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): Narrowing | undefined {
  const { workload, judgement } = context;
  if (workload.controller === 'DaemonSet' || NAMES_BOTH_ITSELF.includes(failure.kind))
    return undefined;
  // The opening sentence then tells how far that pool can grow.
  if (supplierFor(judgement.supply, 1)) return undefined;
  const narrower = findNarrower(failure, diagnosis, context);
  if (!narrower) return undefined;

  const { by, subject, place } = narrower;
  const left = diagnosis.among.filter((candidate) => meets(candidate, by.constraint));
  const pools = diagnosis.among.filter(({ pool }) => pool);
  const isForNext = diagnosis.partial && traitsOf(by).variesByReplica(by);
  const isOnlySelectedAway = ({ failures }: Candidate): boolean =>
    failures.every(({ kind }) => kind === 'label');
  const willing = left.some(({ pool }) => pool) ? undefined : pools.find(isOnlySelectedAway);
  const stopsGrowth = by.kind === 'label' && willing !== undefined;
  const ruledOut = stopsGrowth ? `rules out ${nameOf(willing)} and ` : '';
  return {
    by,
    place,
    clause: `${subject} ${ruledOut}leaves only ${nameOfAll(left)}${isForNext ? ' for the next' : ''}`,
    leavesOnlyAlike: left.length === 1 || shareTaint(left, failure, diagnosis),
    leavesOnePool: left.every(({ pool }) => !pool) && poolLabelsOf(nodesOf(left)).size === 1,
    stopsGrowth,
  };
}

const narrowingsIn = oncePerContext((context) =>
  once((diagnosis: Diagnosis) =>
    once((failure: Failure) => findNarrowing(failure, diagnosis, context)),
  ),
);

/** Nothing when the failure alone explains why the pod is stuck. */
export function narrowingOf(
  failure: Failure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): Narrowing | undefined {
  const narrowingFor = narrowingsIn(context)(diagnosis);
  return narrowingFor(failure);
}

/** The nearest miss by name, or `that node` when the narrowing has just named it. */
export function nameOfNearest(
  failure: Failure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): string {
  const { nearest } = diagnosis;
  const narrowing = narrowingOf(failure, diagnosis, context);
  if (narrowing?.leavesOnlyAlike)
    return nearest.pool ? 'that pool' : verb(nearest, 'that node', 'those nodes');
  // A second count for the same pool would leave the reader asking about the rest.
  if (narrowing?.leavesOnePool && nearest.nodes.length > 1)
    return `the ${nearest.nodes.length} that suit it best`;
  return nameOf(nearest);
}

/** Why nodes that stand idle do not help, unless they are plainly for other work. */
export function whyNotOnTaintedNodes(
  { nearest, among }: Diagnosis,
  context: ClusterContext,
): string | undefined {
  const isOrdinaryTaint = (failure: Failure): boolean =>
    failure.kind === 'taint' && failure.lasting && !isSystemTaint(failure.taint);
  if (nearest.failures.some(({ kind }) => kind !== 'resource')) return undefined;
  const tainted = among.find(
    (candidate) =>
      candidate.failures.every(isOrdinaryTaint) && !isKeptForOthers(candidate, context),
  );
  const [failure] = tainted?.failures ?? [];
  if (!tainted || failure?.kind !== 'taint') return undefined;
  return `The taint ${formatTaint(failure.taint)} keeps it off ${nameOf(tainted)}.`;
}

/** What stops the pod on the nodes that the failed constraint allows, if it allows any. */
export function whyNotWhereAllowed(
  failure: Failure,
  { among }: Diagnosis,
  context: ClusterContext,
): string | undefined {
  const allowed = among.filter((candidate) => meets(candidate, failure.constraint));
  const [best] = nearestFirst(allowed, context);
  if (!best) return undefined;
  return `${subjectOf(best)} would do, but cannot take the pod (${reasonsFor(best, context)}).`;
}
