// Plain values and paths into them. Keys such as `__proto__` and `constructor` are ordinary data here.
import type { FieldPath } from './workload';

export type Fields = Record<string, unknown>;

export function childOf(value: unknown, step: string | number): unknown {
  if (Array.isArray(value)) return typeof step === 'number' ? value[step] : undefined;
  return isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export const valueAt = (value: unknown, path: FieldPath): unknown => path.reduce(childOf, value);

export function setField(fields: Fields, key: string, value: unknown): void {
  if (key === '__proto__')
    Object.defineProperty(fields, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  else fields[key] = value;
}

export const isCollection = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;
export const sizeOf = (value: unknown): number =>
  isCollection(value) ? Object.keys(value).length : 0;
export const isAbsent = (value: unknown): value is null | undefined =>
  value === undefined || value === null;

export const startsWith = (path: FieldPath, prefix: FieldPath): boolean =>
  prefix.length <= path.length && prefix.every((step, i) => step === path[i]);
export const samePath = (a: FieldPath, b: FieldPath): boolean =>
  a.length === b.length && startsWith(a, b);

/** `spec.tolerations[0].key` */
export function formatPath(path: FieldPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return steps.join('').replace(/^\./, '');
}

/** Deep equality, whatever the order of keys. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (
    !isCollection(a) ||
    !isCollection(b) ||
    Array.isArray(a) !== Array.isArray(b) ||
    sizeOf(a) !== sizeOf(b)
  )
    return false;
  return Object.entries(a).every(
    ([key, item]) => Object.hasOwn(b, key) && sameValue(item, (b as Fields)[key]),
  );
}

/** `value` inside the maps and one-item lists that `path` names. */
export const nestIn = (path: FieldPath, value: unknown): unknown =>
  path.reduceRight(
    (inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }),
    value,
  );

/** Lists are joined end to end and maps key by key. Otherwise `added` wins. */
export function joinValues(existing: unknown, added: unknown): unknown {
  if (isAbsent(added)) return existing ?? null;
  if (Array.isArray(existing)) return existing.concat(added);
  if (!isRecord(existing) || !isRecord(added)) return added;
  const joined = { ...existing };
  for (const [key, item] of Object.entries(added))
    setField(joined, key, joinValues(childOf(existing, key), item));
  return joined;
}

const spellings = new WeakMap<object, Map<string | number, string>>();

/** Notes that a number or boolean was written another way than it prints, such as `yes` or `1.10`. */
export function noteSpelling(owner: object, step: string | number, text: string): void {
  spellings.set(
    owner,
    (spellings.get(owner) ?? new Map<string | number, string>()).set(step, text),
  );
}

/** A scalar as its author wrote it. */
export function spellingAt(root: unknown, path: FieldPath): string | undefined {
  const owner = valueAt(root, path.slice(0, -1));
  return isCollection(owner) ? spellings.get(owner)?.get(path.at(-1) ?? '') : undefined;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function textAt(value: unknown, ...path: FieldPath): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : undefined;
}

/** Empty unless a list is there. */
export function listAt(value: unknown, ...path: FieldPath): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}
