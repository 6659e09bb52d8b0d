// Finds a field of the built object in the parts that made it.
import {
  childOf,
  isAbsent,
  isCollection,
  isRecord,
  samePath,
  sameValue,
  textAt,
  valueAt,
} from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { leavesOf, sameText } from '../documents';
import { listInAnyCase } from './kustomization';
import type { Part } from './trace';

export interface Holder {
  part: Part;
  /** In the part's document. */
  path: FieldPath;
  /** It has the very value that the object ends up with. */
  isExact: boolean;
  /** The field's key is not written at `path`, but at the end of this JSON pointer. */
  pointerAt?: FieldPath;
  /** It only points at the field, so editing there does not set it. */
  isIndirect?: boolean;
}

/** The lists that a strategic merge patch merges item by item. It replaces any other. */
const MERGE_KEYS: Readonly<Record<string, string>> = {
  containers: 'name',
  initContainers: 'name',
  volumes: 'name',
  env: 'name',
  imagePullSecrets: 'name',
  schedulingGates: 'name',
  ports: 'containerPort',
  volumeMounts: 'mountPath',
  topologySpreadConstraints: 'topologyKey',
};

export const mergeKeyOf = (list: unknown): string | undefined =>
  childOf(MERGE_KEYS, String(list)) as string | undefined;

function positionIn(
  source: readonly unknown[],
  built: unknown,
  index: number,
  listName: unknown,
): number {
  const item = childOf(built, index);
  const same = source.findIndex((each) => sameValue(each, item));
  const key = mergeKeyOf(listName);
  if (same >= 0) return sameValue(source[index], item) ? index : same;
  if (key) return source.findIndex((each) => childOf(each, key) === childOf(item, key));
  // A later patch has changed something in the item, unless the one here has merely moved.
  return index < source.length &&
    !(built as unknown[]).some((each) => sameValue(each, source[index]))
    ? index
    : -1;
}

/** The path in `source` of what `built` has at `path`. */
export function pathIn(
  source: unknown,
  built: unknown,
  path: FieldPath,
  listName?: unknown,
): FieldPath | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return isAbsent(source) && !isAbsent(built) ? undefined : [];
  const own =
    typeof step === 'number' && Array.isArray(source) && Array.isArray(built)
      ? positionIn(source, built, step, listName)
      : step;
  const child = childOf(source, own);
  const inner = child === undefined ? undefined : pathIn(child, childOf(built, step), rest, step);
  return inner && [own, ...inner];
}

export const pointerSteps = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
export const toPointer = (path: FieldPath): string =>
  path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');

function inJsonPatch(part: Part, built: unknown, path: FieldPath): Holder[] {
  return (part.document.value as unknown[])
    .flatMap((operation, index): Holder[] => {
      const steps = pointerSteps(textAt(operation, 'path') ?? '');
      const op = textAt(operation, 'op');
      if (op === 'remove' || op === 'test' || steps.length === 0) return [];
      const top = path.slice(0, steps.length);
      const value = childOf(operation, 'value');
      // An added item may be anywhere by now, so it is known by its content.
      const isItem = (i: number) =>
        i === steps.length - 1 &&
        typeof top[i] === 'number' &&
        sameValue(value, valueAt(built, top));
      if (!top.every((step, i) => String(step) === steps[i] || isItem(i))) return [];
      const pointerAt = [index, 'path'];
      if (steps.length > path.length)
        return steps.length === path.length + 1
          ? [{ part, path: pointerAt, isExact: false, isIndirect: true }]
          : [];
      if (value === undefined) return [{ part, path: pointerAt, isExact: true, isIndirect: true }];
      const inner = pathIn(value, valueAt(built, top), path.slice(steps.length), top.at(-1));
      if (!inner) return [];
      const isExact = sameText(valueAt(value, inner), valueAt(built, path));
      return [
        {
          part,
          path: [index, 'value', ...inner],
          isExact,
          pointerAt: inner.length === 0 ? pointerAt : undefined,
        },
      ];
    })
    .reverse();
}

/** The fields of a kustomization that set something in every object, or in those that they name. */
function inKustomization(part: Part, built: unknown, path: FieldPath): Holder[] {
  const { value } = part.document;
  const wanted = valueAt(built, path);
  const key = path.at(-1) ?? '';
  const candidates: FieldPath[] = [];
  if (samePath(path, ['metadata', 'namespace'])) candidates.push(['namespace']);
  if (samePath(path, ['spec', 'replicas'])) {
    const name = textAt(built, 'metadata', 'name') ?? '';
    const named = listInAnyCase(value, 'replicas')
      .map((entry, index) => ({ index, name: textAt(entry, 'name') ?? '' }))
      .filter((entry) => name.includes(entry.name));
    candidates.push(
      ...named
        .sort((a, b) => b.name.length - a.name.length)
        .map(({ index }) => ['replicas', index, 'count']),
    );
  }
  if (path.at(-2) === 'labels' || path.at(-2) === 'matchLabels') {
    candidates.push(
      ['commonLabels', key],
      ...listInAnyCase(value, 'labels').map((_, index) => ['labels', index, 'pairs', key]),
    );
  }
  if (path.at(-2) === 'annotations') candidates.push(['commonAnnotations', key]);
  const setting = candidates
    .filter((at) => valueAt(value, at) !== undefined && sameText(valueAt(value, at), wanted))
    .map((at) => ({ part, path: at, isExact: true }));
  const ending = path.slice(-2).filter((step) => typeof step === 'string');
  const replacing =
    isCollection(wanted) || !isRecord(value)
      ? []
      : [...leavesOf(value.replacements, ['replacements'])].filter(
          ([at, leaf]) =>
            at.at(-2) === 'fieldPaths' &&
            ending.every((step) => String(leaf).includes(step)) &&
            String(leaf).replace(/\]$/, '').endsWith(String(key)),
        );
  return [
    ...replacing.map(([at]) => ({ part, path: at, isExact: false, isIndirect: true })),
    ...setting,
  ];
}

function decidingHolder(holders: Holder[], path: FieldPath, wanted: unknown): Holder | undefined {
  // A patch repeats what identifies its object, but does not set it.
  const identifies =
    path.length === 0 ||
    ['apiVersion', 'kind'].includes(String(path[0])) ||
    samePath(path, ['metadata', 'name']);
  if (identifies) return holders.find(({ part }) => part.type === 'resource');
  if (isCollection(wanted) && typeof path.at(-1) === 'string') return undefined;
  return holders.find(({ isExact }) => isExact);
}

/** The parts that have a field, the one that decides it first. The field must exist. */
export function holdersOf(parts: readonly Part[], built: unknown, path: FieldPath): Holder[] {
  const wanted = valueAt(built, path);
  const holders = parts.toReversed().flatMap((part): Holder[] => {
    if (part.type === 'json') return inJsonPatch(part, built, path);
    if (part.type === 'kustomization') return inKustomization(part, built, path);
    const own = pathIn(part.document.value, built, path);
    return own
      ? [{ part, path: own, isExact: sameText(valueAt(part.document.value, own), wanted) }]
      : [];
  });
  const decides = decidingHolder(holders, path, wanted);
  return decides ? [decides, ...holders.filter((holder) => holder !== decides)] : holders;
}
