import type { DeviceObjectOf } from '../model/device-objects';
import type { KarpenterObjectOf } from '../model/karpenter-objects';
import type * as core from '../model/objects';
import type * as platform from '../model/platform-objects';
import type * as scaling from '../model/scaling-objects';
import type { StorageObjectOf } from '../model/storage-objects';
import { groupOf } from '../model/api-group';
import { CLOUD_API_VERSION } from '../model/platform-objects';
import { isRecord, valueAt } from '../model/values';
import { DAEMON_SHAPES } from './daemon-shapes';
import { DEVICE_SHAPES } from './device-shapes';
import { KARPENTER_SHAPES } from './karpenter-shapes';
import type { PodPattern } from './pod-group';
import { withStuckReason } from './pod-status';
import { project } from './projection';
import { withHeldRequests } from './resizing';
import { daemonPodSpec, podMetadata, podSpec, SHAPES } from './shapes';
import { withShortfall } from './shortfall-shapes';
import { STORAGE_SHAPES } from './storage-shapes';

export const OWNER_KINDS = ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job'] as const;
type OwnerKind = (typeof OWNER_KINDS)[number];

export interface ObjectOf
  extends
    Record<OwnerKind, core.RunningController>,
    DeviceObjectOf,
    StorageObjectOf,
    KarpenterObjectOf {
  Node: core.Node;
  Pod: core.Pod;
  Namespace: core.KubeObject;
  ServiceAccount: core.KubeObject;
  PersistentVolumeClaim: core.PersistentVolumeClaim;
  PersistentVolume: core.PersistentVolume;
  StorageClass: core.StorageClass;
  RuntimeClass: core.RuntimeClass;
  PriorityClass: core.PriorityClass;
  LimitRange: core.LimitRange;
  ResourceQuota: core.ResourceQuota;
  HorizontalPodAutoscaler: scaling.HorizontalPodAutoscaler;
  ScaledObject: scaling.ScaledObject;
  PodDisruptionBudget: scaling.PodDisruptionBudget;
  NodePool: platform.NodePool;
  ComputeClass: platform.ComputeClass;
  ConfigMap: platform.ConfigMap;
  Scheduler: platform.Scheduler;
  FargateProfile: platform.FargateProfile;
  NodeGroup: platform.NodeGroup;
  NodeSource: platform.NodeSource;
}
export type ClusterKind = keyof ObjectOf;
/** The kinds that are looked up by name. Nodes and pods have indexes of their own. */
export type StoredKind = Exclude<ClusterKind, 'Node' | 'Pod'>;

export const AUTOSCALER_STATUS = 'cluster-autoscaler-status';

export const KINDS: Readonly<
  Record<ClusterKind, { apiVersion: string; plural: string; namespaced?: true }>
> = {
  Node: { apiVersion: 'v1', plural: 'nodes' },
  Pod: { apiVersion: 'v1', plural: 'pods', namespaced: true },
  Deployment: { apiVersion: 'apps/v1', plural: 'deployments', namespaced: true },
  ReplicaSet: { apiVersion: 'apps/v1', plural: 'replicasets', namespaced: true },
  StatefulSet: { apiVersion: 'apps/v1', plural: 'statefulsets', namespaced: true },
  DaemonSet: { apiVersion: 'apps/v1', plural: 'daemonsets', namespaced: true },
  Job: { apiVersion: 'batch/v1', plural: 'jobs', namespaced: true },
  Namespace: { apiVersion: 'v1', plural: 'namespaces' },
  ServiceAccount: { apiVersion: 'v1', plural: 'serviceaccounts', namespaced: true },
  PersistentVolumeClaim: { apiVersion: 'v1', plural: 'persistentvolumeclaims', namespaced: true },
  PersistentVolume: { apiVersion: 'v1', plural: 'persistentvolumes' },
  StorageClass: { apiVersion: 'storage.k8s.io/v1', plural: 'storageclasses' },
  CSINode: { apiVersion: 'storage.k8s.io/v1', plural: 'csinodes' },
  CSIDriver: { apiVersion: 'storage.k8s.io/v1', plural: 'csidrivers' },
  CSIStorageCapacity: {
    apiVersion: 'storage.k8s.io/v1',
    plural: 'csistoragecapacities',
    namespaced: true,
  },
  VolumeAttachment: { apiVersion: 'storage.k8s.io/v1', plural: 'volumeattachments' },
  RuntimeClass: { apiVersion: 'node.k8s.io/v1', plural: 'runtimeclasses' },
  PriorityClass: { apiVersion: 'scheduling.k8s.io/v1', plural: 'priorityclasses' },
  LimitRange: { apiVersion: 'v1', plural: 'limitranges', namespaced: true },
  ResourceQuota: { apiVersion: 'v1', plural: 'resourcequotas', namespaced: true },
  HorizontalPodAutoscaler: {
    apiVersion: 'autoscaling/v2',
    plural: 'horizontalpodautoscalers',
    namespaced: true,
  },
  ScaledObject: { apiVersion: 'keda.sh/v1alpha1', plural: 'scaledobjects', namespaced: true },
  PodDisruptionBudget: {
    apiVersion: 'policy/v1',
    plural: 'poddisruptionbudgets',
    namespaced: true,
  },
  DeviceClass: { apiVersion: 'resource.k8s.io/v1', plural: 'deviceclasses' },
  DeviceTaintRule: { apiVersion: 'resource.k8s.io/v1', plural: 'devicetaintrules' },
  ResourceSlice: { apiVersion: 'resource.k8s.io/v1', plural: 'resourceslices' },
  ResourceClaim: { apiVersion: 'resource.k8s.io/v1', plural: 'resourceclaims', namespaced: true },
  ResourceClaimTemplate: {
    apiVersion: 'resource.k8s.io/v1',
    plural: 'resourceclaimtemplates',
    namespaced: true,
  },
  NodePool: { apiVersion: 'karpenter.sh/v1', plural: 'nodepools' },
  NodeOverlay: { apiVersion: 'karpenter.sh/v1alpha1', plural: 'nodeoverlays' },
  EC2NodeClass: { apiVersion: 'karpenter.k8s.aws/v1', plural: 'ec2nodeclasses' },
  NodeClass: { apiVersion: 'eks.amazonaws.com/v1', plural: 'nodeclasses' },
  AKSNodeClass: { apiVersion: 'karpenter.azure.com/v1beta1', plural: 'aksnodeclasses' },
  ComputeClass: { apiVersion: 'cloud.google.com/v1', plural: 'computeclasses' },
  ConfigMap: { apiVersion: 'v1', plural: 'configmaps', namespaced: true },
  Scheduler: { apiVersion: 'config.openshift.io/v1', plural: 'schedulers' },
  FargateProfile: { apiVersion: CLOUD_API_VERSION, plural: 'fargateprofiles' },
  NodeGroup: { apiVersion: CLOUD_API_VERSION, plural: 'nodegroups' },
  NodeSource: { apiVersion: CLOUD_API_VERSION, plural: 'nodesources' },
};

