// One workload's part in a batch.
import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import type { PodGroup } from '../../cluster/pod-group';
import { ClusterView } from '../../cluster/view';
import type { AdmittedPod } from '../../constraints/constraint';
import { termMatches } from '../../constraints/pod-affinity/terms';
import { notingAttachments } from '../../constraints/volumes/attachments';
import type { Claim, Claims } from '../../constraints/volumes/claims';
import { requiredPodTerms } from '../../model/pod-terms';
import { endsStep, finish, type Steps } from '../../model/steps';
import { takesPod } from '../candidate';
import type { Daemon } from '../cluster-daemons';
import { withoutPodAffinity } from '../companions';
import { daemonTargets } from '../daemons';
import { supplyFor } from '../placement';
import { Preemptor, type Victim } from '../preemption';
import { MOST_WAITING } from '../replicas';
import { groupOfPod, Simulation } from '../simulation';
import type { Pool } from '../supply';
import { unknownsInPod } from '../unknowns';
import type { BudgetLedger } from '../victims';
import type { ClaimLedger, WorkloadClaims } from './claim-ledger';
import type { NodeChooser } from './node-chooser';
import type { BatchItem, BatchOutcome, Impasse } from './outcome';
import type { PoolLedger } from './pool-ledger';

export interface SharedState {
  cluster: Cluster;
  chooser: NodeChooser;
  pools: PoolLedger;
  claims: ClaimLedger;
  budgets: BudgetLedger;
  placedGroups: Set<PodGroup>;
  onNewNodes: PodGroup[];
  /** The batch's own DaemonSets, which also run on the nodes that pools add for the others. */
  daemons: Daemon[];
}

/** Pods that fare alike: all of a workload's, or one that has claims or a node of its own. */
interface Lot {
  pods: number;
  claims: Claims;
  /** A DaemonSet's pod takes no other. */
  target?: NodeInfo;
}

/** One try at a workload's pods, during which no other workload's come. */
interface Round {
  simulation: Simulation;
  preemptor: Preemptor;
  choose: () => NodeInfo | undefined;
  /** A platform takes the pods away from the scheduler. */
  isClaimed: boolean;
  /** How many have a node, and are not in the cluster yet. */
  running: number;
}

const NO_CLAIMS: Claims = { claims: [], failures: [], likelyFailures: [], unread: [], made: [] };

export class Turn {
  private readonly view: ClusterView;
  private readonly group: PodGroup;
  private readonly targets: readonly NodeInfo[] | undefined;
  private readonly wanted: number;
  private readonly nodes: NodeInfo[] = [];
  private readonly evicted: Victim[] = [];
  private readonly suppliers: BatchOutcome['suppliers'][number][] = [];
  private readonly account: WorkloadClaims;
  private waiting: Lot[] = [];
  /** How many of the pods have had a first try. */
  private created = 0;
  private lastClaims = NO_CLAIMS;
  private onDemand = 0;
  private isUnsure = false;

  constructor(
    private readonly item: BatchItem,
    private readonly position: number,
    private readonly shared: SharedState,
  ) {
    const { workload, view, pod } = item;
    this.view = new ClusterView(shared.cluster, view.namespace, view.declared);
    this.group = groupOfPod(pod);
    const isDaemonSet = workload.controller === 'DaemonSet';
    this.targets = isDaemonSet ? daemonTargets(workload, shared.cluster) : undefined;
    this.wanted = this.targets?.length ?? workload.replicas;
    this.account = shared.claims.accountFor(workload, view);
    this.nodes.push(...(item.keptOn ?? []));
    this.created = this.nodes.length;
  }

  get mayFitLater(): boolean {
    const { spec } = this.item.pod;
    const hasAffinity = requiredPodTerms(spec, 'podAffinity').length > 0;
    const dependsOnOthers = hasAffinity || Boolean(spec.topologySpreadConstraints?.length);
    return this.waiting.length > 0 && dependsOnOthers;
  }

  get outcome(): BatchOutcome {
    const { item, wanted, nodes, onDemand, suppliers, evicted } = this;
    const left = wanted - nodes.length - onDemand;
    const isUnsure = this.waiting.length > 0 && this.isUnsure;
    const impasse = (): Impasse => this.impasse();
    return { item, wanted, nodes, onDemand, suppliers, left, isUnsure, evicted, impasse };
  }

