// Which keys of Helm values are placement blocks, and which mistakes in them no chart would make up for.
import { distance } from 'fastest-levenshtein';
import { nearestSpellings } from '../../model/spelling';
import { childOf, isCollection, isRecord, sizeOf, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { FieldEdit } from '../../yaml/source';
import type { ValidationRefusal } from '../reading';
import type { Decoder } from './decode';
import { propose, show } from './notes';
import { typeAt } from './schema';
import { settleStrays } from './strays';

const hasItemWith = (value: unknown, ...keys: string[]): boolean =>
  Array.isArray(value) && value.some((item) => keys.some((key) => childOf(item, key)));
const hasKey = (value: unknown, pattern: RegExp): boolean =>
  isRecord(value) && Object.keys(value).some((key) => pattern.test(key));

/** A claim has `resources` too, and so has a role. */
const isContainerResources = (value: unknown): boolean =>
  isRecord(value) &&
  Object.values(value).some((side) => hasKey(side, /^(cpu|memory|ephemeral-storage)$|\//));

const SHAPES: Readonly<Record<string, (value: unknown) => boolean>> = {
  nodeSelector: (value) =>
    isRecord(value) && sizeOf(value) > 0 && !Object.values(value).some(isCollection),
  affinity: (value) => hasKey(value, /^(node|pod|podAnti)Affinity$/),
  tolerations: (value) => hasItemWith(value, 'key', 'operator', 'effect'),
  topologySpreadConstraints: (value) => hasItemWith(value, 'topologyKey'),
  resources: isContainerResources,
};

const sortedLetters = (word: string): string => word.split('').sort().join('');

/** The block that a key stands for, if its value has that block's shape and its name is at most one slip away. */
export function blockMeantBy(key: string, value: unknown): string | undefined {
  const written = key.toLowerCase();
  const isNear = (name: string) =>
    distance(written, name) <= 1 || sortedLetters(written) === sortedLetters(name);
  return Object.entries(SHAPES).find(
    ([name, hasShape]) => hasShape(value) && isNear(name.toLowerCase()),
  )?.[0];
}

/** Spellings that charts choose on purpose. */
export const isChartSpelling = (key: string): boolean =>
  /^(nodeSelectors|resource)$|[-_]/.test(key);

/** Charts have keys of their own inside these blocks, so a key is a mistake only if it is nearly a field's name. */
export function settleMisspellings(decoder: Decoder): void {
  for (const stray of decoder.strays.splice(0)) {
    const type = typeAt(decoder.schema, stray.meant);
    const fields = type?.is === 'struct' ? type.fields.keys() : [];
    if (nearestSpellings(stray.key, fields).length > 0) decoder.strays.push(stray);
    else decoder.notes.markUnknown([...stray.meant, stray.key]);
  }
  settleStrays(decoder);
}

/** A template may quote a value or reshape a block, but it passes on names and words as they are. */
export function outlastsTemplates(
  { cause, path, repairs }: ValidationRefusal,
  blocks: unknown,
): boolean {
  if (cause === 'unknown-field') return repairs[0]?.edits[0]?.op === 'rename';
  const value = valueAt(blocks, path);
  const isWord = ['operator', 'effect', 'whenUnsatisfiable'].includes(String(path.at(-1)));
  return typeof value === 'string' && value !== '' && (isWord || path.at(-3) === 'resources');
}

export function misspeltBlock(path: FieldPath, name: string): ValidationRefusal {
  return {
    cause: 'unknown-field',
    path,
    part: 'key',
    message: `Charts rarely read ${show(String(path.at(-1)))}, so it may reach no pod. Did you mean ${name}?`,
    repairs: [propose(`Rename to ${name}`, { op: 'rename', path, key: name })],
  };
}

export function refusalAt(
  refusal: ValidationRefusal,
  move: (path: FieldPath) => FieldPath,
): ValidationRefusal {
  const moved = (edit: FieldEdit): FieldEdit =>
    edit.op === 'move'
      ? { ...edit, path: move(edit.path), to: move(edit.to) }
      : { ...edit, path: move(edit.path) };
  const repairs = refusal.repairs.map((repair) => ({ ...repair, edits: repair.edits.map(moved) }));
  return { ...refusal, path: move(refusal.path), repairs };
}
