// The plain functions of helmfile's templates: those that read no file, variable or secret, and run nothing.
import { posix } from 'node:path';
import { stringify } from 'yaml';
import { isAbsent, isRecord, sameValue, sizeOf } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { at, isTruthy, UNKNOWN, type Datum } from './datum';

export const LONGEST_RESULT = 2 ** 20;
const WIDEST_INDENT = 200;

/** Undefined for what Go would print in a form of its own, such as a map. */
export function printed(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return typeof value === 'string' ? value : undefined;
}

function lookUp(path: FieldPath, owner = UNKNOWN, fallback: Datum = { value: null }): Datum {
  const found = at(owner, ...path);
  return found.value !== undefined || found.isUnknown || found.members ? found : fallback;
}

const dotted = ({ value }: Datum): string[] => String(value).split('.').filter(Boolean);
const steps = (names: readonly Datum[]): FieldPath =>
  names.map(({ value }) => (typeof value === 'number' ? value : String(value)));
const firstThatIs = (truth: boolean, given: readonly Datum[]): Datum =>
  given.find((each) => each.isUnknown || isTruthy(each) === truth) ?? given.at(-1) ?? UNKNOWN;

function indented(width: Datum, text: Datum, startsLine: boolean): Datum {
  const indent = Number(width.value);
  if (!Number.isInteger(indent) || indent < 0 || indent > WIDEST_INDENT) return UNKNOWN;
  const layout = { indent, startsLine };
  if (text.isUnknown || typeof text.value !== 'string') return { ...UNKNOWN, layout };
  const margin = ' '.repeat(indent);
  const lines = margin + text.value.replaceAll('\n', `\n${margin}`);
  return { ...text, value: startsLine ? `\n${lines}` : lines, layout };
}

/** They hand on one of their arguments, or a part of it, and may have no need of an unknown one. */
const CHOOSERS: Record<string, (...given: Datum[]) => Datum> = {
  and: (...given) => firstThatIs(false, given),
  or: (...given) => firstThatIs(true, given),
  coalesce: (...given) => firstThatIs(true, [...given, { value: null }]),
  default: (fallback = UNKNOWN, given = UNKNOWN) => firstThatIs(true, [given, fallback]),
  required: (_message, given = UNKNOWN) => (isAbsent(given.value) ? UNKNOWN : given),
  ternary: (yes = UNKNOWN, no = UNKNOWN, test = UNKNOWN) => {
    if (test.isUnknown) return UNKNOWN;
    return isTruthy(test) ? yes : no;
  },
  indent: (width = UNKNOWN, text = UNKNOWN) => indented(width, text, false),
  nindent: (width = UNKNOWN, text = UNKNOWN) => indented(width, text, true),
};

const LOOKUPS: Record<string, (first: Datum, ...rest: Datum[]) => Datum> = {
  get: (path, ...rest) => lookUp(dotted(path), rest.at(-1), rest.at(-2) ?? UNKNOWN),
  getOrNil: (path, owner) => lookUp(dotted(path), owner),
  index: (owner, ...names) => lookUp(steps(names), owner),
  dig: (...given) => lookUp(steps(given.slice(0, -2)), given.at(-1), given.at(-2)),
  hasKey(owner, key) {
    const found = at(owner, String(key?.value));
    return found.value === undefined && found.isUnknown
      ? UNKNOWN
      : { value: found.value !== undefined };
  },
};

type Computation = (...values: unknown[]) => unknown;

/** The result says the same as its argument, so a mistake in it is blamed where that was written. */
const SPELLERS: Record<string, Computation> = {
  quote: (value) => (isAbsent(value) ? '' : onTexts((text) => JSON.stringify(text))(value)),
  squote: (value) => (isAbsent(value) ? '' : onTexts((text = '') => `'${text}'`)(value)),
  toString: printed,
  int: (value) => (/^-?\d+$/.test(printed(value) ?? '') ? Number(value) : undefined),
  trim: onTexts((text = '') => text.trim()),
  toJson: (value) => JSON.stringify(value),
  toYaml: (value) =>
    stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }),
};

function onTexts(compute: (...texts: string[]) => unknown): Computation {
  return (...values) => {
    const texts = values.map(printed);
    return texts.every((text) => text !== undefined) ? compute(...texts) : undefined;
  };
}

