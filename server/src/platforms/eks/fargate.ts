// EKS Fargate: a profile claims a pod by its namespace and labels, and the pod then runs there or nowhere.
import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import type { ClusterView } from '../../cluster/view';
import type { AdmittedPod } from '../../constraints/constraint';
import type { Failure } from '../../constraints/list';
import {
  selectedValues,
  type NodeRequirement,
  type PodWithSelectors,
} from '../../constraints/node-affinity/requirements';
import type { Unknown } from '../../constraints/unknown';
import type { Labels } from '../../model/objects';
import type { FargateProfile } from '../../model/platform-objects';
import { acceptsValue, labelOf } from '../../model/selectors';
import { FARGATE_TAINT_KEY } from '../../model/taints';
import { isTemplated } from '../../model/templated';
import {
  ARCH_LABEL,
  canonicalKey,
  OS_LABEL,
  REGION_LABEL,
  ZONE_LABEL,
} from '../../model/well-known-labels';
import type { Workload } from '../../model/workload';
import { shell } from '../../model/words';
import { daemonTargets } from '../../scheduler/daemons';
import { ceilingOver, fitTemplate } from '../../scheduler/new-nodes';
import type { PreparedPod, Supply } from '../../scheduler/supply';
import { openTemplate } from '../cloud-nodes';
import { exportHint } from '../export-hint';
import {
  describeSize,
  LARGEST_POD,
  unmetRequirements,
  unsupportedOnFargate,
} from './fargate-limits';

export const PROFILE_LABEL = 'eks.amazonaws.com/fargate-profile';
/** A label and taint of Fargate's nodes, and the annotation that keeps a pod off them. */
export const COMPUTE_TYPE = FARGATE_TAINT_KEY;
export const FARGATE_POOL_KIND = 'Fargate profile';

export interface PodIdentity {
  namespace: string;
  labels?: Labels;
  annotations?: Labels;
}

/** How far a pod is from one selector of a profile. */
export interface SelectorMatch {
  profile: string;
  /** The selector's pattern. */
  namespace: string;
  inNamespace: boolean;
  /** The selector's labels that the pod lacks, as patterns. */
  missing: [key: string, value: string][];
}

/** `*` stands for any text and `?` for one character. Only the last `*` is retried, so that no pattern is slow. */
export function matchesWildcard(pattern: string, text: string): boolean {
  let at = 0;
  let position = 0;
  let lastStar: { at: number; position: number } | undefined;
  while (position < text.length) {
    if (pattern[at] === '*') {
      at += 1;
      lastStar = { at, position };
    } else if (pattern[at] === '?' || pattern[at] === text[position]) {
      at += 1;
      position += 1;
    } else if (lastStar) {
      lastStar.position += 1;
      ({ at, position } = lastStar);
    } else {
      return false;
    }
  }
  return /^\**$/.test(pattern.slice(at));
}

export function matchSelectors(
  { metadata, spec }: FargateProfile,
  { namespace, labels = {} }: PodIdentity,
): SelectorMatch[] {
  const has = ([key, value]: [string, string]): boolean =>
    Object.entries(labels).some(
      (label) => matchesWildcard(key, label[0]) && matchesWildcard(value, label[1]),
    );
  return (spec?.selectors ?? []).map((selector) => ({
    profile: metadata.name,
    namespace: selector.namespace,
    inNamespace: matchesWildcard(selector.namespace, namespace),
    missing: Object.entries(selector.labels ?? {}).filter((label) => !has(label)),
  }));
}

/** The profiles whose selectors match the pod, in the order in which they win. */
const matchingProfiles = (view: ClusterView, pod: PodIdentity): FargateProfile[] =>
  view
    .list('FargateProfile')
    .filter((profile) =>
      matchSelectors(profile, pod).some(
        ({ inNamespace, missing }) => inNamespace && missing.length === 0,
      ),
    );

export const isPinnedToEc2 = ({ annotations }: PodIdentity): boolean =>
  labelOf(annotations, COMPUTE_TYPE) === 'ec2';

/** The profile that claims a pod, if one does. */
export function claimingProfile(view: ClusterView, pod: PodIdentity): FargateProfile | undefined {
  const chosen = labelOf(pod.labels, PROFILE_LABEL);
  return isPinnedToEc2(pod)
    ? undefined
    : matchingProfiles(view, pod).find(
        ({ metadata }) => chosen === undefined || metadata.name === chosen,
      );
}

export const identityOf = ({ namespace, labels, metadata }: AdmittedPod): PodIdentity => ({
  namespace,
  labels,
  annotations: metadata.annotations,
});

export const isFargateNode = ({ forOnePod, labels }: NodeInfo): boolean =>
  forOnePod || labels[COMPUTE_TYPE] === 'fargate';

/** Whether the cluster has Fargate nodes, and whether it has others. */
export function nodeKinds({ nodes }: Cluster): { fargate: boolean; other: boolean } {
  return { fargate: nodes.some(isFargateNode), other: !nodes.every(isFargateNode) };
}

/** The Fargate nodes for which a DaemonSet's controller makes a pod. */
export function fargateTargets(workload: Workload, cluster: Cluster): NodeInfo[] {
  if (workload.controller !== 'DaemonSet' || !cluster.memo(nodeKinds).fargate) return [];
  return daemonTargets(workload, cluster).filter(({ forOnePod }) => forOnePod);
}

