// Places many workloads on one fork, as a release or a drain does.
import type { Cluster } from '../../cluster/cluster';
import type { Steps } from '../../model/steps';
import { admittedDaemon } from '../cluster-daemons';
import { BudgetLedger } from '../victims';
import { ClaimLedger } from './claim-ledger';
import { NodeChooser, type NodePreference } from './node-chooser';
import type { BatchItem, BatchOutcome } from './outcome';
import { PoolLedger } from './pool-ledger';
import { Turn, type SharedState } from './turn';

/**
 * Gives each pod an existing node, or else one by eviction, or else a new node of a pool. Pods of
 * one batch never evict each other, so higher priorities belong first.
 */
export class Batch {
  /** A fork with the pods that got existing nodes, and without those that they evicted. */
  readonly cluster: Cluster;
  private readonly shared: SharedState;
  private turns = 0;

  /** `start` stays as it is, and must not hold the pods that the batch replaces. */
  constructor(start: Cluster, preference: NodePreference = 'emptiest') {
    this.cluster = start.fork();
    this.shared = {
      cluster: this.cluster,
      chooser: new NodeChooser(start, preference),
      pools: new PoolLedger(),
      claims: new ClaimLedger(),
      budgets: new BudgetLedger(start),
      placedGroups: new Set(),
      onNewNodes: [],
      daemons: [],
    };
  }

  /** One outcome for each item, in their order. A later call gets what this one leaves. */
  *place(items: readonly BatchItem[]): Steps<BatchOutcome[]> {
    const turns = items.map((item) => this.turnOf(item));
    const daemonSets = items.filter(({ workload }) => workload.controller === 'DaemonSet');
    this.shared.daemons.push(...daemonSets.map(admittedDaemon));
    let due = turns;
    while (due.length > 0) {
      let placed = 0;
      for (const turn of due) {
        placed += yield* turn.play();
        yield;
      }
      // A pod that needs company, or an even spread, may fit once later ones have been placed.
      due = placed > 0 ? due.filter((turn) => turn.mayFitLater) : [];
    }
    return turns.map((turn) => turn.outcome);
  }

  /** Whether one of the item's pods may yet get a node. It places none. */
  mayTake(item: BatchItem): boolean {
    return this.turnOf(item).mayGetNode();
  }

  private turnOf(item: BatchItem): Turn {
    this.turns += 1;
    return new Turn(item, this.turns, this.shared);
  }
}
