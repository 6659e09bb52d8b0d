// The cluster's Pending pods by workload, each with its cause.
import type { Cluster } from '../cluster/cluster';
import type { PodGroup } from '../cluster/pod-group';
import type { Declared } from '../cluster/view';
import type { Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import { notChecked } from '../rules/not-checked';
import type { Span } from '../yaml/source';
import { judgeAdmittedPod, type Assessment } from './judge-workload';
import { causeOf, type Cause } from './pending/cause';
import { ManifestFinder } from './pending/manifests';
import type { RefusedWorkload } from './pending/refused-workloads';
import { sampleOf, type StuckWorkload } from './pending/stuck-workloads';
import type { Report } from './report';

export interface WaitingWorkloads {
  cluster: Cluster;
  stuck: readonly StuckWorkload[];
  refused: readonly RefusedWorkload[];
}

export interface PendingWorkload extends Cause {
  kind: string;
  name: string;
  namespace: string;
  pods: number;
  /** Admission refuses its pods, so none of them is Pending. */
  refused?: boolean;
  location?: Span;
  /** In place of `location`, when several manifests match the pods equally well. */
  candidates?: Span[];
}

/** Each pod that is judged costs a pass over all nodes. */
const MOST_JUDGED = 300;

/** Pods that differ only in labels which nothing reads get one verdict. */
function likenessOf(
  { template: { metadata, spec }, controller }: Workload,
  group: PodGroup,
  cluster: Cluster,
  hasProfiles: boolean,
): string {
  const readsLabels =
    hasProfiles ||
    spec.affinity?.podAffinity ||
    spec.affinity?.podAntiAffinity ||
    spec.topologySpreadConstraints ||
    cluster.pods.mayRepel(group.labels).length > 0;
  return JSON.stringify([
    group.namespace,
    controller,
    spec,
    metadata.annotations,
    readsLabels ? metadata.labels : undefined,
  ]);
}

function located(places: Span[]): Pick<PendingWorkload, 'location' | 'candidates'> {
  const [location, another] = places;
  if (another) return { candidates: places };
  return location ? { location } : {};
}

/** The pods are judged against the cluster as it is, without what the workspace has yet to apply. */
export function* explainPending(
  { cluster, stuck, refused }: WaitingWorkloads,
  declarations: Declared,
  reports: readonly Report[],
  mostJudged = MOST_JUDGED,
): Steps<PendingWorkload[]> {
  const manifests = new ManifestFinder(reports);
  const hasProfiles = cluster.list('FargateProfile').length > 0;
  const judged = new Map<string, Assessment>();
  const unexamined: Cause = {
    rule: notChecked.id,
    cause: `Not examined: more than ${mostJudged} different kinds of pod are Pending. \`schedlint pending\` examines all.`,
  };
  const pending: PendingWorkload[] = [];
  for (const waiting of stuck) {
    const { sample, ...entry } = waiting;
    const workload = sampleOf(waiting);
    const likeness = likenessOf(workload, sample.group, cluster, hasProfiles);
    if (!judged.has(likeness) && judged.size < mostJudged)
      judged.set(likeness, yield* judgeAdmittedPod(workload, cluster));
    const assessment = judged.get(likeness);
    const cause = assessment ? causeOf(waiting, assessment, declarations) : unexamined;
    const blamed = cause.rule === notChecked.id ? undefined : cause.rule;
    const places = manifests.placesOf(entry, sample.group.pattern, blamed);
    pending.push({ ...entry, ...cause, ...located(places) });
  }
  const neverMade = refused.map(({ pattern, assessment: _assessment, ...entry }) => ({
    ...entry,
    pods: 0,
    refused: true,
    ...located(manifests.placesOf(entry, pattern, entry.rule)),
  }));
  return [...pending, ...neverMade];
}