  /** Places what it can of the pods that have no node yet, and tells how many that was. */
  *play(): Steps<number> {
    const { mostPods = Infinity, isHopeless } = this.item;
    if (isHopeless) return 0;
    const most = Math.min(this.wanted, mostPods);
    const placedBefore = this.nodes.length;
    const runningBefore = placedBefore + this.onDemand;
    let round: Round | undefined;
    for (const lot of this.dueLots(most)) {
      round ??= this.startRound(lot, most - placedBefore);
      yield* this.placeLot(lot, round);
      if (lot.pods > 0) this.waiting.push(lot);
    }
    this.addToCluster(placedBefore);
    return this.nodes.length + this.onDemand - runningBefore;
  }

  /** Whether a first pod may get a node as things stand. */
  mayGetNode(): boolean {
    const { claims, failures } = this.account.resolve(0);
    if (failures.length > 0) return false;
    const { cluster, pools } = this.shared;
    const simulation = this.simulate(claims, 1);
    if (cluster.nodes.some((node) => simulation.accepts(node))) return true;
    const platforms = pools.remainderOf(this.item.platforms, this.group, 1, this.view);
    const supply = finish(supplyFor(this.simulate(claims, 1, this.podForNewNodes()), platforms));
    if (supply.pools.some(takesPod) || supply.unknowns.length > 0) return true;
    return this.preemptorFor(simulation).helpsOn(cluster.nodes);
  }

  /** Those that have waited, and then new ones, each once the one before has had its try. */
  private *dueLots(most: number): Iterable<Lot> {
    for (const lot of this.waiting.splice(0)) {
      yield { ...lot, claims: { ...lot.claims, claims: this.account.refresh(lot.claims.claims) } };
    }
    // An ordered StatefulSet creates no pod after one that waits.
    const mostWaiting = this.item.workload.podManagementPolicy === 'Parallel' ? MOST_WAITING : 1;
    while (this.created < most && (this.targets || this.waiting.length < mostWaiting)) {
      yield this.nextLot(most);
    }
  }

  private nextLot(most: number): Lot {
    const hasOwnClaims = Boolean(this.item.workload.claimTemplates?.length);
    const position = this.created;
    const isFirst = this.lastClaims === NO_CLAIMS;
    const claims = hasOwnClaims || isFirst ? this.account.resolve(position) : this.lastClaims;
    const pods = hasOwnClaims || this.targets ? 1 : most - position;
    this.created += pods;
    this.lastClaims = claims;
    return { pods, claims, target: this.targets?.[position] };
  }

  private simulate(claims: readonly Claim[], replicas: number, pod = this.item.pod): Simulation {
    const workload = { ...this.item.workload, replicas };
    const { startupTaintKeys } = this.item.platforms;
    return new Simulation(
      { pod, workload, claims, startupTaintKeys },
      this.view,
      this.shared.daemons,
    );
  }

  private startRound({ claims }: Lot, replicas: number): Round {
    const simulation = this.simulate(claims.claims, replicas);
    const seeksNode = !this.targets && !simulation.pod.spec.nodeName;
    return {
      simulation,
      preemptor: this.preemptorFor(simulation),
      choose: this.shared.chooser.forPodsOf(simulation, this.item),
      isClaimed: seeksNode && this.item.platforms.claim(simulation) !== undefined,
      running: this.onDemand,
    };
  }

  private *placeLot(lot: Lot, round: Round): Steps<void> {
    const { claims, failures } = lot.claims;
    if (failures.length > 0) return;
    const { simulation, choose, isClaimed } = round;
    if (this.item.workload.claimTemplates?.length) simulation.useClaims(claims);
    while (lot.pods > 0 && !isClaimed) {
      const chosen = lot.target ?? choose();
      const node = (chosen && simulation.place([chosen])) ?? this.placeByEviction(lot, round);
      if (!node) break;
      this.account.bind(claims, node);
      this.shared.chooser.count(this.group, node, 1);
      this.nodes.push(node);
      lot.pods -= 1;
      round.running += 1;
      if (endsStep(round.running) || this.evicted.length > 0) yield;
    }
    if (lot.pods > 0 && !lot.target) yield* this.placeOnNewNodes(lot, round);
  }

  private preemptorFor(simulation: Simulation): Preemptor {
    const { placedGroups: spared, budgets } = this.shared;
    return new Preemptor(simulation, { spared, budgets });
  }

