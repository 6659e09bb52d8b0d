import type { ClusterView } from '../../cluster/view';
import type { Workload } from '../../model/workload';
import { resolveClaims, type Claims } from './claims';
import { reservedVolumes } from './free-volumes';

/** The replicas that may have a claim already, or a volume that is kept for one. */
function replicasWithClaims(workload: Workload, view: ClusterView): Set<number> {
  const { name, podName = name, firstOrdinal = 0 } = workload;
  const names = [
    ...view.list('PersistentVolumeClaim').map(({ metadata }) => metadata.name),
    ...reservedVolumes(view).flatMap(({ spec }) => spec?.claimRef?.name ?? []),
  ].filter((claim) => claim.includes(`${podName}-`));
  const numbers = names.flatMap((claim) => claim.match(/\d+/g) ?? []);
  return new Set(numbers.map((ordinal) => Number(ordinal) - firstOrdinal));
}

/** The claims of a StatefulSet's replicas, which must be asked for in order. */
export class ReplicaClaims {
  private last: Claims | undefined;
  private ofNewReplicas: Claims | undefined;
  private readonly distinct: ReadonlySet<number>;
  private readonly areCounted: boolean;

  constructor(
    private readonly workload: Workload,
    private readonly view: ClusterView,
  ) {
    this.distinct = replicasWithClaims(workload, view);
    this.areCounted = view.list('ResourceQuota').length > 0;
  }

  /** Replicas whose claims would differ only in name get one and the same answer. */
  like(replica: number): Claims {
    const isNew = !this.areCounted && !this.distinct.has(replica);
    if (isNew && this.ofNewReplicas) return this.ofNewReplicas;
    this.last = resolveClaims(this.workload, replica, this.view, this.last?.made);
    if (isNew) this.ofNewReplicas = this.last;
    return this.last;
  }

  /** What `like` gave for the replica, under the names of its own claims. */
  named(replica: number, claims: Claims): Claims {
    return claims === this.ofNewReplicas
      ? resolveClaims(this.workload, replica, this.view)
      : claims;
  }
}
