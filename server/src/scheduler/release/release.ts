// Places the workloads of a release together, once their running pods are set aside.
import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import { ClusterView } from '../../cluster/view';
import type { AdmittedPod } from '../../constraints/constraint';
import { traitsOf, type Failure } from '../../constraints/list';
import { once, sumOf } from '../../model/collections';
import type { Steps } from '../../model/steps';
import { Batch } from '../batch/batch';
import type { BatchItem, BatchOutcome } from '../batch/outcome';
import { nodesOf } from '../candidate';
import { withoutPodAffinity } from '../companions';
import { ownPodsOf, type OwnPod } from '../own-pods';
import { podsThatRun } from '../reach';
import { schedule } from '../schedule';
import type { ReleaseMember } from './member';
import { carefulOrders, isSameOrder, plainOrders, type PlacingOrder } from './orders';
import { quotaChargesOf, QuotaLedger, type QuotaCharges } from './quota-ledger';

export interface MemberOutcome<M> extends BatchOutcome {
  member: M;
  /** How many of its pods run when it is alone, and are known not to beside the others. */
  lost: number;
}

/** A release, placed in one order. */
export interface Attempt<M> {
  order: PlacingOrder<M>;
  outcomes: readonly MemberOutcome<M>[];
  batch: Batch;
  quotas: QuotaLedger;
  /** The cluster once the running pods of the release have gone. */
  start: Cluster;
  lost: number;
}

function bestFirst<M>(a: Attempt<M>, b: Attempt<M>): number {
  const costsOf = ({ lost, outcomes }: Attempt<M>): number[] => [
    Math.sign(lost),
    sumOf(outcomes, ({ left }) => left),
    -sumOf(outcomes, ({ nodes }) => nodes.length),
  ];
  const others = costsOf(b);
  return (
    costsOf(a)
      .map((cost, index) => cost - (others[index] ?? 0))
      .find(Boolean) ?? 0
  );
}

function lossOf({ wanted, left, isUnsure, item }: BatchOutcome, runningAlone: number): number {
  const mayRun = isUnsure ? (item.mostPods ?? wanted) : wanted - left;
  return Math.max(0, runningAlone - mayRun);
}

/** The nodes that only other pods may keep it off. */
function usableBy({ judgement }: ReleaseMember): readonly NodeInfo[] {
  const mayChange = (failure: Failure): boolean =>
    failure.kind === 'pod-affinity' || traitsOf(failure).variesByReplica(failure);
  const groups = judgement.candidates.filter(({ failures }) => failures.every(mayChange));
  return nodesOf(groups);
}

/** And makes no claim meanwhile, which would count against a quota. */
function needsExistingNode({
  judgement: { outlook, supply, pod },
  workload,
}: ReleaseMember): boolean {
  const hasClaims = Boolean(workload.claimTemplates?.length || pod.spec.volumes?.length);
  return outlook === 'pending' && supply.pools.length === 0 && !hasClaims;
}

export class ReleasePlacement<M extends ReleaseMember> {
  private readonly ownPodsOf = once(({ workload, view, judgement }: M) => {
    const kept = new Set(judgement.keptPods.map(({ name }) => name));
    return ownPodsOf(workload, view).filter(({ name }) => !kept.has(name));
  });
  private readonly runningAlone = new Map<M, number>();
  private readonly usableBy = once(usableBy);
  private readonly start: Cluster;
  private readonly charges: QuotaCharges;

  /** Those that are `passing` come to an end, so they give up their running pods and take no room. */
  constructor(
    private readonly cluster: Cluster,
    private readonly members: readonly M[],
    passing: readonly M[],
  ) {
    const all = [...members, ...passing];
    this.start = cluster.fork();
    const replaced: OwnPod[] = [];
    for (const pod of all.flatMap(this.ownPodsOf)) {
      // Selectors may overlap.
      if (!this.start.pods.groupOf(pod.name, pod.group.namespace)) continue;
      this.start.delete('Pod', pod.name, pod.group.namespace);
      replaced.push(pod);
    }
    this.charges = quotaChargesOf(all, replaced);
  }

  /** The best first. It stops once it knows whether all orders place all, some do, or none does. */
  *attempts(): Steps<Attempt<M>[]> {
    const attempts: Attempt<M>[] = [];
    const someLose = (): boolean => attempts.some(({ lost }) => lost > 0);
    const allLose = (): boolean => attempts.every(({ lost }) => lost > 0);
    const isNew = (order: PlacingOrder<M>): boolean =>
      !attempts.some((earlier) => isSameOrder(earlier.order, order));
    for (const order of plainOrders(this.members)) {
      if (isNew(order) && (allLose() || !someLose())) attempts.push(yield* this.attempt(order));
    }
    const losers = attempts[0]?.outcomes.filter(({ lost }) => lost > 0) ?? [];
    for (const order of carefulOrders(this.members, new Set(losers.map(({ member }) => member)))) {
      if (allLose() && isNew(order)) attempts.push(yield* this.attempt(order));
    }
    return attempts.sort(bestFirst);
  }

