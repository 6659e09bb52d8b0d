// What the hover on `replicas` says of having more of them.
import type { ClusterContext } from '../../diagnosis/context';
import { poolName } from '../../diagnosis/wording';
import { finish } from '../../model/steps';
import { sentences } from '../../model/words';
import { platformsFor } from '../../platforms';
import { podsThatRun } from '../../scheduler/reach';
import { scheduleScaled } from '../../scheduler/schedule';
import { supplierFor } from '../../scheduler/supply';
import { code, prose } from './markdown';

/** Counting stops here, so that the hover stays quick on a large cluster. */
const MOST_COUNTED = 500;

const count = (pods: number): string => (pods >= MOST_COUNTED ? `At least ${pods}` : String(pods));

/** For a workload whose replicas all get a node. */
export function describeHeadroom({ workload, view, judgement }: ClusterContext): string | false {
  if (judgement.verdict !== 'fits' && judgement.verdict !== 'on-demand') return false;
  const { wanted } = judgement.replicas;
  const scaled = finish(scheduleScaled(workload, wanted + MOST_COUNTED, view, platformsFor(view)));
  const onExisting = Math.max(0, scaled.replicas.placed - wanted);
  const inAll = podsThatRun(scaled) - wanted;
  const pool = inAll > onExisting && supplierFor(scaled.supply, 1)?.pool;
  if (inAll <= 0) {
    const isQuotaSpent = scaled.quotaLimit?.room === wanted;
    if (isQuotaSpent) return `**No more** would be created, as a ResourceQuota is used up.`;
    return `**No more** would fit${scaled.verdict === 'unknown' ? ' as far as can be seen' : ''}.`;
  }
  return sentences(
    onExisting > 0 && `**${count(onExisting)} more** would fit.`,
    pool && `**${count(inAll)} more** would fit with new nodes of ${prose(poolName(pool))}.`,
  );
}

export function describeAutoscaler({ judgement: { autoscaling } }: ClusterContext): string | false {
  if (!autoscaling) return false;
  const { autoscaler, atMaximum } = autoscaling;
  const { kind, name, minimum, maximum } = autoscaler;
  const subject = `${kind} ${code(name)}`;
  if (!atMaximum) return `${subject} is switched off while there are no replicas.`;
  return `${subject} keeps between ${minimum.replicas} and ${maximum.replicas}.`;
}
