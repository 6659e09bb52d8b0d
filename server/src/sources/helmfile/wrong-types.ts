// Fields that helmfile refuses for their type, and that would otherwise be passed over in silence.
import { isAbsent, isRecord } from '../../model/values';
import type { TextFinding } from '../../yaml/source';
import { renderFailed } from '../texts';
import { at, entriesOf, itemsOf, spanOf, type Datum } from '../go-template/datum';

function notLists(owner: Datum, names: readonly string[]): TextFinding[] {
  return names.flatMap((name) => {
    const field = at(owner, name);
    if (field.isUnknown || isAbsent(field.value) || Array.isArray(field.value)) return [];
    const message = `helmfile takes ${name} only as a list. Start each item with a dash.`;
    return renderFailed(message, spanOf(field, 'key'));
  });
}

export function wrongTypesIn(document: Datum): TextFinding[] {
  const releases = itemsOf(at(document, 'releases'));
  const environments = entriesOf(at(document, 'environments')).map(([, each]) => each);
  const message =
    'helmfile takes a release only as keys with their values, such as name and chart.';
  return [
    ...notLists(document, ['releases', 'helmfiles', 'bases', 'repositories', 'values']),
    ...environments.flatMap((each) => notLists(each, ['values'])),
    ...releases.flatMap((each) => notLists(each, ['values', 'set', 'setString'])),
    ...releases
      .filter(({ value, isUnknown }) => !isUnknown && !isAbsent(value) && !isRecord(value))
      .map((each) => renderFailed(message, spanOf(each))),
  ];
}