  /** Whether one pod of a passing member may get a node beside the rest. */
  leavesRoomFor(member: M, { batch, quotas }: Attempt<M>): boolean {
    return !quotas.exhaustedFor(member) && batch.mayTake(this.itemOf(member));
  }

  /** Whether it could owe its room to running pods of the others. */
  mayInherit(member: M): boolean {
    return this.members.some((other) => other !== member && this.ownPodsOf(other).length > 0);
  }

  /** Whether a member's update, which stalls today, completes once the others have had theirs. */
  *completesAfterOthers(member: M): Steps<boolean> {
    const others = this.members.filter((other) => other !== member);
    if (!others.some((other) => this.givesUpRoom(other))) return false;
    const rest = new ReleasePlacement(this.cluster, others, []);
    const { batch } = yield* rest.attempt({ members: others, preference: 'emptiest' });
    const { workload, view, platforms } = member;
    const afterOthers = new ClusterView(
      batch.cluster,
      view.namespace,
      view.declared,
      view.additions,
    );
    const { rollout } = yield* schedule(workload, afterOthers, platforms);
    return rollout?.outcome === 'completes';
  }

  private givesUpRoom(member: M): boolean {
    const { pod, replicas } = member.judgement;
    const held = (resource: string): number =>
      sumOf(this.ownPodsOf(member), ({ group }) => group.requests.get(resource) ?? 0);
    return [...pod.requests].some(([resource, each]) => each * replicas.wanted < held(resource));
  }

  private *attempt(order: PlacingOrder<M>): Steps<Attempt<M>> {
    const quotas = new QuotaLedger(this.charges);
    const items = order.members.map((member): BatchItem => {
      // An update replaces pods one by one, so they tend to stay where they are.
      const stay = order.preference === 'emptiest' ? this.ownPodsOf(member) : [];
      const homes = stay.flatMap(({ node }) => node ?? []);
      return { homes, mostPods: quotas.create(member), ...this.itemOf(member) };
    });
    const batch = new Batch(this.start, order.preference);
    const placed = yield* batch.place(items);
    const outcomes = order.members.flatMap((member, index) => {
      const outcome = placed[index];
      return outcome
        ? { member, lost: lossOf(outcome, podsThatRun(member.judgement)), ...outcome }
        : [];
    });
    // One loss that the others are sure to cause is enough.
    for (const outcome of outcomes
      .filter((each) => each.lost > 0)
      .sort((a, b) => b.lost - a.lost)) {
      const alone = yield* this.countAlone(outcome.member);
      outcome.lost = Math.min(outcome.lost, lossOf(outcome, alone));
      if (outcome.lost > 0) break;
    }
    const lost = sumOf(outcomes, (outcome) => outcome.lost);
    return { order, outcomes, batch, quotas, start: this.start, lost };
  }

  /** Counted as a batch counts, so that the others are blamed only for what they cause. */
  private *countAlone(member: M): Steps<number> {
    const known = this.runningAlone.get(member);
    if (known !== undefined) return known;
    const { pod, companions, withoutOwnPods } = member.judgement;
    const item = {
      ...this.itemOf(member),
      pod: companions.length > 0 ? withoutPodAffinity(pod) : pod,
    };
    const outcomes = yield* new Batch(withoutOwnPods).place([item]);
    const running = sumOf(outcomes, ({ wanted, left }) => wanted - left);
    this.runningAlone.set(member, running);
    return running;
  }

  private itemOf(member: M): BatchItem {
    const { workload, view, platforms } = member;
    return {
      workload,
      view,
      platforms,
      pod: this.podOf(member),
      usable: this.usableBy(member),
      isHopeless: this.usableBy(member).length === 0 && needsExistingNode(member),
      keptOn: member.judgement.keptPods.map(({ node }) => node),
    };
  }

  /** Where company from outside the release will be is not known, so it keeps the pod off no node. */
  private podOf({ judgement: { pod, companions } }: M): AdmittedPod {
    const comesAlong = companions.some(({ kind, name }) =>
      this.members.some(
        ({ workload }) => workload.kind === kind && workload.name === name && workload.replicas > 0,
      ),
    );
    return companions.length === 0 || comesAlong ? pod : withoutPodAffinity(pod);
  }
}
