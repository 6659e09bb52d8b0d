import { isCollection, type Fields } from './values';

/** An equal of `value` that is made of the parts of `earlier` wherever they are the same. Neither may change later. */
export function sharingWith<T>(value: T, earlier: unknown): T {
  if (value === earlier) return earlier as T;
  if (!isCollection(value) || !isCollection(earlier)) return value;
  if (Array.isArray(value) !== Array.isArray(earlier)) return value;
  const shared = (Array.isArray(value) ? value.slice() : { ...value }) as Fields;
  const keys = Object.keys(value);
  const otherKeys = Object.keys(earlier);
  let isSame = keys.length === otherKeys.length;
  for (const [position, key] of keys.entries()) {
    const other = Object.hasOwn(earlier, key) ? (earlier as Fields)[key] : undefined;
    shared[key] = sharingWith(shared[key], other);
    isSame &&= key === otherKeys[position] && shared[key] === other;
  }
  return (isSame ? earlier : shared) as T;
}
