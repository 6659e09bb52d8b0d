import type { NodeInfo } from '../cluster/nodes';
import type { ClusterView } from '../cluster/view';
import { resolveClaims } from '../constraints/volumes/claims';
import { finish, type Steps } from '../model/steps';
import { barePod, type Workload } from '../model/workload';
import { admit, alreadyAdmitted, type Admission } from './admission/admit';
import { allowForUndecided } from './admission/undecided-additions';
import { nodesOf } from './candidate';
import type { Judgement } from './judgement';
import { withMultiAttach } from './multi-attach';
import { ownPodsOf, setAside, type OwnPod } from './own-pods';
import { placeWorkload } from './placement';
import { Preemptor } from './preemption';
import { Simulation } from './simulation';
import { keptPods } from './stateful-update';
import type { Platforms } from './supply';
import { judgeUpdate } from './update';
import { decide } from './verdict';

/** Judges one workload against a cluster or a fork: admission first, and then placement. */
export function* schedule(
  workload: Workload,
  view: ClusterView,
  platforms: Platforms,
): Steps<Judgement> {
  const injection = platforms.inject(workload.template);
  const admission = admit(workload, view, injection);
  yield;
  const judgement = yield* scheduleAdmitted(workload, admission, view, platforms);
  if (judgement.keptPods.length > 0) {
    const whole = { ...workload, updateStrategy: undefined };
    judgement.withoutPartition = yield* scheduleAdmitted(whole, admission, view, platforms);
  }
  return yield* allowForUndecided(judgement, admission.undecided ?? {}, view, (supposed) =>
    scheduleAdmitted(workload, admit(workload, view, injection, supposed), view, platforms),
  );
}

/** The same with another number of replicas, and without playing the update. */
export function scheduleScaled(
  workload: Workload,
  replicas: number,
  view: ClusterView,
  platforms: Platforms,
): Steps<Judgement> {
  const updateStrategy = { ...workload.updateStrategy, type: 'OnDelete' };
  const scaled = { ...workload, replicas, strategy: { type: 'Recreate' }, updateStrategy };
  return schedule(scaled, view, platforms);
}

function staysPending({ name, group }: OwnPod, view: ClusterView, platforms: Platforms): boolean {
  const pod = barePod(name, group.pattern);
  const admission = alreadyAdmitted(pod, view.namespace);
  return finish(scheduleAdmitted(pod, admission, view, platforms)).verdict === 'pending';
}

/** Judges the nodes, the replicas and the rollout of a workload whose pod admission has made. */
export function* scheduleAdmitted(
  workload: Workload,
  admission: Admission,
  view: ClusterView,
  platforms: Platforms,
): Steps<Judgement> {
  const { pod, quotaLimit } = admission;
  const ownPods = ownPodsOf(workload, view);
  const kept = keptPods(workload, ownPods);
  const keptNames = new Set(kept.map(({ name }) => name));
  const replaced = ownPods.filter(({ name }) => !keptNames.has(name));
  const firstNew = kept.length < workload.replicas ? kept.length : 0;
  const claims = resolveClaims(workload, firstNew, view);
  const { startupTaintKeys } = platforms;
  const subject = { pod, workload, claims: claims.claims, startupTaintKeys };
  const withoutReplaced = setAside(replaced, view);
  yield;
  const simulation = new Simulation(subject, withoutReplaced);
  yield;

  const mostPods = quotaLimit?.room ?? Infinity;
  const keptOn = kept.map(({ node }) => node);
  const request = { simulation, view, platforms, claimFailures: claims.failures, mostPods, keptOn };
  const placement = yield* placeWorkload(request);
  const { supply, wanted } = placement;
  const laterClaimFailures = placement.claimFailures ?? [];
  const claimFailures = claims.failures.length > 0 ? claims.failures : laterClaimFailures;
  const unread = [...admission.unread, ...claims.unread, ...simulation.unread];

  // A class that was not read could outrank any pod.
  const lacksPriority = unread.some(({ kind }) => kind === 'PriorityClass');
  const mayOutrank = (nodes: readonly NodeInfo[]): boolean =>
    lacksPriority && new Preemptor(simulation, { priority: Infinity }).helpsOn(nodes);
  const stuckOn = (): readonly NodeInfo[] =>
    placement.leftOver ? nodesOf(placement.leftOver) : placement.usable;
  const decision = decide({
    workload,
    admission,
    placement,
    claimFailures,
    likelyClaimFailures: claims.likelyFailures,
    unread,
    unknowns: simulation.unknowns,
    mayOutrank: () => lacksPriority && mayOutrank(stuckOn()),
  });

  const { victims = placement.victims, ...rollouts } = yield* judgeUpdate({
    simulation,
    view,
    platforms,
    quotaLimit,
    placement,
    decision,
    ownPods,
    mayOutrank,
    staysPending: (own) => staysPending(own, view, platforms),
  });
  const pools = supply.pools.map(({ pool, failures }) => ({ pool, failures, nodes: [] }));
  const isCutShort = mostPods > 0 && mostPods < wanted;
  const judgement: Judgement = {
    pod,
    refusals: admission.refusals,
    claimFailures,
    likelyClaimFailures: claims.likelyFailures,
    demands: simulation.demands,
    candidates: [...placement.candidates, ...pools],
    feasibleNodes: placement.feasibleNodes,
    chosenNodes: placement.nodes,
    evicts: decision.verdict === 'rejected' ? [] : victims,
    keptPods: kept,
    schedulerMessage: placement.schedulerMessage,
    replicas: { wanted, placed: placement.nodes.length },
    leftOver: placement.leftOver,
    supply,
    quotaLimit: isCutShort ? quotaLimit : undefined,
    companions: placement.companions,
    unread,
    withoutOwnPods: simulation.cluster,
    // V8 takes many times as long over fields that follow a spread.
    ...decision,
    ...rollouts,
  };
  return withMultiAttach(judgement, workload, view);
}
