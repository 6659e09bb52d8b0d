// An autoscaler has the last word on how many replicas a workload has.
import type { ClusterView } from '../cluster/view';
import type { ClusterContext } from '../diagnosis/context';
import { replicasPlace } from '../diagnosis/places';
import type { WorkloadReading } from '../manifest/reading';
import type { Steps } from '../model/steps';
import { samePath } from '../model/values';
import type { Workload } from '../model/workload';
import { atBound } from '../rules/autoscaler-maximum';
import { autoscalerOf, replicasUnder, type Autoscaler } from '../scheduler/autoscalers';
import type { Judgement } from '../scheduler/judgement';
import { podsThatRun } from '../scheduler/reach';
import { schedule, scheduleScaled } from '../scheduler/schedule';
import type { Platforms } from '../scheduler/supply';
import type { RuleDraft } from './report';

export class Scaling {
  /** With the replicas that are wanted in place of those that are written. */
  readonly workload: Workload;
  private readonly autoscaler: Autoscaler | undefined;
  private readonly written: number;

  constructor(
    reading: WorkloadReading,
    private readonly view: ClusterView,
  ) {
    const { workload, fragment } = reading;
    this.written = workload.replicas;
    this.autoscaler = fragment ? undefined : autoscalerOf(workload, view);
    const replicas = this.autoscaler ? replicasUnder(this.autoscaler, this.written) : this.written;
    this.workload = replicas === this.written ? workload : { ...workload, replicas };
  }

  *schedule(platforms: Platforms): Steps<Judgement> {
    const { autoscaler, written, view, workload } = this;
    const judgement = yield* schedule(workload, view, platforms);
    if (!autoscaler) return judgement;
    // KEDA wakes a workload from zero, and Kubernetes' own autoscaler does not.
    const isOff = written === 0 && autoscaler.kind === 'HorizontalPodAutoscaler';
    const most = autoscaler.maximum.replicas;
    const atMaximum = isOff ? undefined : yield* scheduleScaled(workload, most, view, platforms);
    return { ...judgement, autoscaling: { autoscaler, written, atMaximum } };
  }
}

/** A finding about more replicas than the workload writes says where they come from. */
export function blameAutoscaler(
  drafts: readonly RuleDraft[],
  context: ClusterContext,
): readonly RuleDraft[] {
  const { autoscaling, replicas, verdict } = context.judgement;
  if (!autoscaling || replicas.wanted <= autoscaling.written || verdict !== 'partial')
    return drafts;
  const { autoscaler } = autoscaling;
  const place = replicasPlace(context);
  const message = `${autoscaler.kind} ${autoscaler.name} raises the replicas to ${replicas.wanted}.`;
  const elsewhere = atBound(autoscaler, autoscaler.minimum, podsThatRun(context.judgement));
  return drafts.map(({ rule, draft }) => {
    if (!draft.blocking || draft.elsewhere) return { rule, draft };
    const related = [...(draft.related ?? []), { ...place, message }];
    const isOnReplicas = samePath(draft.path, place.path);
    return { rule, draft: { ...draft, related, elsewhere: isOnReplicas ? elsewhere : undefined } };
  });
}
