import type { Capacity } from '../../cluster/new-nodes/machine';
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { poolFailure } from '../../constraints/beyond-nodes';
import { entryIn } from '../../model/collections';
import { takesPod } from '../candidate';
import type { Platforms, PoolFit, PoolLimit } from '../supply';
import { Fleet } from './fleet';

/** What the workloads of a batch have taken of each pool's limits. */
export class PoolLedger {
  /** Where a node's size is not known exactly, the pods are packed both ways. */
  private readonly fleets = new Map<string, Record<keyof Capacity, Fleet>>();

  /** Puts as many of the pods on the pool's new nodes as are sure to fit, and tells how many went. */
  take(fit: PoolFit, group: PodGroup, pods: number, view: ClusterView): number {
    const most = takesPod(fit) ? Math.min(pods, fit.room) : 0;
    if (!fit.limits) return most;
    const fleets = this.fleetsOf(fit);
    return fleets.most.place(fit, group, fleets.sure.place(fit, group, most, view), view);
  }

  /** The same for further pods, which fit only if the nodes turn out as large as they may. */
  takeAtBest(fit: PoolFit, group: PodGroup, pods: number, view: ClusterView): number {
    return takesPod(fit) && fit.limits ? this.fleetsOf(fit).most.place(fit, group, pods, view) : 0;
  }

  /** The same platforms, with only what is left of their pools for up to `pods` of these. */
  remainderOf(platforms: Platforms, group: PodGroup, pods: number, view: ClusterView): Platforms {
    const remainder = (fit: PoolFit): PoolFit => {
      const { limits = [] } = fit;
      const [first] = limits;
      if (!takesPod(fit) || !first) return fit;
      const roomUnder = (some: readonly PoolLimit[], most: number): number =>
        this.fleetsOf(fit)
          .most.copy()
          .place({ ...fit, limits: some }, group, most, view);
      const room = roomUnder(limits, Math.min(pods, fit.room));
      if (room > 0) return { ...fit, room };
      const spent = limits.find((limit) => roomUnder([limit], 1) === 0) ?? first;
      const failure = poolFailure(`reaches its ${spent.described}`, false, spent.advice);
      return { ...fit, room, failures: [failure] };
    };
    return {
      ...platforms,
      *grow(prepared) {
        const supply = yield* platforms.grow(prepared);
        return { ...supply, pools: supply.pools.map(remainder) };
      },
    };
  }

  private fleetsOf({ pool }: PoolFit): Record<keyof Capacity, Fleet> {
    return entryIn(this.fleets, `${pool.kind} ${pool.name}`, () => ({
      sure: new Fleet('sure'),
      most: new Fleet('most'),
    }));
  }
}
