// The workloads that edited pools would strand, by the difference that is to blame.
import type { Cluster } from '../../cluster/cluster';
import type { Declared } from '../../cluster/view';
import type { Failure } from '../../constraints/list';
import { readingWithoutText } from '../../manifest/reading';
import { groupBy } from '../../model/collections';
import type { Steps } from '../../model/steps';
import { formatTaint } from '../../model/taints';
import { canonicalKey, ZONE_LABEL } from '../../model/well-known-labels';
import type { Workload } from '../../model/workload';
import { describesInstance } from '../../platforms/karpenter/labels';
import { declaringPools, type PoolChange } from '../../platforms/pool-change';
import type { PoolDifference } from '../../platforms/pool-differences';
import {
  strandedWorkloads,
  whatIsStranded,
  whyNotOnNewNodes,
} from '../../rules/stranded-workloads';
import { takesPod } from '../../scheduler/candidate';
import { podsLeft } from '../../scheduler/drain/drain';
import type { Judgement } from '../../scheduler/judgement';
import { ownGroups } from '../../scheduler/own-pods';
import type { TextFinding } from '../../yaml/source';
import { judgeWorkload } from '../judge-workload';
import { clusterContextOf, type Target } from '../report';
import { whyPodsAreUnknown } from './notes';
import { play, type PlayedScenario } from './scenario';
import { workloadOf } from './summary';

export interface PoolFinding extends Pick<TextFinding, 'rule' | 'severity' | 'message'> {
  change: PoolChange;
  difference: PoolDifference;
}

export interface PoolSurroundings {
  target: Target & { cluster: Cluster };
  /** What is applied with the pools. */
  declared: Declared;
  /** The workloads in the rest of the repository. */
  distant: readonly Workload[];
}

/** A workload that relied on one changed pool. */
interface Stranding {
  name: string;
  change: PoolChange;
  /** After the change. */
  judgement: Judgement;
  isCertain: boolean;
}

const nameOf = ({ kind, namespace, name }: Record<'kind' | 'namespace' | 'name', string>): string =>
  `${kind} ${namespace}/${name}`;

const fitOf = ({ named }: PoolChange, { supply }: Judgement) =>
  supply.pools.find(({ pool }) => pool.kind === named.kind && pool.name === named.name);

function* running(played: PlayedScenario, changes: readonly PoolChange[]): Steps<Stranding[]> {
  const changeOfNode = new Map(
    changes.flatMap((change) => change.replaced.map(({ name }) => [name, change] as const)),
  );
  const found: Stranding[] = [];
  for (const move of played.moves.filter(({ outcome }) => outcome.left > 0)) {
    const name = nameOf(workloadOf(move));
    const { judgement } = played.causes.of(move);
    // A pod that was evicted for a higher priority ran on no replaced node.
    const fallback = changes.find(({ replaced }) => replaced.length > 0);
    const blamed = podsLeft(move).flatMap(
      ({ node }) => changeOfNode.get(node.name) ?? fallback ?? [],
    );
    for (const change of new Set(blamed)) {
      found.push({ name, change, judgement, isCertain: !move.outcome.isUnsure });
    }
    yield;
  }
  return found;
}

function* judge(workload: Workload, target: Target, declared: Declared) {
  const reading = readingWithoutText(workload);
  const assessment = yield* judgeWorkload(reading, target, declared);
  return { name: nameOf(assessment), judgement: clusterContextOf(assessment)?.judgement };
}

const runsWhole = (judgement: Judgement | undefined): boolean =>
  judgement?.verdict === 'fits' || judgement?.verdict === 'on-demand';

function reliesOn(change: PoolChange, before: Judgement): boolean {
  const fit = fitOf(change, before);
  const replaced = new Set(change.replaced.map(({ name }) => name));
  return (fit && takesPod(fit)) || before.feasibleNodes.some(({ name }) => replaced.has(name));
}

