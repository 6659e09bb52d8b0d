// A resource that no node lists may still be one that the scheduler was told to leave to an extender.
import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { behavesSo } from '../../cluster/version';
import { isExtendedResource } from '../../model/requests';
import { nearestSpellings } from '../../model/spelling';
import { CLASS_RESOURCE_PREFIX } from '../devices/requests';

const EXTENDER = /\bhami\b|vgpu-scheduler|gpushare|scheduler-extender/i;
/** Such as `nvidia.com/gpumem` or `hygon.com/dcucores`. Whole devices are listed even where they are shared. */
const SHARE_OF_A_DEVICE = /(mem|memory|cores?|percentage|priority)$/i;

const POOL_KINDS = ['NodePool', 'NodeGroup', 'ComputeClass'] as const;

const listedResources = ({ nodes }: Cluster): Set<string> =>
  new Set(nodes.flatMap(({ allocatable }) => [...allocatable.keys()]));

/** A fork answers with its parent, which still has the workload's own pods. */
const original = (cluster: Cluster): Cluster => cluster;

const showsExtender = ({ labels, pattern }: PodGroup): boolean =>
  EXTENDER.test([...Object.values(labels), pattern.spec.schedulerName].join(' '));

/** Where pools could supply it, they answer for it, and a slip of the fingers stays one. */
function mayHaveUnreadClass(resource: string, view: ClusterView): boolean {
  const { cluster } = view;
  if (view.knows('DeviceClass') || !behavesSo(cluster, 'classesServeResources')) return false;
  const hasPools = POOL_KINDS.some((kind) => view.list(kind).length > 0);
  return !hasPools && nearestSpellings(resource, cluster.memo(listedResources)).length === 0;
}

/** A sentence on why the pod may get a resource that no node lists. */
export function whyMayBeServed(resource: string, view: ClusterView): string | undefined {
  if (!isExtendedResource(resource) && !resource.startsWith(CLASS_RESOURCE_PREFIX))
    return undefined;
  const cluster = view.cluster.memo(original);
  if (cluster.memo(listedResources).has(resource)) return undefined;
  const holdsIt = ({ name }: NodeInfo): boolean =>
    cluster.pods.requestedOn(name, resource) > 0 &&
    [...cluster.pods.groupsOn(name).keys()].some(
      ({ terminating, requests }) => !terminating && requests.get(resource),
    );
  const unlisted = `No node lists ${resource}, but`;
  if (cluster.nodes.some(holdsIt))
    return `${unlisted} running pods hold it, so something other than the nodes hands it out.`;
  const extender = SHARE_OF_A_DEVICE.test(resource) && [...cluster.pods].find(showsExtender);
  if (extender)
    return `${unlisted} pods in namespace ${extender.namespace} show a scheduler extender that may hand it out.`;
  if (mayHaveUnreadClass(resource, view))
    return `${unlisted} a DeviceClass may serve it, and the cluster's were not read.`;
  return undefined;
}