  private placeByEviction({ target }: Lot, { preemptor }: Round): NodeInfo | undefined {
    const { cluster, chooser } = this.shared;
    const earlier = preemptor.victims.length;
    const node = preemptor.placeByEviction(target ? [target] : (this.item.usable ?? cluster.nodes));
    for (const victim of preemptor.victims.slice(earlier)) {
      cluster.delete('Pod', victim.name, victim.group.namespace);
      chooser.count(victim.group, victim.node, -1);
      this.evicted.push(victim);
    }
    return node;
  }

  /** Company that is on a new node is not in the cluster, and the pod can go there with it. */
  private podForNewNodes(): AdmittedPod {
    const { pod } = this.item;
    const terms = requiredPodTerms(pod.spec, 'podAffinity');
    const isCompany = (other: PodGroup): boolean =>
      terms.every((term) => termMatches(term, other, this.view));
    const follows = terms.length > 0 && this.shared.onNewNodes.some(isCompany);
    return follows ? withoutPodAffinity(pod) : pod;
  }

  private *placeOnNewNodes(lot: Lot, round: Round): Steps<void> {
    // A ceiling counts all the replicas of a round, so it is asked as if none had been placed.
    const { replicas } = round.simulation.workload;
    const claims = this.account.refresh(lot.claims.claims);
    const untouched = this.simulate(claims, replicas, this.podForNewNodes());
    const { pools, unknowns, ...supply } = yield* supplyFor(untouched, this.item.platforms);
    // Where one replica's own volume is says nothing of where the others can go.
    const isTiedDown = claims.some(({ bound, shared }) => bound && !shared);
    const ceiling = isTiedDown ? undefined : supply.ceiling;
    const allowed = (): number =>
      Math.max(0, Math.min(lot.pods, (ceiling?.replicas ?? Infinity) - round.running));
    const { pools: ledger } = this.shared;
    for (const fit of pools)
      this.countOnDemand(fit.pool, ledger.take(fit, this.group, allowed(), this.view), lot, round);

    let left = allowed();
    const atBest = pools.map((fit) => {
      const taken = ledger.takeAtBest(fit, this.group, left, this.view);
      left -= taken;
      return { pool: fit.pool, taken };
    });
    const mayAllFit = left === 0 && allowed() > 0;
    // Where some are left even then, the shortage is certain, and is counted at its smallest.
    for (const { pool, taken } of mayAllFit ? [] : atBest)
      this.countOnDemand(pool, taken, lot, round);
    const inPod = [...unknownsInPod(this.item.pod), ...round.simulation.unknowns];
    this.isUnsure =
      mayAllFit || unknowns.length + inPod.length > 0 || ceiling?.unknown !== undefined;
  }

  private countOnDemand(pool: Pool, pods: number, lot: Lot, round: Round): void {
    if (pods === 0) return;
    if (this.onDemand === 0) this.shared.onNewNodes.push(this.group);
    this.suppliers.push({ pool, pods });
    this.onDemand += pods;
    lot.pods -= pods;
    round.running += pods;
  }

  private addToCluster(from: number): void {
    const { cluster, placedGroups } = this.shared;
    const { workload } = this.item;
    // No real pod has such a name, so none is replaced.
    const pods = this.nodes
      .slice(from)
      .map(
        ({ name }, offset) => [`${workload.name} ${this.position} ${from + offset}`, name] as const,
      );
    const [first] = pods;
    if (!first) return;
    cluster.pods.addAsNewGroup(notingAttachments(this.group.pattern, this.lastClaims.claims), pods);
    const stored = cluster.pods.groupOf(first[0], this.group.namespace);
    if (stored) placedGroups.add(stored);
  }

  private impasse(): Impasse {
    const { claims, failures } = (this.waiting[0] ?? { claims: this.lastClaims }).claims;
    const simulation = this.simulate(this.account.refresh(claims), 1);
    const platforms = this.shared.pools.remainderOf(
      this.item.platforms,
      this.group,
      Math.max(1, this.wanted),
      this.view,
    );
    const targets = this.targets && this.waiting.flatMap(({ target }) => target ?? []);
    const fits = targets ? [] : finish(supplyFor(simulation, platforms)).pools;
    const pools = fits.map((fit) => ({ pool: fit.pool, failures: fit.failures, nodes: [] }));
    const candidates = [...finish(simulation.survey(targets)), ...pools];
    return { candidates, claimFailures: failures, platforms };
  }
}
