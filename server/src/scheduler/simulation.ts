import type { Cluster } from '../cluster/cluster';
import type { NodeInfo } from '../cluster/nodes';
import { PodGroup } from '../cluster/pod-group';
import type { ClusterView } from '../cluster/view';
import type {
  AdmittedPod,
  CapacityOf,
  Constraint,
  Demand,
  PodCheck,
  PodToPlace,
} from '../constraints/constraint';
import { Trail } from '../constraints/failure';
import { CONSTRAINTS, maySuitAnotherReplica, type Failure } from '../constraints/list';
import type { Unknown, UnreadKind } from '../constraints/unknown';
import type { Claim } from '../constraints/volumes/claims';
import { entryIn, leastOf } from '../model/collections';
import type { Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import type { Candidate } from './candidate';
import { daemonsAround, type Daemon } from './cluster-daemons';
import { FixedChecks } from './fixed-checks';
import type { PreparedPod } from './supply';

const NODES_A_STEP = 500;

export function groupOfPod(pod: Pick<AdmittedPod, 'namespace' | 'labels' | 'spec'>): PodGroup {
  const { namespace, labels, spec } = pod;
  return new PodGroup({ metadata: { namespace, labels }, spec });
}

/**
 * Every constraint, prepared for one pod on one cluster or fork. It counts the pods that it places
 * for itself, so the cluster stays as it is.
 */
export class Simulation implements PreparedPod {
  readonly pod: AdmittedPod;
  readonly workload: Workload;
  readonly newPods: PodGroup;
  readonly cluster: Cluster;
  readonly checks: readonly PodCheck[];
  private readonly checksByConstraint = new Map<Constraint<Failure>, PodCheck>();
  private readonly counting: readonly PodCheck[];
  private readonly passed = new Trail();
  private readonly fixed: FixedChecks;
  private nextPosition = 0;
  private knownDaemons: readonly Daemon[] | undefined;

  constructor(
    subject: PodToPlace,
    private readonly view: ClusterView,
    private readonly daemonsInRelease?: readonly Daemon[],
  ) {
    this.pod = subject.pod;
    this.workload = subject.workload;
    this.newPods = groupOfPod(subject.pod);
    this.cluster = view.cluster;
    for (const constraint of CONSTRAINTS) {
      if (subject.pod.spec.nodeName && !constraint.checkedByKubelet) continue;
      const check = constraint.prepare(subject, view, [...this.checksByConstraint.values()]);
      if (!check) continue;
      this.countRunningPods(check);
      this.checksByConstraint.set(constraint, check);
    }
    this.checks = [...this.checksByConstraint.values()];
    this.fixed = new FixedChecks(this.checks, this.cluster, this.passed);
    this.counting = this.checks.filter((check) => 'count' in check);
  }

  /** Looked for only when there is a pool. */
  get daemons(): readonly Daemon[] {
    this.knownDaemons ??= daemonsAround(this, this.view, this.daemonsInRelease);
    return this.knownDaemons;
  }

  get demands(): Demand[] {
    return this.checks.flatMap(({ demands }) => demands);
  }

  get unread(): UnreadKind[] {
    return this.checks.flatMap(({ unread }) => unread ?? []);
  }

  get unknowns(): Unknown[] {
    return this.checks.flatMap((check) => check.unknowns?.() ?? []);
  }

  checkOf(constraint: Constraint<Failure>): PodCheck | undefined {
    return this.checksByConstraint.get(constraint);
  }

  accepts(node: NodeInfo): boolean {
    if (this.fixed.trailOf(node) !== this.passed) return false;
    for (const check of this.fixed.rest) {
      if (check.onNode(node, this.passed) !== this.passed) return false;
    }
    return true;
  }

  failuresOn(node: NodeInfo): readonly Failure[] {
    return this.trailOf(node).failures;
  }

  /** Groups nodes by all the ways in which they fail the next pod. */
  *survey(nodes: readonly NodeInfo[] = this.cluster.nodes): Steps<Candidate[]> {
    const groups = new Map<Trail, NodeInfo[]>();
    for (let start = 0; start < nodes.length; start += NODES_A_STEP) {
      this.sortInto(groups, nodes, start);
      yield;
    }
    return [...groups].map(([{ failures }, alike]) => ({ failures, nodes: alike }));
  }

  /** Counting stops once the nodes hold all replicas. */
  readonly capacityOf: CapacityOf = (nodes) => {
    let total = 0;
    for (const node of nodes) {
      if (total >= this.workload.replicas) break;
      if (!maySuitAnotherReplica(this.trailOf(node).failures)) continue;
      const room = leastOf(this.checks, (check) => check.roomOn?.(node) ?? Infinity);
      total += Math.max(0, room);
    }
    return total;
  };

  count(group: PodGroup, node: NodeInfo, pods: number): void {
    for (const check of this.counting) check.count?.(group, node, pods);
  }

  useClaims(claims: readonly Claim[]): void {
    for (const check of this.checks) check.useClaims?.(claims);
  }

  /** Puts one pod on the next node that takes it. Going round spreads pods much as scoring does. */
  place(nodes: readonly NodeInfo[], group = this.newPods): NodeInfo | undefined {
    for (let tried = 0; tried < nodes.length; tried += 1) {
      const node = nodes[this.nextPosition % nodes.length];
      this.nextPosition += 1;
      if (!node || !this.accepts(node)) continue;
      for (const check of this.checks) check.reserve?.(node);
      this.count(group, node, 1);
      return node;
    }
    return undefined;
  }

  /** Takes back the replicas that `place` put on these nodes. */
  unplace(nodes: readonly NodeInfo[]): void {
    for (const node of nodes) this.count(this.newPods, node, -1);
    for (const check of this.checks) check.release?.();
  }

  private sortInto(
    groups: Map<Trail, NodeInfo[]>,
    nodes: readonly NodeInfo[],
    start: number,
  ): void {
    // Neighbours mostly fare alike, and are then spared the look-up.
    let last: Trail | undefined;
    let group: NodeInfo[] = [];
    for (let position = start; position < start + NODES_A_STEP; position += 1) {
      const node = nodes[position];
      if (!node) return;
      const trail = this.trailOf(node);
      if (trail !== last) group = entryIn(groups, trail, () => []);
      last = trail;
      group.push(node);
    }
  }

  private trailOf(node: NodeInfo): Trail {
    let trail = this.fixed.trailOf(node);
    for (const check of this.fixed.rest) trail = check.onNode(node, trail);
    return trail;
  }

  private countRunningPods(check: PodCheck): void {
    for (const group of check.concerns ?? []) {
      for (const nodeName of this.cluster.pods.podsOf(group).values()) {
        const node = this.cluster.node(nodeName);
        if (node) check.count?.(group, node, 1);
      }
    }
  }
}
