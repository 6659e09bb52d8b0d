// The DaemonSets that a cluster has or is about to get, each once.
import type { Cluster } from '../cluster/cluster';
import type { DaemonPod } from '../cluster/new-nodes/fresh-nodes';
import type { NodeInfo } from '../cluster/nodes';
import { ownerOf } from '../cluster/owners';
import { PodGroup } from '../cluster/pod-group';
import type { ClusterView } from '../cluster/view';
import type { PodOfWorkload } from '../constraints/constraint';
import { selectionBy } from '../constraints/node-affinity/node-affinity';
import { entryIn, groupBy } from '../model/collections';
import type { PodSpec, RunningController } from '../model/objects';
import { distinctTaints, isTemporaryTaint, toleratedBy, tolerationFor } from '../model/taints';
import { withPodDefaults } from './admission/defaults';

export interface Daemon extends DaemonPod {
  /** Its node selector, node affinity and tolerations. */
  spec: PodSpec;
  /**
   * Set when only its pods were read. Their node affinity names their nodes, so the DaemonSet's own
   * shows only in where they run, and in where they could and do not.
   */
  evidence?: { runsOn: ReadonlySet<string>; skips: ReadonlySet<string> };
}

type Identity = Pick<Daemon, 'namespace' | 'name'>;

const keyOf = ({ namespace = 'default', name }: Identity): string => `${namespace}/${name}`;

function daemonOf({ namespace, name }: Identity, spec: PodSpec): Daemon {
  const { requests, hostPorts } = new PodGroup({ metadata: {}, spec });
  return { namespace, name, spec, requests, hostPorts };
}

const byObject = new WeakMap<object, { pods?: PodGroup; daemon: Daemon }>();

/** A running pod also has what admission added, but its node affinity is no longer the template's. */
function describedBy(object: RunningController, pods?: PodGroup): Daemon | undefined {
  const written = object.spec?.podOnEachNode;
  if (!written) return undefined;
  const known = byObject.get(object);
  if (known && known.pods === pods) return known.daemon;
  const spec = pods
    ? {
        ...pods.pattern.spec,
        nodeName: written.nodeName,
        nodeSelector: { ...written.nodeSelector, ...pods.pattern.spec.nodeSelector },
        affinity: written.affinity,
        tolerations: written.tolerations,
      }
    : withPodDefaults(written);
  const daemon = daemonOf(object.metadata, spec);
  byObject.set(object, { pods, daemon });
  return daemon;
}

function shownBy(groups: readonly PodGroup[], cluster: Cluster): Daemon | undefined {
  const nodeNames = groups.flatMap((group) => [...cluster.pods.podsOf(group).values()]);
  const runsOn = new Set(nodeNames.filter(Boolean));
  const [commonest] = groups;
  if (!commonest || runsOn.size === 0) return undefined;
  const homes = [...runsOn].flatMap((name) => cluster.node(name) ?? []);
  const { nodeSelector, tolerations: written = [] } = commonest.pattern.spec;
  const borne = distinctTaints(homes.map(({ taints }) => taints)).map(tolerationFor);
  const tolerations = [...written, ...borne];
  const isSelected = selectionBy({ spec: { nodeSelector } }, cluster);
  const isTolerated = toleratedBy(tolerations);
  const isSettled = ({ forOnePod, taints }: NodeInfo): boolean =>
    !forOnePod && !taints.some(isTemporaryTaint);
  const skipped = cluster.nodes.filter(
    (node) =>
      !runsOn.has(node.name) && isSettled(node) && isTolerated(node.taints) && isSelected(node),
  );
  const spec = { ...commonest.pattern.spec, affinity: undefined, tolerations };
  const identity = { namespace: commonest.namespace, name: ownerOf(commonest)?.name ?? '' };
  const skips = new Set(skipped.map(({ name }) => name));
  return { ...daemonOf(identity, spec), evidence: { runsOn, skips } };
}

function findRunning(cluster: Cluster): Daemon[] {
  const sizeOf = (group: PodGroup): number => cluster.pods.podsOf(group).size;
  const groups = cluster.pods.daemons.filter(({ terminating }) => !terminating);
  const podsByOwner = groupBy(
    groups.sort((a, b) => sizeOf(b) - sizeOf(a)),
    (group) => keyOf({ namespace: group.namespace, name: ownerOf(group)?.name ?? '' }),
  );
  const daemons: Daemon[] = [];
  for (const object of cluster.list('DaemonSet')) {
    const key = keyOf(object.metadata);
    // The owner's template is kept only while all its pods are made from it.
    const upToDate = object.spec?.template && podsByOwner.get(key)?.[0];
    const daemon = describedBy(object, upToDate);
    if (!daemon) continue;
    daemons.push(daemon);
    podsByOwner.delete(key);
  }
  for (const pods of podsByOwner.values()) {
    const daemon = shownBy(pods, cluster);
    if (daemon) daemons.push(daemon);
  }
  return daemons.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/** Its answer is the cluster that a fork was made from, so that all forks share one look at the pods. */
const runningMemo = (cluster: Cluster): { cluster: Cluster; revision?: number; all: Daemon[] } => ({
  cluster,
  all: [],
});

function runningIn(fork: Cluster): readonly Daemon[] {
  const memo = fork.memo(runningMemo);
  if (memo.revision !== memo.cluster.revision) memo.all = findRunning(memo.cluster);
  memo.revision = memo.cluster.revision;
  return memo.all;
}

const byAdmittedPod = new WeakMap<object, Daemon>();

/** A workload that runs on each node, with what admission makes of its pod. */
export const admittedDaemon = ({ pod, workload }: PodOfWorkload): Daemon =>
  entryIn(byAdmittedPod, pod, () =>
    daemonOf({ namespace: pod.namespace, name: workload.name }, pod.spec),
  );

/** A declaration that names no namespace is taken to be the DaemonSet of its name. */
const isSame = (a: Identity, b: Identity): boolean =>
  a.name === b.name && (a.namespace ?? b.namespace) === (b.namespace ?? a.namespace);

/**
 * The DaemonSets that the pod would meet on a new node. One of its release, or else a declared one,
 * takes the place of the one that runs.
 */
export function daemonsAround(
  { pod, workload }: PodOfWorkload,
  view: ClusterView,
  inRelease: readonly Daemon[] = [],
): Daemon[] {
  const declared = view.declared.objects('DaemonSet').flatMap((each) => describedBy(each) ?? []);
  const daemons: Daemon[] = [];
  for (const daemon of [...inRelease, ...declared, ...runningIn(view.cluster)]) {
    if (!daemons.some((earlier) => isSame(earlier, daemon))) daemons.push(daemon);
  }
  if (workload.controller !== 'DaemonSet') return daemons;
  const own = { namespace: pod.namespace, name: workload.name };
  return daemons.filter((daemon) => !isSame(daemon, own));
}
