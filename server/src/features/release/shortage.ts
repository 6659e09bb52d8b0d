// Words what a release is short of.
import type { FailureOf } from '../../constraints/failure';
import type { Failure } from '../../constraints/list';
import { runningTermMatches } from '../../constraints/pod-affinity/terms';
import { portsConflict } from '../../constraints/ports/host-ports';
import { claimUsesOf } from '../../constraints/volumes/claim-uses';
import { bottleneckOf, describeBottleneck } from '../../diagnosis/bottleneck';
import { claimPlace } from '../../diagnosis/claim-places';
import type { ClusterContext } from '../../diagnosis/context';
import { entryAt, replicasPlace } from '../../diagnosis/places';
import { domainName } from '../../diagnosis/wording';
import { sumOf } from '../../model/collections';
import { hostPortsOf } from '../../model/containers';
import { podTermPath, requiredPodTerms } from '../../model/pod-terms';
import { toAmount } from '../../model/quantity';
import { capitalise, plural, withUnit } from '../../model/words';
import { meaningOf } from '../../scheduler/admission/resource-quota';
import type { QuotaAccount } from '../../scheduler/release/quota-ledger';
import type { Attempt } from '../../scheduler/release/release';
import type { Member } from './members';
import {
  Contest,
  nameOfWorkload,
  requestShare,
  total,
  type OutcomeInRelease,
  type Share,
} from './shares';

/** Each text is one sentence. */
export interface Shortage {
  why: string;
  advice: string;
  shares: Share[];
}

const lowerWhat = (resource: string): string =>
  resource === 'pods' ? 'Run fewer replicas' : 'Lower the requests or the replicas';

function whoNeeds(shares: readonly Share[], { outcomes }: Attempt<Member>): string {
  const areAll = sumOf(shares, ({ pods }) => pods) === sumOf(outcomes, ({ wanted }) => wanted);
  return areAll ? 'They need' : 'Some of them need';
}

function quotaShortage(account: QuotaAccount, attempt: Attempt<Member>): Shortage {
  const { outcomes, quotas } = attempt;
  const { quota, namespace, entry, left } = account;
  const { resource = entry, side } = meaningOf(entry) ?? {};
  const shares = outcomes.flatMap(({ member, wanted }) => {
    const charge = quotas.chargesOf(member).find((each) => each.account === account);
    return charge
      ? requestShare(member, wanted, toAmount(resource, charge.perPod), resource, side)
      : [];
  });
  const [needed, free] = [sumOf(shares, ({ amount }) => amount), toAmount(resource, left)];
  const name = `ResourceQuota ${quota.metadata.name} in namespace ${namespace}`;
  const show = (amount: number): string => total(resource, amount, withUnit);
  return {
    why:
      resource === 'pods'
        ? `${name} counts ${needed} of them, and has room for ${free}.`
        : `${whoNeeds(shares, attempt)} ${show(needed)} of ${entry}; ${name} leaves them ${show(free)}.`,
    advice: `${side === 'limits' ? 'Lower the limits or the replicas' : lowerWhat(resource)}, or raise the quota.`,
    shares,
  };
}

function resourceShortage(resource: string, contest: Contest): Shortage {
  const { attempt, stuck, bottleneck } = contest;
  const { nodes, pool } = bottleneck;
  const requestOf = ({ judgement }: Member): number => judgement.pod.requests.get(resource) ?? 0;
  const shares = contest.shares((member, pods) =>
    requestOf(member) > 0 ? requestShare(member, pods, requestOf(member), resource) : undefined,
  );
  const needed = sumOf(shares, ({ amount }) => amount);
  const evicted = attempt.outcomes
    .flatMap((outcome) => outcome.evicted)
    .filter(({ node }) => nodes.includes(node));
  const free =
    sumOf(nodes, (node) => Math.max(0, attempt.start.freeOn(node, resource))) +
    sumOf(evicted, ({ group }) => group.requests.get(resource) ?? 0);
  const onNodes = `the nodes that they can use have ${total(resource, free, withUnit)} free`;
  const pieces =
    free >= needed &&
    `, but none has ${withUnit(resource, requestOf(stuck.member))} left for ${nameOfWorkload(stuck.member.workload)}`;
  const ofPool = pool && `${pool.name} ${pool.failure.why}`;
  const supply = [nodes.length > 0 && `${onNodes}${pieces || ''}`, ofPool].filter(Boolean);
  return {
    why: `${whoNeeds(shares, attempt)} ${total(resource, needed)}; ${supply.join(', and ')}.`,
    advice: pool?.failure.advice ?? `${lowerWhat(resource)}, or add nodes.`,
    shares,
  };
}

function portShortage({ port }: FailureOf<'host-port'>, contest: Contest): Shortage {
  const holders = (member: ClusterContext) =>
    hostPortsOf(member.judgement.pod.spec).filter((each) => portsConflict(each.port, port));
  const shares = contest.shares((member, pods) => {
    const [held] = holders(member);
    const field = member.judgement.pod.spec.hostNetwork ? 'containerPort' : 'hostPort';
    const words = `asks for it on ${plural(pods, 'node')}`;
    return (
      held && { member, pods, amount: pods, place: entryAt(member, [...held.path, field]), words }
    );
  });
  const holding = contest.attempt.outcomes.filter(({ member }) => holders(member).length > 0);
  const free = sumOf(holding, (outcome) => contest.placedHere(outcome) + outcome.onDemand);
  const needed = sumOf(shares, ({ amount }) => amount);
  return {
    why: `${whoNeeds(shares, contest.attempt)} host port ${port.hostPort} on ${plural(needed, 'node')}; it is free on ${free} that they can use.`,
    advice: 'Give each workload a port of its own, run fewer replicas, or add nodes.',
    shares,
  };
}

