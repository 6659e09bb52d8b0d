// Finds a workload again after an edit.
import type { Target } from '../features/report';
import type { WorkloadReading } from '../manifest/reading';
import { readingsOf } from '../manifest/workloads';
import type { Rendering, SourcedObject } from '../yaml/source';
import { writtenKey } from './declared/declarations';

/** One of the workloads that an object makes. */
export interface WorkloadInObject {
  object: SourcedObject;
  reading: WorkloadReading;
}

interface KeyedWorkload extends WorkloadInObject {
  key: string;
}

function workloadsIn({ objects }: Rendering, kinds: Target['kinds']): KeyedWorkload[] {
  return objects.flatMap((object) =>
    readingsOf(object.value, kinds).map((reading) => ({
      object,
      reading,
      key: writtenKey(reading.workload),
    })),
  );
}

const withKey = (workloads: readonly KeyedWorkload[], key: string): KeyedWorkload[] =>
  workloads.filter((each) => each.key === key);

/** The identity that an edit to the name, namespace or API group has given the workload. */
function changedKey(
  { reading: { workload } }: KeyedWorkload,
  before: readonly KeyedWorkload[],
  after: readonly KeyedWorkload[],
): string | undefined {
  const spare = new Map<string, number>();
  for (const { key } of after) spare.set(key, (spare.get(key) ?? 0) + 1);
  for (const { key } of before) spare.set(key, (spare.get(key) ?? 0) - 1);
  const newcomers = after.filter(({ key }) => (spare.get(key) ?? 0) > 0);
  // One value may move all of a chart's workloads to another namespace.
  const alike = newcomers.filter(
    ({ reading: { workload: other } }) =>
      other.kind === workload.kind && other.name === workload.name && other.role === workload.role,
  );
  const keys = new Set((alike.length > 0 ? alike : newcomers).map(({ key }) => key));
  return keys.size === 1 ? [...keys][0] : undefined;
}

/** By its identity and, among objects that have the same one or none yet, by their order. */
export function counterpartOf(
  wanted: WorkloadInObject,
  original: Rendering,
  edited: Rendering,
  kinds: Target['kinds'],
): WorkloadInObject | undefined {
  const before = workloadsIn(original, kinds);
  const after = workloadsIn(edited, kinds);
  const asRead = wanted.reading.original ?? wanted.reading;
  const position = before.findIndex(
    ({ object, reading }) => object === wanted.object && reading === asRead,
  );
  const own = before[position];
  if (!own) return undefined;
  const keepsIdentity = withKey(after, own.key).length >= withKey(before, own.key).length;
  const key = keepsIdentity ? own.key : changedKey(own, before, after);
  if (key === undefined) return undefined;
  const namesakesBefore = withKey(before.slice(0, position), key).length;
  return withKey(after, key)[namesakesBefore];
}
