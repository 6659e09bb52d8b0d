// Why displaced pods get no node, in the words of the rules.
import type { Cluster } from '../../cluster/cluster';
import { ClusterView } from '../../cluster/view';
import { claimUsesOf } from '../../constraints/volumes/claim-uses';
import type { ClusterContext } from '../../diagnosis/context';
import { readingWithoutText } from '../../manifest/reading';
import { entryIn } from '../../model/collections';
import { finish } from '../../model/steps';
import type { Workload } from '../../model/workload';
import { FARGATE_POOL_KIND } from '../../platforms/eks/fargate';
import { RULES } from '../../rules';
import { nodesFull } from '../../rules/nodes-full';
import { alreadyAdmitted } from '../../scheduler/admission/admit';
import type { Candidate } from '../../scheduler/candidate';
import type { Relocation } from '../../scheduler/drain/drain';
import type { Judgement } from '../../scheduler/judgement';
import { scheduleAdmitted } from '../../scheduler/schedule';
import { unknownsInPod } from '../../scheduler/unknowns';
import { runRules } from '../judge-workload';
import { causesOf } from '../pending/cause';

export interface StrandingCause {
  rule: string;
  message: string;
  judgement: Judgement;
}

/** A cause costs a pass over all nodes. After this many, workloads share one where they can. */
const MOST_NODES_VISITED = 20_000;
const CROWDED_OUT = 'No node can run this pod now. The other displaced pods take the room.';

/** Waiting for a drained node is no cure, so the rules look to the other nodes first. */
function cordonedForGood(candidate: Candidate): Candidate {
  const failures = candidate.failures.map((failure) =>
    failure.kind === 'cordoned' ? { ...failure, lasting: true } : failure,
  );
  return { ...candidate, failures };
}

function contextFor({ outcome }: Relocation, workload: Workload, cluster: Cluster): ClusterContext {
  const { namespace, declared } = outcome.item.view;
  const view = new ClusterView(cluster, namespace, declared);
  const admission = alreadyAdmitted(workload, namespace);
  const found = finish(scheduleAdmitted(workload, admission, view, outcome.impasse().platforms));
  const judgement = { ...found, candidates: found.candidates.map(cordonedForGood) };
  const reading = readingWithoutText(workload);
  const inPod: ClusterContext['inPod'] = (...path) => path;
  return { reading, workload, duplicateKeys: [], inPod, view, judgement, namespaceAssumed: false };
}

function causeIn(context: ClusterContext): StrandingCause | undefined {
  const { judgement } = context;
  const drafts = runRules(RULES, context, () => true);
  const [cause] = causesOf({ drafts, verdict: 'pending' });
  return cause && { rule: cause.rule, message: cause.draft.message, judgement };
}

/** Without all by which other pods could keep it off a node that has room. */
function amongStrangers(workload: Workload): Workload {
  const { affinity, topologySpreadConstraints: _spread, ...rest } = workload.template.spec;
  const spec = { ...rest, affinity: { nodeAffinity: affinity?.nodeAffinity } };
  return { ...workload, template: { metadata: {}, spec } };
}

/** Explains the pods that one drain leaves. */
export class StrandingCauses {
  private readonly own = new Map<Relocation, StrandingCause>();
  private readonly bySpec = new Map<string, StrandingCause | false>();

  /** `cluster` is as the drain leaves it. */
  constructor(private readonly cluster: Cluster) {}

  of(move: Relocation): StrandingCause {
    const isSpent = this.own.size * this.cluster.nodes.length >= MOST_NODES_VISITED;
    const shared = isSpent && !this.own.has(move) && this.shared(move);
    return shared || entryIn(this.own, move, () => this.judge(move));
  }

  /** What cannot be seen, for pods that may yet get a node. */
  doubtAbout(move: Relocation): string {
    const [unknown] = this.of(move).judgement.unknowns;
    return unknown?.message ?? 'No existing node takes it, and a pool may or may not add one.';
  }

  private judge(move: Relocation): StrandingCause {
    const { left, onDemand } = move.outcome;
    const withReplicas = (replicas: number): ClusterContext =>
      contextFor(move, { ...move.replacement, replicas }, this.cluster);
    const context = withReplicas(left);
    // The pods on new nodes are in no cluster, so what they hold shows only when all are placed.
    const cause = causeIn(context) ?? (onDemand > 0 && causeIn(withReplicas(left + onDemand)));
    return cause || { rule: nodesFull.id, message: CROWDED_OUT, judgement: context.judgement };
  }

  /** A cause that holds whatever the pod's name, labels and neighbours, and so for many workloads. */
  private shared(move: Relocation): StrandingCause | false {
    if (move.group.claimNames.length > 0 || this.cluster.list('FargateProfile').length > 0) {
      return false;
    }
    const workload = { ...amongStrangers(move.replacement), replicas: 1 };
    return entryIn(this.bySpec, JSON.stringify(workload.template.spec), () => {
      const context = contextFor(move, workload, this.cluster);
      return (context.judgement.verdict === 'pending' && causeIn(context)) || false;
    });
  }
}

/** What cannot be seen, for pods that the default scheduler's constraints do give a node. */
export function doubtAboutPlaced({ outcome: { item, suppliers } }: Relocation): string | undefined {
  const { workload, pod, view } = item;
  const [inPod] = unknownsInPod(pod);
  const isClaimed = suppliers.some(({ pool }) => pool.kind === FARGATE_POOL_KIND);
  if (inPod && !isClaimed) return inPod.message;
  const unread = claimUsesOf(workload).find(({ name }) => {
    const claim = view.get('PersistentVolumeClaim', name);
    const volumeName = claim?.spec?.volumeName;
    return !claim || (volumeName !== undefined && !view.get('PersistentVolume', volumeName));
  });
  return (
    unread &&
    `Its claim ${unread.name} may tie it to a node or a zone, but claims or volumes were not read.`
  );
}
