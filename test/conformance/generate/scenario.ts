import type { Json, Subject } from '../subject';
import { generateCluster } from './cluster';
import { Random } from './random';
import { generateSubject } from './workload';

export const WORKLOADS_PER_CLUSTER = 50;

export const subjectName = (index: number): string => `load${String(index).padStart(2, '0')}`;

/** One cluster and the workloads to be judged against it. */
export function generateScenario(seed: number): { objects: Json[]; subjects: Subject[] } {
  const objects = generateCluster(new Random(`cluster ${seed}`));
  const subjects = Array.from({ length: WORKLOADS_PER_CLUSTER }, (_, index) => generateSubject(new Random(`workload ${seed} ${index}`), subjectName(index), objects));
  return { objects, subjects };
}
