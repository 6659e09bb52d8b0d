// The placement of a pod or workload that the cluster has, with no manifest at hand.
import type { Cluster } from '../../cluster/cluster';
import { ownerOf } from '../../cluster/owners';
import type { PodGroup } from '../../cluster/pod-group';
import { NOTHING_DECLARED } from '../../cluster/view';
import { nearestSpellings } from '../../model/spelling';
import { finish } from '../../model/steps';
import { listOf, sentences } from '../../model/words';
import type { SourcedObject, Span } from '../../yaml/source';
import { judgeAdmittedPod, type Assessment } from '../judge-workload';
import { placementReport, type PlacementOptions } from '../placement';
import type { PlacementReport } from '../placement-report';
import type { Report, Target } from '../report';
import { causeOf } from './cause';
import { refusedWorkloads } from './refused-workloads';
import { sampleOf } from './stuck-workloads';

export interface ObjectName {
  kind: string;
  name: string;
  namespace?: string;
}

/** `state` says what the pod that was judged is doing now, and why. */
export type ExplainedObject =
  { placement: PlacementReport; state: string; isWaiting: boolean } | { declined: string };

interface LivePod {
  group: PodGroup;
  pod: string;
  node: string;
}

/** Each kind, with kubectl's short name for it. */
const KINDS = [
  ['Pod', 'po'],
  ['Deployment', 'deploy'],
  ['StatefulSet', 'sts'],
  ['DaemonSet', 'ds'],
  ['ReplicaSet', 'rs'],
  ['Job', 'job'],
  ['CronJob', 'cj'],
  ['Rollout', 'ro'],
] as const;

const NOWHERE: Span = { file: '', start: 0, end: 0 };
const WITHOUT_TEXT: SourcedObject = {
  value: undefined,
  span: NOWHERE,
  duplicateKeys: [],
  locate: () => NOWHERE,
  edit: () => [],
};

/** Such as `pod/web-0` or `deployments.apps/web`, as kubectl takes and prints them. */
export function readObjectName(typed: string): ObjectName | undefined {
  const [, written = '', name] = /^([a-z]+)(?:\.[a-z.]+)?\/([^/]+)$/i.exec(typed) ?? [];
  const word = written.toLowerCase();
  const [kind] =
    KINDS.find(([each, short]) =>
      [each, `${each}s`, short].some((form) => form.toLowerCase() === word),
    ) ?? [];
  return kind && name && !/\.(ya?ml|json)$/.test(name) ? { kind, name } : undefined;
}

/** The names of this kind by which a pod is known. */
function namesOf(kind: string, { group, pod }: LivePod): string[] {
  if (kind === 'Pod') return [pod];
  const owners = [ownerOf(group), group.pattern.metadata.ownerReferences?.[0]];
  return owners.flatMap((owner) => (owner?.kind === kind ? owner.name : []));
}

function livePods({ pods }: Cluster): LivePod[] {
  return [...pods]
    .filter(({ terminating }) => !terminating)
    .flatMap((group) => [...pods.podsOf(group)].map(([pod, node]) => ({ group, pod, node })));
}

function tableOf(
  assessment: Assessment,
  { kind, name }: ObjectName,
  target: Target,
  options: PlacementOptions,
): PlacementReport {
  const judged = { ...assessment, kind, name, location: NOWHERE, object: WITHOUT_TEXT };
  const report: Report = {
    target,
    declarations: NOTHING_DECLARED,
    workloads: [judged],
    findings: [],
    textOf: () => '',
    judgeAgain: async () => undefined,
  };
  return placementReport(report, judged, options);
}

function judgeLivePod(
  { group, pod, node }: LivePod,
  cluster: Cluster,
): { assessment: Assessment; state: string } | { declined: string } {
  const { namespace, isDaemon } = group;
  const owner = ownerOf(group) ?? { kind: 'Pod', name: pod };
  const waiting = { ...owner, namespace, pods: 1, sample: { group, pod, size: 1 } };
  const sample = sampleOf(waiting);
  if (!node) {
    const assessment = finish(judgeAdmittedPod(sample, cluster));
    const { cause } = causeOf(waiting, assessment, NOTHING_DECLARED);
    return { assessment, state: `The pod ${pod} is Pending. ${cause}` };
  }
  const isOnNode = `The pod ${pod} is on node ${node}`;
  if (isDaemon) return { declined: `${isOnNode}, and a DaemonSet's pod can have no other.` };
  if (!cluster.coverage.hasPodConstraints)
    return {
      declined: `${isOnNode}. An earlier release saved the snapshot without its constraints, so save it again.`,
    };
  const fork = cluster.fork();
  fork.delete('Pod', pod, namespace);
  const template = { ...sample.template, spec: { ...sample.template.spec, nodeName: undefined } };
  const assessment = finish(judgeAdmittedPod({ ...sample, template }, fork));
  return {
    assessment,
    state: `${isOnNode}. The table shows where it could go if it were made again.`,
  };
}

function whyNotFound(
  { kind, name, namespace }: ObjectName,
  pods: readonly LivePod[],
  { coverage }: Cluster,
): string {
  const [near] = nearestSpellings(name, new Set(pods.flatMap((each) => namesOf(kind, each))));
  const what = kind === 'Pod' ? `pod ${name}` : `pods of a ${kind} ${name}`;
  const isUnread = !coverage.covers('Pod', namespace);
  return sentences(
    `The cluster shows no ${what}${namespace ? ` in namespace ${namespace}` : ''}.`,
    near ? `Did you mean ${near}?` : isUnread && 'Not all of its pods were read.',
  );
}

/** A workload is shown by one of its pods: one that is Pending, else one that is refused, else one that runs. */
export function explainObject(
  wanted: ObjectName,
  target: Target & { cluster: Cluster },
  options: PlacementOptions,
): ExplainedObject {
  const { cluster, contextNamespace = 'default' } = target;
  const isInScope = ({ namespace }: { namespace: string }) =>
    (wanted.namespace ?? namespace) === namespace;
  const inScope = livePods(cluster).filter(({ group }) => isInScope(group));
  const pods = inScope.filter((each) => namesOf(wanted.kind, each).includes(wanted.name));
  const refused = refusedWorkloads(
    target,
    (each) => isInScope(each) && each.kind === wanted.kind && each.name === wanted.name,
  );
  const homes = [
    ...new Set([...pods.map(({ group }) => group), ...refused].map(({ namespace }) => namespace)),
  ];
  const home = homes.length === 1 ? homes[0] : homes.find((each) => each === contextNamespace);
  if (homes.length === 0) return { declined: whyNotFound(wanted, inScope, cluster) };
  if (home === undefined)
    return {
      declined: `${listOf(homes.sort())} each have a ${wanted.kind} ${wanted.name}. Choose one with --namespace.`,
    };

  const own = pods.filter(({ group }) => group.namespace === home);
  const pending = own.find(({ node }) => !node);
  const refusal = pending ? undefined : refused.find(({ namespace }) => namespace === home);
  const sample = pending ?? own[0];
  const judged = refusal
    ? { assessment: refusal.assessment, state: `Its next pod is not created. ${refusal.cause}` }
    : sample && judgeLivePod(sample, cluster);
  if (!judged || 'declined' in judged)
    return judged ?? { declined: whyNotFound(wanted, inScope, cluster) };
  const placement = tableOf(judged.assessment, wanted, target, options);
  return { placement, state: judged.state, isWaiting: Boolean(pending ?? refusal) };
}
