// Helm's `--set`, shown as a values file.
import { childOf, isRecord, samePath, setField, startsWith, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { FieldEdit, SourcedObject } from '../../yaml/source';
import type { ParameterLayer } from './installation';

/** Helm allows more, and an index makes a list of that length. */
const HIGHEST_INDEX = 1000;

export function parameterPath(name: string): FieldPath {
  return [...name.matchAll(/\[(\d+)\]|(?:\\.|[^.[\\])+/g)].map(([step, index]) =>
    index === undefined ? step.replaceAll(/\\(.)/g, '$1') : Math.min(Number(index), HIGHEST_INDEX),
  );
}

const parameterName = (path: FieldPath): string =>
  path
    .map((step) =>
      typeof step === 'number' ? `[${step}]` : `.${step.replaceAll(/[.,=[\\]/g, '\\$&')}`,
    )
    .join('')
    .slice(1);

function typed(written: unknown, isText = false): unknown {
  if (typeof written === 'number' || typeof written === 'boolean')
    return typed(String(written), isText);
  if (typeof written !== 'string') return written ?? '';
  const items = /^\{(.*)\}$/s.exec(written)?.[1];
  if (items !== undefined) return items.split(/(?<!\\),/).map((item) => typed(item, isText));
  const isLiteral = !isText && /^(true|false|null|0|-?[1-9]\d*)$/i.test(written);
  return isLiteral ? JSON.parse(written.toLowerCase()) : written.replaceAll('\\,', ',');
}

function withValue(owner: unknown, [step, ...rest]: FieldPath, value: unknown): unknown {
  if (step === undefined) return value;
  const child = withValue(childOf(owner, step), rest, value);
  if (typeof step === 'number') {
    const list: unknown[] = Array.isArray(owner) ? owner : [];
    const length = Math.max(list.length, step + 1);
    return Array.from({ length }, (_, index) => (index === step ? child : (list[index] ?? null)));
  }
  const fields = isRecord(owner) ? { ...owner } : {};
  setField(fields, step, child);
  return fields;
}

/** The edits to the parameter's own document that make `edit` to the values. */
function parameterEdits(layer: ParameterLayer, edit: FieldEdit): FieldEdit[] | undefined {
  const own = parameterPath(layer.name);
  const { namePath, path } = layer;
  if (!startsWith(own, edit.path)) return undefined;
  const renamed = (start: FieldPath): FieldEdit[] | undefined => {
    const value = parameterName([...start, ...own.slice(edit.path.length)]);
    return namePath && [{ op: 'set', path: namePath, value }];
  };
  if (edit.op === 'rename') return renamed(edit.path.with(-1, edit.key));
  if (edit.op === 'move') return renamed(edit.to);
  if (edit.op === 'remove') return namePath && [{ op: 'remove', path: namePath.slice(0, -1) }];
  if (edit.op !== 'set' || !samePath(own, edit.path) || typeof edit.value === 'object')
    return undefined;
  const wasText = typeof valueAt(layer.document.value, path) === 'string';
  return [
    {
      op: 'set',
      path,
      value: wasText && typeof edit.value !== 'string' ? JSON.stringify(edit.value) : edit.value,
    },
  ];
}

/** A parameter that sets an item of a list keeps the rest of it, which `earlier` wrote. They have the last word first. */
export function parameterAsValues(
  layer: ParameterLayer,
  earlier: readonly SourcedObject[],
): SourcedObject {
  const { document, path, namePath } = layer;
  const own = parameterPath(layer.name);
  const firstIndex = own.findIndex((step) => typeof step === 'number');
  const list = firstIndex < 0 ? undefined : own.slice(0, firstIndex);
  const writer = list && earlier.find(({ value }) => valueAt(value, list) !== undefined);
  const kept = list && writer ? withValue({}, list, valueAt(writer.value, list)) : {};
  const isOwn = (field: FieldPath) => startsWith(own, field) || startsWith(field, own);
  return {
    value: withValue(kept, own, typed(valueAt(document.value, path), layer.isText)),
    span: document.locate(path),
    duplicateKeys: [],
    locate(field, part) {
      if (writer && !isOwn(field)) return writer.locate(field, part);
      const isName = part === 'key' || field.length < own.length;
      return document.locate(isName ? (namePath ?? path) : path, 'value');
    },
    edit(edits) {
      if (writer && !edits.some((edit) => isOwn(edit.path))) return writer.edit(edits);
      const made = edits.map((edit) => parameterEdits(layer, edit));
      return made.every((each) => each !== undefined) ? document.edit(made.flat()) : [];
    },
  };
}
