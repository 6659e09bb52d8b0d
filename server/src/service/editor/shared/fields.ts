import type { Cluster } from '../../../cluster/cluster';
import type { FieldPath } from '../../../cluster/workload';
import { valueAt } from '../../../manifest/values';
import type { ClusterContext } from '../../../rules/rule';
import { largestQuantity } from '../../../rules/shared/places';
import type { Constraint } from '../../../scheduler/failure';

/** The position of the StatefulSet's claim template from which its first pod gets this claim, or -1. */
function claimTemplateOf(claim: string, { workload: { claimTemplates = [], name, firstOrdinal = 0 } }: ClusterContext): number {
  return claimTemplates.findIndex(({ metadata }) => claim === `${metadata.name}-${name}-${firstOrdinal}`);
}

/** The object's field that states a constraint, unless the constraint comes from the cluster alone. */
export function fieldOf({ id, path }: Constraint, context: ClusterContext): FieldPath | undefined {
  const { workload, inPod, judgement } = context;
  const name = id.slice(id.indexOf(':') + 1);
  if (id.startsWith('resource:')) return largestQuantity(context, name)?.place.path;
  const template = id.startsWith('volume:') ? claimTemplateOf(name, context) : -1;
  if (template >= 0) return ['spec', 'volumeClaimTemplates', template, 'metadata', 'name'];
  const isFromNamespace = id.startsWith('selector:') && judgement.pod.injectedSelectors.has(name) && path[1] === 'nodeSelector';
  const isWritten = path[0] === 'spec' && path.length > 1 && id !== 'repelled' && !isFromNamespace && valueAt(workload.template, path) !== undefined;
  return isWritten ? inPod(...path) : undefined;
}

const WHOLE_ITEMS = new Set<unknown>(['tolerations', 'matchExpressions', 'matchFields', 'topologySpreadConstraints']);

/** The toleration, expression or spread constraint that a field is part of. It means nothing without the others. */
export function itemAround(path: FieldPath): FieldPath | undefined {
  const depth = path.findIndex((step, index) => typeof step === 'number' && WHOLE_ITEMS.has(path[index - 1]));
  return depth < 0 ? undefined : path.slice(0, depth + 1);
}

/** False when no pods were read, so that what looks free is only what is allocatable. */
export const seesLoad = ({ coverage, podGroups }: Cluster): boolean => coverage.covers('Pod') || !podGroups[Symbol.iterator]().next().done;