function apartShortage(
  { term }: FailureOf<'anti-affinity' | 'repelled'>,
  contest: Contest,
): Shortage {
  const stuck = contest.stuck.member;
  const repelling = ({ judgement: { pod }, view }: Member, { judgement }: Member): number =>
    requiredPodTerms(pod.spec, 'podAntiAffinity').findIndex((each) =>
      runningTermMatches(each, pod.namespace, judgement.pod, view),
    );
  const shares = contest.shares((member, pods) => {
    const against = member === stuck ? contest.attempt.order.members : [stuck];
    const index = against.map((other) => repelling(member, other)).find((each) => each >= 0);
    if (index === undefined && member !== stuck && repelling(stuck, member) < 0) return undefined;
    const path =
      index === undefined ? undefined : [...podTermPath('podAntiAffinity', index), 'topologyKey'];
    const place = path ? entryAt(member, path) : replicasPlace(member);
    return { member, pods, amount: pods, place, words: `has ${plural(pods, 'pod')} to keep apart` };
  });
  const domain = domainName(term.topologyKey);
  return {
    why: `Anti-affinity keeps them apart, and leaves no ${domain} for ${plural(contest.stuck.left, 'pod')} of ${nameOfWorkload(stuck.workload)}.`,
    advice: 'Make the anti-affinity preferred, run fewer replicas, or add nodes.',
    shares,
  };
}

function claimShortage(why: string, advice: string, { outcomes }: Attempt<Member>): Shortage {
  const shares = outcomes.flatMap(({ member, wanted }) => {
    const uses = claimUsesOf(member.workload);
    const amount = sumOf(uses, ({ blueprint }) => (blueprint ? wanted : 1));
    const words = `uses ${plural(amount, 'claim')}`;
    return uses[0]
      ? { member, pods: wanted, amount, place: claimPlace(uses[0], member), words }
      : [];
  });
  return { why, advice, shares };
}

function volumeShortage(
  { claim, reason }: FailureOf<'volume'>,
  { attempt, stuck }: Contest,
): Shortage {
  const left = `${plural(stuck.left, 'pod')} of ${nameOfWorkload(stuck.member.workload)}`;
  if (reason === 'in-use') {
    const why = `The claim ${claim.name} is ReadWriteOncePod, so it is in use for ${left}.`;
    return claimShortage(why, 'Give each workload a claim of its own.', attempt);
  }
  if (reason === 'attach-limit') {
    const why = `They have more volumes than the nodes can attach, which leaves out ${left}.`;
    return claimShortage(why, 'Add nodes, or run fewer replicas.', attempt);
  }
  const why = `They take all the free volumes that suit, and none is left for ${left}.`;
  return claimShortage(why, 'Add volumes, or run fewer replicas.', attempt);
}

function otherShortage(
  failure: Failure | undefined,
  { stuck: { member, left } }: Contest,
): Shortage {
  const place = failure ? entryAt(member, failure.path) : replicasPlace(member);
  return {
    why: `${nameOfWorkload(member.workload)} is ${plural(left, 'pod')} short, as ${describeBottleneck(failure)}.`,
    advice: 'Run fewer replicas, or add nodes.',
    shares: [{ member, pods: left, amount: left, place, words: `is ${plural(left, 'pod')} short` }],
  };
}

/** Why the workload that loses most in this attempt does. */
export function shortageOf(stuck: OutcomeInRelease, attempt: Attempt<Member>): Shortage {
  const { member, wanted, left, item } = stuck;
  const account = wanted - left === item.mostPods && attempt.quotas.exhaustedFor(member);
  if (account) return quotaShortage(account, attempt);
  const { candidates, claimFailures } = stuck.impasse();
  const refusal = claimFailures[0]?.refusal;
  if (refusal) {
    const why = `${capitalise(refusal.why)} for the claim ${claimFailures[0]?.name}, once the others are made.`;
    return claimShortage(why, 'Ask for less storage, or raise the quota.', attempt);
  }
  const bottleneck = bottleneckOf(candidates, member.judgement.feasibleNodes);
  const contest = new Contest(attempt, stuck, bottleneck);
  const { failure, pool } = bottleneck;
  switch (failure?.kind) {
    case 'resource':
      return resourceShortage(failure.resource, contest);
    case 'host-port':
      return portShortage(failure, contest);
    case 'anti-affinity':
    case 'repelled':
      return apartShortage(failure, contest);
    case 'volume':
      return volumeShortage(failure, contest);
    default:
      return !failure && pool
        ? resourceShortage(limitedResource(stuck), contest)
        : otherShortage(failure, contest);
  }
}

/** What the stuck workload uses most of its pool's limits of. */
function limitedResource({ member: { judgement } }: OutcomeInRelease): string {
  const { requests } = judgement.pod;
  const [fit] = judgement.supply.pools.filter(({ limits }) => limits);
  const byRequest = (fit?.limits ?? []).filter(({ resource }) => requests.get(resource));
  const amounts =
    byRequest.length > 0
      ? byRequest.map(({ resource, left }) => [resource, left] as const)
      : [...(fit?.pool.largest?.() ?? [])];
  const shareOf = ([resource, amount]: readonly [string, number]): number =>
    (requests.get(resource) ?? 0) / amount;
  return amounts.sort((a, b) => shareOf(b) - shareOf(a))[0]?.[0] ?? 'pods';
}
