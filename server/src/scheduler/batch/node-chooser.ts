import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import type { PodGroup } from '../../cluster/pod-group';
import { entryIn } from '../../model/collections';
import type { Simulation } from '../simulation';
import type { BatchItem } from './outcome';

/** kube-scheduler prefers the emptiest node, unless it is set up to pack. */
export type NodePreference = 'emptiest' | 'fullest';

const SCORED_RESOURCES = ['cpu', 'memory'];
/** Like kube-scheduler, it compares only some nodes of a large cluster, and goes on from there. */
const ENOUGH_NODES = 64;

/** Picks nodes for one pod after another. */
export class NodeChooser {
  private position = 0;
  private readonly columns;
  /** The requests for which none of these nodes has room, so that a full cluster is not searched again. */
  private readonly tooLarge = new Map<readonly NodeInfo[], number[][]>();

  constructor(
    cluster: Cluster,
    private readonly preference: NodePreference,
  ) {
    this.columns = SCORED_RESOURCES.map((resource) => ({
      resource,
      free: cluster.freeByNode(resource),
      allocatable: cluster.columns.allocatable(resource),
    }));
  }

  /** Takes note that pods came to the node or, if `pods` is negative, left it. */
  count({ requests }: PodGroup, { index }: NodeInfo, pods: number): void {
    if (pods < 0) this.tooLarge.clear();
    for (const { resource, free } of this.columns) {
      free[index] = (free[index] ?? 0) - pods * (requests.get(resource) ?? 0);
    }
  }

  /** The function gives the node for the next pod. */
  forPodsOf(
    simulation: Simulation,
    { homes = [], usable = simulation.cluster.nodes }: BatchItem,
  ): () => NodeInfo | undefined {
    const columns = this.columns.map(({ resource, free, allocatable }) => ({
      wanted: simulation.pod.requests.get(resource) ?? 0,
      free,
      allocatable,
    }));
    const sign = this.preference === 'emptiest' ? 1 : -1;
    const scoreOf = ({ index }: NodeInfo): number => {
      let share = 0;
      for (const { wanted, free, allocatable } of columns) {
        share += ((free[index] ?? 0) - wanted) / (allocatable[index] || 1);
      }
      return sign * share;
    };
    const hasRoom = ({ index }: NodeInfo): boolean =>
      columns.every(({ wanted, free }) => wanted <= Math.max(0, free[index] ?? 0));
    const isAtLeast = (amounts: readonly number[]): boolean =>
      columns.every(({ wanted }, position) => wanted >= (amounts[position] ?? 0));
    const nextBest = (): NodeInfo | undefined => {
      const tooLarge = entryIn(this.tooLarge, usable, () => []);
      if (tooLarge.some(isAtLeast)) return undefined;
      const best = this.bestOf(usable, simulation, scoreOf);
      if (!best && !usable.some(hasRoom)) tooLarge.push(columns.map(({ wanted }) => wanted));
      return best;
    };
    const untried = [...homes];
    const nextHome = (): NodeInfo | undefined => {
      let home = untried.pop();
      while (home && !simulation.accepts(home)) home = untried.pop();
      return home;
    };
    return () => nextHome() ?? nextBest();
  }

  private bestOf(
    nodes: readonly NodeInfo[],
    simulation: Simulation,
    scoreOf: (node: NodeInfo) => number,
  ): NodeInfo | undefined {
    let best: NodeInfo | undefined;
    let bestScore = -Infinity;
    for (let seen = 0; seen < nodes.length && !(best && seen >= ENOUGH_NODES); seen += 1) {
      const node = nodes[this.position % nodes.length];
      this.position = (this.position % nodes.length) + 1;
      if (!node) continue;
      const score = scoreOf(node);
      if (score <= bestScore || !simulation.accepts(node)) continue;
      best = node;
      bestScore = score;
    }
    return best;
  }
}
