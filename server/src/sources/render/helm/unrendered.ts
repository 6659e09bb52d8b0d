import { isRecord } from '../../../cluster/projection';
import type { FieldPath } from '../../../cluster/workload';
import type { SourcedObject } from '../../../manifest/source';
import { nestIn, valueAt } from '../../../manifest/values';
import { asFragment, baseName } from '../fragments';
import type { Values } from './values';

/** `value` without what a file of higher precedence replaces. */
function withoutOverridden(value: unknown, higher: readonly unknown[], path: FieldPath = []): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).flatMap(([key, child]) => {
    const above = higher.map((layer) => valueAt(layer, [...path, key])).filter((each) => each !== undefined);
    return above.every((each) => isRecord(each) && isRecord(child)) ? [[key, withoutOverridden(child, higher, [...path, key])]] : [];
  }));
}

/** What can be checked of a chart that does not render: the selectors in the values that win. */
export function valuesAlone({ layers }: Values): SourcedObject[] {
  return layers.map(({ document, prefix }, index) => {
    const higher = layers.slice(0, index).map((layer) => valueAt(nestIn(layer.prefix, layer.document.value), prefix));
    const winning: SourcedObject = {
      value: withoutOverridden(document.value, higher),
      span: document.span,
      duplicateKeys: document.duplicateKeys,
      locate: (path, part) => document.locate(path, part),
      edit: (edits) => document.edit(edits),
    };
    return asFragment(winning, baseName(document.span.file));
  });
}