/** The kinds whose templates show what admission added to their pods. */
export const isOwnerKind = (kind: string): kind is OwnerKind =>
  OWNER_KINDS.some((owner) => owner === kind);

/** Whether objects of this kind only tell more about pods, so that a file of them alone describes no cluster. */
export const onlyAccompaniesPods = (kind: ClusterKind): boolean =>
  isOwnerKind(kind) ||
  kind === 'ServiceAccount' ||
  ['HorizontalPodAutoscaler', 'ScaledObject', 'PodDisruptionBudget'].includes(kind);

/** The object's kind if placement reads it. Other projects reuse names such as NodePool, so the API group counts. */
export function kindOf(object: unknown): ClusterKind | undefined {
  if (!isRecord(object) || typeof object.kind !== 'string' || !Object.hasOwn(KINDS, object.kind))
    return undefined;
  const kind = object.kind as ClusterKind;
  if (
    typeof object.apiVersion === 'string' &&
    groupOf(object.apiVersion) !== groupOf(KINDS[kind].apiVersion)
  )
    return undefined;
  if (!isRecord(object.metadata) || typeof object.metadata.name !== 'string') return undefined;
  // Most ReplicaSets are a Deployment's history.
  if (kind === 'ReplicaSet' && valueAt(object, ['spec', 'replicas']) === 0) return undefined;
  return kind === 'ConfigMap' && object.metadata.name !== AUTOSCALER_STATUS ? undefined : kind;
}

/** The kinds that a repository declares for its workloads to meet. */
export const DECLARABLE_KINDS = Object.keys(KINDS).filter(
  (kind) => kind !== 'Node' && kind !== 'Pod' && (kind === 'DaemonSet' || !isOwnerKind(kind)),
) as StoredKind[];

/** For an object that makes no pods itself. */
export function declaredKindOf(object: unknown): StoredKind | undefined {
  const kind = kindOf(object);
  return DECLARABLE_KINDS.find((declarable) => declarable === kind && !isOwnerKind(kind));
}

const OWNER_SHAPES = { ...SHAPES, ...DAEMON_SHAPES };

const ALL_SHAPES = {
  ...SHAPES,
  ...Object.fromEntries(OWNER_KINDS.map((kind) => [kind, withShortfall(kind, OWNER_SHAPES[kind])])),
  ...DEVICE_SHAPES,
  ...STORAGE_SHAPES,
  ...KARPENTER_SHAPES,
};

/** A copy with only the fields that placement reads. Cutting it again changes nothing. */
export function keepPlacementFields<K extends ClusterKind>(kind: K, object: unknown): ObjectOf[K] {
  const { apiVersion } = KINDS[kind];
  if (kind !== 'Pod')
    return {
      apiVersion,
      kind,
      ...(project(object, ALL_SHAPES[kind as Exclude<ClusterKind, 'Pod'>]) as object),
    } as ObjectOf[K];
  const { metadata, spec, status } = object as Record<string, unknown>;
  const kept = project(metadata, podMetadata) as core.Metadata | undefined;
  const isDaemon = kept?.ownerReferences?.some((owner) => owner.kind === 'DaemonSet');
  const shape = isDaemon && isRecord(spec) && spec.nodeName ? daemonPodSpec : podSpec;
  const held = withHeldRequests(project(spec, shape) ?? {}, status);
  return { apiVersion, kind, metadata: withStuckReason(kept, status), spec: held } as ObjectOf[K];
}

/** What is kept of a pod, without its name and node. */
export const podPatternOf = (pod: unknown): PodPattern => {
  const kept = keepPlacementFields('Pod', pod);
  const { name: _name, ...metadata } = kept.metadata;
  const { nodeName: _node, ...spec } = kept.spec;
  return { metadata, spec };
};
