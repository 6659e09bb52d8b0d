import { isRecord } from '../cluster/projection';
import { fragmentsIn, readInlineValues } from './read/fragments';
import { kindsOf } from './read/kinds';
import { readWorkload } from './read/workload';
import type { CustomKind, WorkloadReading } from './reading';

/** The workloads in an object: one for most kinds, one for each placement block of inline Helm values, and none if it makes no pods. */
export function readWorkloads(value: unknown, kinds?: readonly CustomKind[]): WorkloadReading[] {
  if (!isRecord(value)) return [];
  const { apiVersion, kind: name } = value;
  if (typeof apiVersion !== 'string' || typeof name !== 'string') return [];
  const layouts = kindsOf(apiVersion, name, kinds);
  if (layouts.length === 0) return readInlineValues(value, apiVersion, name);
  return layouts.flatMap((kind) => readWorkload(value, apiVersion, name, kind) ?? []);
}

/** The placement blocks in Helm values whose chart is not at hand. Each is named after its path. */
export const readFragments = (values: unknown): WorkloadReading[] => fragmentsIn(values, [], { kind: 'Values', name: '' });
