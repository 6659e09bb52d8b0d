// Most edits change one word or number in the values, and leave every field coming from where it did.
import { architectureTagOf } from '../../model/architecture';
import { samePath, sameValue, startsWith, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { applyFieldEdits } from '../../yaml/edit/steps';
import { differences } from '../changes';
import { isUnread } from './markers';
import type { ValueFlow } from './probe';
import { withChangedLines } from './template-lines';

interface RenderedChart {
  /** The person's own values, merged. */
  written: unknown;
  /** Those that placement reads. */
  documents: { key: string; text: string; value: unknown }[];
}

export interface KeptTrace extends RenderedChart {
  /** All values, as helm merged them. */
  merged: unknown;
  tagged: [key: string, text: string][];
  flows: [key: string, flows: ValueFlow[]][];
}

const ACTION = /\{\{[^]*?\}\}/g;
/** A function that compares or looks up, or a variable, which may be handed to one. */
const STEERING =
  /(\|\s*)?\b(?:eq|ne|[lg][te]|index|get|dig|pluck|contains|has\w*|regexMatch|semverCompare)\s|:=/;

type ScalarChange = { op: 'set'; path: FieldPath; value: unknown };

/** An empty value or a switch may make a template read another value. */
const isFilledScalar = (value: unknown): boolean =>
  (typeof value === 'string' || typeof value === 'number') && value !== '' && value !== 0;

/** Undefined if anything else differs. */
function scalarChanges(before: unknown, after: unknown): ScalarChange[] | undefined {
  const changes = differences(before, after);
  const scalars = changes
    .filter((change) => change.op === 'set')
    .filter(({ path, value }) => isFilledScalar(value) && isFilledScalar(valueAt(before, path)));
  return scalars.length === changes.length ? scalars : undefined;
}

/** The keys whose values may decide which other value a template reads. */
function steeringKeysIn(template: string): string[] {
  return (template.match(ACTION) ?? []).flatMap((action) => {
    const found = STEERING.exec(action);
    if (!found) return [];
    const isPiped = found[1] !== undefined;
    return action.slice(isPiped ? 0 : found.index).match(/(?<=[."])[\w-]+/g) ?? [];
  });
}

function isExplained(
  { path, value }: ScalarChange,
  flows: readonly ValueFlow[],
  changed: readonly FieldPath[],
): boolean {
  const flow = flows.find(({ as, field }) => as === 'value' && samePath(field, path));
  if (flow) return changed.some((each) => startsWith(flow.value, each));
  if (path.at(-1) === 'image') return !architectureTagOf(value);
  return isUnread(path) || String(path.at(-1)).startsWith('checksum/');
}

/** The earlier trace for the new rendering, or undefined if a field may now come from elsewhere. */
export function carryOver(
  earlier: KeptTrace,
  now: RenderedChart,
  templates: readonly { text: string }[],
): KeptTrace | undefined {
  const changes = scalarChanges(earlier.written, now.written);
  if (!changes || earlier.documents.length !== now.documents.length) return undefined;
  const changed = changes.map(({ path }) => path);
  const hasLastWord = (path: FieldPath): boolean =>
    sameValue(valueAt(earlier.written, path), valueAt(earlier.merged, path));
  if (!changed.every(hasLastWord)) return undefined;
  // Where the other value is equal, no field shows the difference.
  const steering = new Set(templates.flatMap(({ text }) => steeringKeysIn(text)));
  if (changed.some((path) => steering.has(String(path.at(-1))))) return undefined;

  const flows = new Map(earlier.flows);
  const tagged = new Map(earlier.tagged);
  for (const [index, { key, text, value }] of now.documents.entries()) {
    const before = earlier.documents[index];
    if (before?.key !== key) return undefined;
    if (before.text === text) continue;
    const fields = scalarChanges(before.value, value);
    const lines = withChangedLines(tagged.get(key) ?? '', before.text, text);
    const holds = fields?.every((field) => isExplained(field, flows.get(key) ?? [], changed));
    if (!holds || lines === undefined) return undefined;
    tagged.set(key, lines);
  }
  const merged = applyFieldEdits(earlier.merged, changes);
  return merged ? { ...now, merged, tagged: [...tagged], flows: earlier.flows } : undefined;
}