/** Each is judged alone, before the change and after it. `unharmed` are those that run after it. */
function* declaredOnes(
  played: PlayedScenario,
  changes: readonly PoolChange[],
  { target, declared, distant }: PoolSurroundings,
): Steps<{ found: Stranding[]; unharmed: Set<string> }> {
  const near = new Set(declared.workloads({}));
  // Far from its overlays, a manifest says less than the pods that it made.
  const notRunning = distant.filter((workload) => ownGroups(workload, target.cluster).length === 0);
  const withOldPools = declaringPools(changes, [], declared);
  const found: Stranding[] = [];
  const unharmed = new Set<string>();
  for (const workload of [...near, ...notRunning]) {
    if (workload.controller === 'DaemonSet' || workload.replicas === 0) continue;
    const before = yield* judge(workload, target, withOldPools);
    const namespace = before.judgement?.pod.namespace;
    const changed = { ...target, cluster: played.emptied.cluster, namespace };
    const { name, judgement } = yield* judge(
      workload,
      changed,
      played.emptied.declared ?? declared,
    );
    if (runsWhole(judgement) && near.has(workload)) unharmed.add(name);
    if (!before.judgement || !runsWhole(before.judgement) || !judgement || runsWhole(judgement))
      continue;
    const isCertain = judgement.verdict !== 'unknown';
    for (const change of changes) {
      if (reliesOn(change, before.judgement)) found.push({ name, change, judgement, isCertain });
    }
  }
  return { found, unharmed };
}

function explains(difference: PoolDifference, failure: Failure): boolean {
  if (difference.about === 'limits') return failure.kind === 'pool';
  if (difference.about === 'taint') {
    return failure.kind === 'taint' && formatTaint(failure.taint) === formatTaint(difference.taint);
  }
  if (difference.about !== 'label') return false;
  if (failure.kind === 'label') return canonicalKey(failure.requirement.key) === difference.key;
  if (failure.kind === 'resource') return describesInstance(difference.key);
  const isAboutPlaces = ['volume', 'spread', 'anti-affinity', 'repelled'].includes(failure.kind);
  return isAboutPlaces && difference.key === ZONE_LABEL;
}

/** Each difference that keeps the pods off the new nodes, or else the one that takes their old nodes. */
function blame(stranding: Stranding) {
  const { change, judgement } = stranding;
  const { differences } = change;
  const own = fitOf(change, judgement)?.failures ?? [];
  const ceiling = judgement.supply.ceiling?.failure;
  const failures = own.length === 0 && ceiling ? [ceiling] : own;
  const explained = failures.flatMap((failure) => {
    const difference = differences.find((each) => explains(each, failure));
    return difference ? [{ ...stranding, difference, failure }] : [];
  });
  if (explained.length > 0) return explained;
  const difference = differences.find(({ outdated }) => outdated.length > 0) ?? differences[0];
  // Doubt about pods that the new nodes may well take is not worth a finding.
  if (!difference || (!stranding.isCertain && failures.length === 0)) return [];
  return [{ ...stranding, difference, failure: failures[0] }];
}

function unjudgedPods(changes: readonly PoolChange[], why: string): PoolFinding[] {
  return changes.flatMap((change): PoolFinding[] => {
    const difference = change.differences.find(({ outdated }) => outdated.length > 0);
    const message = `This change replaces nodes, and what runs on them is not checked. ${why}`;
    return difference
      ? [{ change, difference, rule: 'not-checked', severity: 'info', message }]
      : [];
  });
}

/** One for each difference, and each sort of failure that it causes. */
export function* poolFindings(
  changes: readonly PoolChange[],
  surroundings: PoolSurroundings,
): Steps<PoolFinding[]> {
  const { target, declared } = surroundings;
  const played = yield* play({ without: [], changes }, target.cluster, { declared });
  const obstacle = whyPodsAreUnknown(target.cluster);
  const { found, unharmed } = yield* declaredOnes(played, changes, surroundings);
  const ofRunning = obstacle ? [] : yield* running(played, changes);
  // A manifest that is applied with the pool may be the cure, but it makes no room.
  const isCured = ({ name, failure }: ReturnType<typeof blame>[number]): boolean =>
    unharmed.has(name) && (failure?.kind === 'taint' || failure?.kind === 'label');
  const blamed = [...ofRunning, ...found].flatMap(blame).filter((each) => !isCured(each));

  const findings = obstacle ? unjudgedPods(changes, obstacle) : [];
  for (const ofDifference of groupBy(blamed, ({ difference }) => difference).values()) {
    const certain = ofDifference.filter(({ isCertain }) => isCertain);
    const told = certain.length > 0 ? certain : ofDifference;
    const byReason = groupBy(told, ({ failure }) => failure?.kind);
    for (const [first, ...others] of byReason.values()) {
      if (!first) continue;
      const { change, difference, isCertain, failure } = first;
      const names = [...new Set([first, ...others].map(({ name }) => name))];
      const message = `${whatIsStranded(names, isCertain, change)} ${whyNotOnNewNodes(failure, change)}`;
      const severity = isCertain ? 'warning' : 'info';
      findings.push({ change, difference, rule: strandedWorkloads.id, severity, message });
    }
  }
  return findings;
}
