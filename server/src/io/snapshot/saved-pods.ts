// The pods of a saved snapshot. Those of one owner are written once, and then a line each.
import type { Cluster } from '../../cluster/cluster';
import { podPatternOf } from '../../cluster/kinds';
import type { PodGroup, PodPattern } from '../../cluster/pod-group';
import type { PodEntry } from '../../cluster/pod-store';
import { groupBy, sortedBy } from '../../model/collections';
import { childOf, isCollection, isRecord, valueAt, type Fields } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { SAVE_AGAIN, SnapshotError } from './snapshot-error';

const POD_GROUP = 'PodGroup';
/** Keeps a group well below the limit on the size of one object. */
const MOST_PODS_OF_A_GROUP = 10_000;

/** `values` are those of the paths in the group's `varies`. */
type Row = [name: string, node: string, started?: number, ...values: string[]];
const FIRST_VALUE = 3;

/** In a saved snapshot its pods give it away, so that they are not lost with a damaged `kind`. */
export const isPodGroup = (item: Fields, isInSaved: boolean): boolean =>
  item.apiVersion === undefined && (item.kind === POD_GROUP || (isInSaved && 'pods' in item));

const isText = (value: unknown): value is string => typeof value === 'string';
const isPath = (path: unknown): path is FieldPath =>
  Array.isArray(path) && path.every((step) => isText(step) || typeof step === 'number');

function isRow(row: unknown, values: number): row is Row {
  if (!Array.isArray(row) || !isText(row[0]) || !isText(row[1])) return false;
  return (
    values === 0 || (row.length === FIRST_VALUE + values && row.slice(FIRST_VALUE).every(isText))
  );
}

const entryOf = ([name, node, started]: Row): PodEntry => [name, node, started || undefined];

interface Column {
  path: FieldPath;
  position: number;
}

const columnsOf = (varies: readonly FieldPath[]): Column[] =>
  varies.map((path, index) => ({ path, position: FIRST_VALUE + index }));

/** The function makes a copy of `value` with a row's texts in it, which shares all that they leave alone. */
function fillerOf(
  value: unknown,
  columns: readonly Column[],
  depth = 0,
): (row: readonly unknown[]) => unknown {
  const [first] = columns;
  if (!first) return () => value;
  if (first.path.length === depth) return (row) => row[first.position] ?? '';
  const children = [...groupBy(columns, ({ path }) => path[depth] ?? '')].map(([step, below]) => ({
    step,
    fill: fillerOf(childOf(value, step), below, depth + 1),
  }));
  return (row) => {
    const copy = (Array.isArray(value) ? value.slice() : { ...(value as Fields) }) as Fields;
    for (const { step, fill } of children) copy[step] = fill(row);
    return copy;
  };
}

function addRows(cluster: Cluster, shared: PodPattern, varies: FieldPath[], rows: Row[]): void {
  // A field that this release does not keep is not there.
  const kept = columnsOf(varies).filter(({ path }) => isText(valueAt(shared, path)));
  const fill = fillerOf(shared, kept);
  const alike = groupBy(rows, (row) => JSON.stringify(kept.map(({ position }) => row[position])));
  for (const pods of alike.values())
    cluster.pods.addAsNewGroup(fill(pods[0] ?? []) as PodPattern, pods.map(entryOf));
}

export function loadPodGroup(
  cluster: Cluster,
  { kind, metadata, spec, varies = [], pods }: Fields,
): void {
  const damaged = (): Error => new SnapshotError('has a damaged group of pods', SAVE_AGAIN);
  if (kind !== POD_GROUP || !isRecord(metadata) || !isRecord(spec)) throw damaged();
  if (!Array.isArray(varies) || !varies.every(isPath)) throw damaged();
  if (!Array.isArray(pods) || !pods.every((row) => isRow(row, varies.length))) throw damaged();
  // A DaemonSet's pod keeps fewer fields once it has a node, so each sort needs a sample of its own.
  for (const rows of groupBy(pods, ([, node]) => node !== '').values()) {
    const shared = podPatternOf({
      metadata,
      spec: { ...spec, nodeName: rows[0]?.[1] || undefined },
    });
    if (varies.length > 0) addRows(cluster, shared, varies, rows);
    else cluster.pods.add(shared, rows.map(entryOf));
  }
}

/** Equal for the groups of one owner, or of a namespace's Jobs, that differ in nothing but texts. */
function familyOf({ namespace, pattern }: PodGroup): string {
  const outline = JSON.stringify(pattern, (_key, value: unknown) => (isText(value) ? 0 : value));
  // Most Jobs have one pod, so they would gain nothing on their own.
  const owners = pattern.metadata.ownerReferences?.map(({ kind, name }) =>
    kind === 'Job' ? kind : `${kind} ${name}`,
  );
  return `${namespace} ${JSON.stringify(owners)} ${outline}`;
}

/** `values` have one outline. */
function pathsThatVary(values: readonly unknown[], path: FieldPath = []): FieldPath[] {
  const [first] = values;
  if (values.every((value) => value === first)) return [];
  if (!isCollection(first)) return [path];
  const steps = Array.isArray(first) ? [...first.keys()] : Object.keys(first);
  return steps.flatMap((step) =>
    pathsThatVary(
      values.map((value) => (value as Fields)[step]),
      [...path, step],
    ),
  );
}

interface SavedPod {
  name: string;
  node: string;
  started: number;
  pattern: PodPattern;
}

function groupText(pods: readonly SavedPod[]): string {
  const varies = pathsThatVary([...new Set(pods.map(({ pattern }) => pattern))]);
  // Blank, so that the group's line stays the same whichever pod comes first.
  const shared = fillerOf(pods[0]?.pattern, columnsOf(varies))([]) as PodPattern;
  const head = { kind: POD_GROUP, ...shared, ...(varies.length > 0 && { varies }) };
  const rows = pods.map(({ name, node, started, pattern }) => {
    const values = varies.map((path) => valueAt(pattern, path));
    const rest = started || values.length > 0 ? [started, ...values] : [];
    return JSON.stringify([name, node, ...rest]);
  });
  return `${JSON.stringify(head).slice(0, -1)},"pods":[\n  ${rows.join(',\n  ')}\n]}`;
}

/** The cluster is looked at before this returns, so it may change while the texts are made. */
export function podGroupTexts({ pods }: Cluster): (() => string)[] {
  const podsOf = (group: PodGroup): SavedPod[] =>
    pods
      .entriesOf(group)
      .map(([name, node, started = 0]) => ({ name, node, started, pattern: group.pattern }));
  return sortedBy(groupBy(pods, familyOf), ([family]) => family).flatMap(([, groups]) => {
    const all = sortedBy(groups.flatMap(podsOf), ({ name }) => name);
    return Array.from(
      { length: Math.ceil(all.length / MOST_PODS_OF_A_GROUP) },
      (_, part) => () =>
        groupText(all.slice(part * MOST_PODS_OF_A_GROUP, (part + 1) * MOST_PODS_OF_A_GROUP)),
    );
  });
}
