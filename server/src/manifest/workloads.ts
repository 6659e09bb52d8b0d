import { groupOf } from '../model/api-group';
import { entryIn } from '../model/collections';
import { isRecord, valueAt } from '../model/values';
import type { FieldPath } from '../model/workload';
import { LIMITS } from '../yaml/limits';
import { rowsByShape } from './kinds/by-shape';
import { countPods } from './operated/count';
import { podGroupsIn } from './operated/group';
import { readOperated } from './operated/read';
import { fragmentsIn, readInlineValues } from './read/fragments';
import { layoutOf, properKindName } from './read/kinds';
import { readWorkload } from './read/workload';
import type { CustomKind, WorkloadReading } from './reading';

/** The type of an object that carries Helm values, under `values`, to where only objects go. */
export const VALUES_WRAPPER = { apiVersion: 'schedlint/v1', kind: 'HelmValues' } as const;

/** The workloads in an object: one for each group of pods, one for each placement block of inline Helm values, and none if it makes no pods. */
export function readWorkloads(value: unknown, kinds?: readonly CustomKind[]): WorkloadReading[] {
  if (!isRecord(value)) return [];
  const { apiVersion, kind: name } = value;
  if (typeof apiVersion !== 'string' || typeof name !== 'string') return [];
  if (apiVersion === VALUES_WRAPPER.apiVersion && name === VALUES_WRAPPER.kind) {
    const owner = valueAt(value, ['metadata', 'name']);
    return fragmentsIn(value.values, ['values'], {
      group: groupOf(apiVersion),
      kind: name,
      name: typeof owner === 'string' ? owner : '',
    });
  }
  const properName = properKindName(apiVersion, name);
  const { controller, rows } = layoutOf(apiVersion, properName, kinds);
  if (controller) return [readWorkload(value, apiVersion, properName, controller) ?? []].flat();
  const type = { group: groupOf(apiVersion), kind: properName };
  if (rows.length > 0) return readOperated(value, type, rows);
  const inValues = readInlineValues(value, apiVersion, name);
  if (inValues.length > 0) return inValues;
  return readOperated(value, type, rowsByShape(value, type.group, name));
}

const readingsByKinds = new WeakMap<object, Map<string, WorkloadReading[]>>();

/** The workloads in an object, read once for as long as its text stays the same. */
export function readingsOf(value: unknown, kinds: readonly CustomKind[] = []): WorkloadReading[] {
  if (!isRecord(value)) return [];
  const kindsKey = kinds.length > 0 ? JSON.stringify(kinds) : '';
  const known = entryIn(readingsByKinds, value, () => new Map());
  return entryIn(known, kindsKey, () => readWorkloads(value, kinds));
}

/** Where a workload asks for more pods than the limit, in a number that the API server would take. */
export function excessReplicas(value: unknown): FieldPath | undefined {
  const [apiVersion, name] = [valueAt(value, ['apiVersion']), valueAt(value, ['kind'])];
  if (!isRecord(value) || typeof apiVersion !== 'string' || typeof name !== 'string')
    return undefined;
  const { controller, rows } = layoutOf(apiVersion, name);
  const isExcessive = ({ replicas }: { replicas: number }): boolean => replicas > LIMITS.replicas;
  const excess = podGroupsIn(value, rows).map(countPods).find(isExcessive);
  if (excess) return excess.replicasPath ?? ['kind'];
  const replicas = controller?.replicas && valueAt(value, controller.replicas);
  if (typeof replicas !== 'number' || replicas <= LIMITS.replicas) return undefined;
  return readWorkloads(value).some(({ workload }) => isExcessive(workload))
    ? controller?.replicas
    : undefined;
}
