// A value of a helmfile or its templates, which knows where it was written.
import { childOf, isRecord, setField, sizeOf, spellingAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { FieldEdit, FieldPart, SourcedObject, Span } from '../../yaml/source';
import { alternatives, movedEdit, type Change } from '../changes';
import { presentPart } from '../documents';

export interface DatumOrigin {
  document: SourcedObject;
  path: FieldPath;
}

export interface Datum {
  value: unknown;
  origin?: DatumOrigin;
  /** Only helmfile could tell it. */
  isUnknown?: boolean;
  /** It may have more keys, in a file that was not read. */
  isOpen?: boolean;
  /** In place of a value, for what a template starts from, such as `.Environment`. */
  members?: Readonly<Record<string, Datum>>;
  /** It is text that starts with this many spaces, after a line break or not. Known even if the text is not. */
  layout?: { indent: number; startsLine: boolean };
}

export const UNKNOWN: Datum = { value: undefined, isUnknown: true };

const PLACEHOLDER_START = '${helmfile.';

/** Stands for what an action prints. Like any `${…}`, it makes a placement field unknown. */
export const placeholderFor = (action: string): string =>
  `${PLACEHOLDER_START}${(action.match(/\w+/g) ?? []).slice(0, 4).join('.')}}`;

export const holdsPlaceholder = (value: unknown): boolean =>
  typeof value === 'string' && value.includes(PLACEHOLDER_START);

export const datumOf = (document: SourcedObject): Datum => ({
  value: document.value,
  origin: { document, path: [] },
});

function step(datum: Datum, name: string | number): Datum {
  const { origin, isOpen, members } = datum;
  if (members) return (childOf(members, name) as Datum | undefined) ?? UNKNOWN;
  const value = childOf(datum.value, name);
  const isUnknown = datum.isUnknown || holdsPlaceholder(value) || (isOpen && value === undefined);
  return {
    value,
    isUnknown,
    isOpen,
    origin: origin && { ...origin, path: [...origin.path, name] },
  };
}

export const at = (datum: Datum, ...path: FieldPath): Datum => path.reduce(step, datum);

/** A map's keys come in order, as they do in a template's `range`. */
export function entriesOf(datum: Datum): [string | number, Datum][] {
  const { value } = datum;
  const listed = Array.isArray(value) ? [...value.keys()] : [];
  const names = isRecord(value) ? Object.keys(value).sort() : listed;
  return names.map((name) => [name, step(datum, name)]);
}

export const itemsOf = (datum: Datum): Datum[] =>
  Array.isArray(datum.value) ? entriesOf(datum).map(([, item]) => item) : [];

/** The same, but a whole list that is not plain counts as one item that is not. */
export const itemsOrUnknown = (datum: Datum): Datum[] =>
  holdsPlaceholder(datum.value) ? [datum] : itemsOf(datum);

export const isTruthy = ({ value, members }: Datum): boolean =>
  members !== undefined || (typeof value === 'object' ? sizeOf(value) > 0 : Boolean(value));

/** A field that helmfile reads as text, so that the version `1.10` is not `1.1`. Undefined if it is empty. */
export function writtenText({ value, origin }: Datum): string | undefined {
  if (typeof value === 'string') return value || undefined;
  if (typeof value !== 'number' && typeof value !== 'boolean') return undefined;
  return (origin && spellingAt(origin.document.value, origin.path)) ?? String(value);
}

export const spanOf = ({ origin }: Datum, part?: FieldPart): Span =>
  origin?.document.locate(origin.path, part) ?? { file: '', start: 0, end: 0 };

/** A value that was put together, each field of which is located and edited at `writerOf(path)`. */
export function assembled(value: unknown, writerOf: (path: FieldPath) => Datum): SourcedObject {
  const changesOf = (edit: FieldEdit): Change[][] => {
    const document = writerOf(edit.path).origin?.document;
    const moved = movedEdit(edit, (path) => {
      const { origin } = writerOf(path);
      return origin?.document === document ? origin?.path : undefined;
    });
    return document && moved ? [[{ document, edit: moved }]] : [];
  };
  return {
    value,
    span: spanOf(writerOf([])),
    duplicateKeys: [],
    locate: (path, part) => spanOf(writerOf(path), part),
    edit: (edits) => alternatives(edits.map(changesOf)),
  };
}

/** Maps are merged, and all else is replaced. */
export function mergeValues(lower: unknown, upper: unknown): unknown {
  if (!isRecord(lower) || !isRecord(upper)) return upper;
  const merged = { ...lower };
  for (const [key, value] of Object.entries(upper))
    setField(merged, key, mergeValues(childOf(lower, key), value));
  return merged;
}

/** The maps as one, the last winning. */
export function layered(layers: readonly Datum[]): Datum {
  const maps = layers.filter(({ value }) => isRecord(value));
  const writerOf = (path: FieldPath): Datum => {
    const depths = maps.map(({ value }) => presentPart(value, path).length);
    return at(maps[depths.lastIndexOf(Math.max(...depths))] ?? UNKNOWN, ...path);
  };
  const merged = maps.map(({ value }) => value).reduce(mergeValues, {});
  const isOpen = layers.some((layer) => layer.isOpen || layer.isUnknown);
  return { ...datumOf(assembled(merged, writerOf)), isOpen };
}