export const selectsFargate = (pod: PodWithSelectors): boolean =>
  selectedValues(pod, COMPUTE_TYPE).includes('fargate');

export const awaitsFargateProfile = (pod: AdmittedPod, view: ClusterView): boolean =>
  selectsFargate(pod) && view.list('FargateProfile').length > 0;

/** What the pod asks of a node that Fargate's nodes do not have. The OS and architecture are refused outright, and left out here. */
export const foreignRequirements = (pod: PodWithSelectors): NodeRequirement[] =>
  unmetRequirements(pod, ({ requirement }) => {
    const key = canonicalKey(requirement.key);
    if (
      [OS_LABEL, ARCH_LABEL, ZONE_LABEL, REGION_LABEL].includes(key) ||
      key.startsWith('topology.k8s.aws/')
    )
      return false;
    return !acceptsValue(requirement, key === COMPUTE_TYPE ? 'fargate' : undefined);
  });

export function fargateClaim(prepared: PreparedPod, view: ClusterView): Supply | undefined {
  const profile = claimingProfile(view, identityOf(prepared.pod));
  if (!profile) return undefined;
  // Of the scheduler's constraints, only a claim that other pods hold follows a pod to Fargate.
  const isClaimInUse = (failure: Failure | undefined): boolean =>
    failure?.kind === 'volume' && failure.reason === 'in-use';
  const onAnyNode = fitTemplate(openTemplate(view.cluster), prepared);
  const failures = [
    ...unsupportedOnFargate(prepared, view),
    ...onAnyNode.failures.filter(isClaimInUse),
  ];
  const ceiling = ceilingOver([onAnyNode], prepared);
  const labels = new Map([
    [COMPUTE_TYPE, ['fargate']],
    [OS_LABEL, ['linux']],
    [ARCH_LABEL, ['amd64']],
  ]);
  const pool = {
    kind: FARGATE_POOL_KIND,
    name: profile.metadata.name,
    labels,
    taints: [],
    largest: () => LARGEST_POD,
    note: describeSize(prepared.pod.requests),
  };
  return {
    pools: [{ pool, failures, room: failures.length === 0 ? Infinity : 0 }],
    claimed: true,
    unknowns: [],
    ceiling: isClaimInUse(ceiling?.failure) ? ceiling : undefined,
  };
}

/** A label whose value is filled in later may turn out to be the one that a profile wants. */
function templatedLabelUnknowns(pod: PodIdentity, view: ClusterView): Unknown[] {
  const open = Object.entries(pod.labels ?? {})
    .filter(([, value]) => isTemplated(value))
    .map(([key]) => key);
  const openKeyFor = ([pattern]: [string, string]): string | undefined =>
    open.find((key) => matchesWildcard(pattern, key));
  const match = (open.length > 0 ? view.list('FargateProfile') : [])
    .flatMap((profile) => matchSelectors(profile, pod))
    .find(
      ({ inNamespace, missing }) =>
        inNamespace &&
        missing.every(openKeyFor) &&
        (missing.length > 0 || open.includes(PROFILE_LABEL)),
    );
  if (!match) return [];
  const key = match.missing.map(openKeyFor)[0] ?? PROFILE_LABEL;
  return [
    {
      message: `Fargate profile ${match.profile} may select this pod, depending on the value of its label ${key}.`,
      path: ['metadata', 'labels', key],
    },
  ];
}

/** Fargate is in use, and a profile may claim the pod after all. */
export function fargateUnknowns(prepared: PreparedPod, view: ClusterView): Unknown[] {
  const { cluster } = view;
  const known = view.list('FargateProfile').map(({ metadata }) => metadata.name);
  if (
    (known.length === 0 && !cluster.memo(nodeKinds).fargate) ||
    isPinnedToEc2(identityOf(prepared.pod))
  )
    return [];
  // Claimed pods carry their profile's name, so they show when only some of the profiles were exported.
  const inUse =
    known.length === 0
      ? []
      : cluster.pods.matching(
          { matchExpressions: [{ key: PROFILE_LABEL, operator: 'Exists' }] },
          prepared.pod.namespace,
        );
  const unseen = inUse
    .map(({ labels }) => labels[PROFILE_LABEL] ?? '')
    .find((name) => !known.includes(name));
  if (known.length > 0 && unseen === undefined)
    return templatedLabelUnknowns(identityOf(prepared.pod), view);
  if (cluster.memo(nodeKinds).other && unsupportedOnFargate(prepared, view).length > 0) return [];
  const command = shell`aws eks describe-fargate-profile --cluster-name CLUSTER --fargate-profile-name ${unseen ?? 'NAME'}`;
  const hint = exportHint(command, `${unseen ?? 'NAME'}.json`);
  const why =
    unseen === undefined
      ? `the cluster's Fargate profiles are not known. For each name that \`aws eks list-fargate-profiles --cluster-name CLUSTER\` prints, run \`${command} > NAME.json\` and add that file as a snapshot.`
      : `profile ${unseen}, which pods in namespace ${prepared.pod.namespace} use, is not known. ${hint}`;
  return [{ message: `Fargate may run this pod, but ${why}` }];
}
