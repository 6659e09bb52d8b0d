// The first checks of a pod read what no other pod changes, and what thousands of nodes have alike.
import type { Cluster } from '../cluster/cluster';
import type { NodeInfo } from '../cluster/nodes';
import type { PodCheck } from '../constraints/constraint';
import type { Trail } from '../constraints/failure';
import { HOSTNAME_LABEL } from '../model/well-known-labels';

/** Sorting by more, or by the host name, would cost more than it spares. */
const MOST_LABELS = 16;

/** Asks those checks once for each sort of node. */
export class FixedChecks {
  /** The checks that follow, which have to see each node. */
  readonly rest: readonly PodCheck[];
  private readonly checks: PodCheck[] = [];
  private readonly sortOfNode: Int32Array;
  private readonly trailsBySort: (Trail | undefined)[];

  constructor(
    all: readonly PodCheck[],
    cluster: Cluster,
    private readonly passed: Trail,
  ) {
    const labels: string[] = [];
    for (const check of all) {
      const { labelsRead } = check;
      if (!labelsRead || labelsRead.length > MOST_LABELS || labelsRead.includes(HOSTNAME_LABEL))
        break;
      this.checks.push(check);
      labels.push(...labelsRead);
    }
    this.rest = all.slice(this.checks.length);
    const { count, ofNode } = cluster.columns.sorts(labels);
    this.sortOfNode = ofNode;
    this.trailsBySort = Array<Trail | undefined>(count);
  }

  trailOf(node: NodeInfo): Trail {
    // Sorts know nothing of cordons, since a drain's fork shares them with its parent.
    if (node.cordoned) return this.ask(node);
    const sort = this.sortOfNode[node.index] ?? 0;
    this.trailsBySort[sort] ??= this.ask(node);
    return this.trailsBySort[sort];
  }

  private ask(node: NodeInfo): Trail {
    return this.checks.reduce((trail, check) => check.onNode(node, trail), this.passed);
  }
}
