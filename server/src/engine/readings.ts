import type { CustomKind, WorkloadReading } from '../manifest/reading';
import { readingsOf } from '../manifest/workloads';
import { requiredPodTerms } from '../model/pod-terms';
import { usesOtherScheduler } from '../scheduler/unknowns';
import type { ReadDepth } from './declared/scope';

/** Whether the workloads that are declared around this one matter to it. */
export const seeksPods = ({ workload }: WorkloadReading): boolean =>
  requiredPodTerms(workload.template.spec, 'podAffinity').length > 0 ||
  usesOtherScheduler(workload.template);

/** How much of their neighbours these objects need. Nothing, if none of them makes pods. */
export function depthNeededBy(
  objects: readonly { value: unknown }[],
  kinds?: readonly CustomKind[],
): ReadDepth | undefined {
  const readings = objects.flatMap(({ value }) => readingsOf(value, kinds));
  if (readings.length === 0) return undefined;
  return readings.some(seeksPods) ? 'pods' : 'objects';
}