function onIntegers(compute: (a: number, b: number) => unknown): Computation {
  return (...values) =>
    values.length === 2 && values.every(Number.isInteger)
      ? compute(Number(values[0]), Number(values[1]))
      : undefined;
}

function printf(format = '', ...texts: string[]): string | undefined {
  if (/%[^%sdvq]/.test(format.replaceAll('%%', ''))) return undefined;
  return format.replaceAll(/%./g, (verb) => {
    if (verb === '%%') return '%';
    const text = texts.shift() ?? '';
    return verb === '%q' ? JSON.stringify(text) : text;
  });
}

/** Argo CD's, whose ApplicationSets have Go templates too. */
export const normalisedName = (text = ''): string =>
  text
    .toLowerCase()
    .replaceAll(/[^a-z0-9.-]/g, '-')
    .slice(0, 253)
    .replaceAll(/^[-.]+|[-.]+$/g, '');

const COMPUTATIONS: Record<string, Computation> = {
  eq: (value, ...others) => others.some((other) => sameValue(value, other)),
  ne: (a, b) => !sameValue(a, b),
  not: (value) => !isTruthy({ value }),
  empty: (value) => !isTruthy({ value }),
  lt: onIntegers((a, b) => a < b),
  le: onIntegers((a, b) => a <= b),
  gt: onIntegers((a, b) => a > b),
  ge: onIntegers((a, b) => a >= b),
  add: onIntegers((a, b) => a + b),
  sub: onIntegers((a, b) => a - b),
  mul: onIntegers((a, b) => a * b),
  len: (value) => (typeof value === 'string' ? Buffer.byteLength(value) : sizeOf(value)),
  list: (...values) => values,
  dict: (...values) =>
    Object.fromEntries(values.flatMap((key, i) => (i % 2 ? [] : [[printed(key), values[i + 1]]]))),
  has: (item, list) => Array.isArray(list) && list.some((each) => sameValue(each, item)),
  keys: (map) => (isRecord(map) ? Object.keys(map).sort() : undefined),
  join: (glue, list) => onTexts((...texts) => texts.join(printed(glue)))(...[list].flat()),
  splitList: onTexts((glue = '', text = '') => text.split(glue)),
  printf: onTexts(printf),
  lower: onTexts((text = '') => text.toLowerCase()),
  upper: onTexts((text = '') => text.toUpperCase()),
  replace: onTexts((old = '', fresh = '', text = '') => text.replaceAll(old, () => fresh)),
  base: onTexts((text = '') => posix.basename(text) || '.'),
  dir: onTexts((text = '') => posix.dirname(`${text}x`)),
  trunc: onTexts((count, text = '') =>
    Number(count) < 0 ? text.slice(Number(count)) : text.slice(0, Number(count)),
  ),
  normalize: onTexts(normalisedName),
  contains: onTexts((part = '', text = '') => text.includes(part)),
  hasPrefix: onTexts((part = '', text = '') => text.startsWith(part)),
  hasSuffix: onTexts((part = '', text = '') => text.endsWith(part)),
  trimPrefix: onTexts((part = '', text = '') =>
    text.slice(text.startsWith(part) ? part.length : 0),
  ),
  trimSuffix: onTexts((part = '', text = '') =>
    text.endsWith(part) ? text.slice(0, text.length - part.length) : text,
  ),
};

/** These change a map in place or end a loop early, after which nothing that follows can be trusted. */
export const UNFOLLOWABLE =
  /^(set|unset|setValueAtPath|(must)?[mM]erge(Overwrite)?|break|continue)$/;

const named = <T>(table: Record<string, T>, name: string): T | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export function call(name: string, given: readonly Datum[]): Datum {
  const chooser = named(CHOOSERS, name);
  if (chooser) return chooser(...given);
  if (given.some(({ isUnknown }) => isUnknown)) return UNKNOWN;
  const [first, ...rest] = given;
  const lookup = named(LOOKUPS, name);
  if (lookup && first) return lookup(first, ...rest);
  if (given.some(({ members }) => members)) return UNKNOWN;
  const speller = given.length === 1 ? named(SPELLERS, name) : undefined;
  const value = (speller ?? named(COMPUTATIONS, name))?.(...given.map((each) => each.value));
  if (value === undefined || JSON.stringify(value).length > LONGEST_RESULT) return UNKNOWN;
  return { value, origin: speller && first?.origin };
}
