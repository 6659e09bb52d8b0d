import { entryIn } from '../model/collections';
import { hostPortsOf } from '../model/containers';
import type {
  ContainerPort,
  Labels,
  Metadata,
  Pod,
  PodAffinityTerm,
  PodSpec,
} from '../model/objects';
import { requiredPodTerms } from '../model/pod-terms';
import { podRequests, type Amounts } from '../model/requests';

/** A pod without its name and node. */
export interface PodPattern {
  metadata: Omit<Metadata, 'name'>;
  spec: PodSpec;
}

/** As `once`, for an answer that follows from the metadata alone, which the pods of one owner mostly share. */
export function oncePerMetadata<V>(compute: (group: PodGroup) => V): (group: PodGroup) => V {
  const answers = new Map<object, V>();
  return (group) => entryIn(answers, group.pattern.metadata, () => compute(group));
}

const NONE: readonly never[] = [];
/** A cluster may have as many groups as pods, and an empty list of each one's own would add up. */
const orNone = <T>(list: readonly T[] | undefined): readonly T[] => (list?.length ? list : NONE);

/**
 * What pods share that differ only in name and node, so that selectors are matched once a group
 * instead of once a pod. It never changes: each cluster and fork knows which pods it has of it.
 */
export class PodGroup {
  readonly namespace: string;
  readonly labels: Labels;
  readonly hostPorts: readonly ContainerPort[];
  readonly antiAffinity: readonly PodAffinityTerm[];
  readonly claimNames: readonly string[];
  readonly priority: number;
  readonly terminating: boolean;
  readonly isDaemon: boolean;
  private knownRequests: Amounts | undefined;

  constructor(readonly pattern: PodPattern) {
    const { metadata, spec } = pattern;
    this.namespace = metadata.namespace ?? 'default';
    this.labels = metadata.labels ?? {};
    this.hostPorts = orNone(hostPortsOf(spec).map(({ port }) => port));
    this.antiAffinity = orNone(requiredPodTerms(spec, 'podAntiAffinity'));
    this.claimNames = orNone(
      spec.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []),
    );
    this.priority = spec.priority ?? 0;
    this.terminating = metadata.deletionTimestamp !== undefined;
    this.isDaemon = metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet') ?? false;
  }

  get requests(): Amounts {
    this.knownRequests ??= podRequests(this.pattern.spec);
    return this.knownRequests;
  }

  /** `nodeName` is empty for a pod that has no node. */
  toPod(name: string, nodeName: string): Pod {
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, ...this.pattern.metadata },
      spec: { ...(nodeName && { nodeName }), ...this.pattern.spec },
    };
  }
}
