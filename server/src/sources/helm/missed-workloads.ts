// A top-level node selector looks as if it were for the whole chart.
import type { CustomKind } from '../../manifest/reading';
import { readingsOf } from '../../manifest/workloads';
import { childOf, formatPath, isRecord, samePath, startsWith } from '../../model/values';
import { OS_LABEL } from '../../model/well-known-labels';
import { listOf, sentences } from '../../model/words';
import type { FieldPath } from '../../model/workload';
import type { FieldEdit, TextFinding } from '../../yaml/source';
import type { ChartTrace } from './trace';

const SELECTOR = ['nodeSelector'];
const MOST_NAMED = 3;

export function missedWorkloads(
  { values, flows, objects }: ChartTrace,
  kinds: readonly CustomKind[] | undefined,
): TextFinding[] {
  const selector = childOf(values.merged, 'nodeSelector');
  const layer = values.setting(SELECTOR).find(({ prefix }) => prefix.length === 0);
  const written = childOf(layer?.document.value, 'nodeSelector');
  if (!layer || !isRecord(selector) || !isRecord(written)) return [];
  // Charts ship with this one, which few workloads need.
  if (Object.keys(written).every((key) => key === OS_LABEL && !layer.isGiven)) return [];

  const workloads = [...objects].flatMap(([key, object]) =>
    readingsOf(object, kinds).map((reading) => {
      const field = reading.pathOf(['spec', 'nodeSelector']);
      const keys = (flows.get(key) ?? [])
        .filter((flow) => flow.as === 'block' && samePath(flow.field, field))
        .map(({ value }) => value);
      const { nodeSelector = {}, affinity } = reading.workload.template.spec;
      const isPlacedApart =
        Object.keys(written).every((label) => label in nodeSelector) ||
        affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution !== undefined ||
        Object.keys(nodeSelector).some((label) => label !== OS_LABEL);
      return { ...reading.workload, keys, isPlacedApart };
    }),
  );
  const isReached = [...flows.values()].flat().some(({ value }) => startsWith(value, SELECTOR));
  const missed = workloads.filter(({ isPlacedApart }) => !isPlacedApart);
  if (!isReached || missed.length === 0 || missed.length === workloads.length) return [];

  const names = [...new Set(missed.map(({ kind, name }) => `${kind} ${name}`))];
  const ownKeys = missed.flatMap(({ keys }) => keys.slice(0, 1));
  const keys = [...new Map(ownKeys.map((key) => [formatPath(key), key]))];
  const copies = keys.flatMap(([, key]: [string, FieldPath]) =>
    Object.entries(written).map(([label, value]): FieldEdit => ({
      op: 'set',
      path: [...key, label],
      value,
    })),
  );
  const [edits] = copies.length > 0 ? layer.document.edit(copies) : [];
  const others = listOf(
    keys.map(([name]) => name),
    MOST_NAMED,
  );
  const { file, start, end } = layer.document.locate(SELECTOR, 'key');
  return [
    {
      rule: 'unused-value',
      severity: 'info',
      message: sentences(
        `The chart does not give this selector to ${listOf(names, MOST_NAMED)}, whose pods may run on other nodes.`,
        keys.length > 0 && `To place them too, set ${others}.`,
      ),
      span: { file, start, end },
      isRemark: true,
      proposals: edits && [{ title: `Set ${others} too`, edits, changesIntent: true }],
    },
  ];
}
