// Every field from which Kustomize reads a file, and so may also fetch one.
import path from 'node:path';
import { childOf, isRecord, textAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { inlineValues } from './parts';

export interface Reference {
  /** `resource` may be a file or a folder; `plugin` holds transformer or generator settings; `data` is only copied. */
  role: 'resource' | 'patch' | 'plugin' | 'data';
  /** The first key of `path`, as the documentation spells it. */
  field: string;
  /** Where the document has it. */
  path: FieldPath;
  written: string;
  /** The `KEY=` that a generator's file may have before it. */
  prefix: string;
  /** Absolute, if `written` is a path. */
  target: string;
  /** The objects that are written here in place of a file's name. */
  inline?: unknown[];
}

type FieldPatterns = Partial<Record<Reference['role'], readonly string[]>>;

const GENERATOR_FILES = ['files.*', 'envs.*', 'env'];

/** Patches are in the order in which they are applied. */
const OF_KUSTOMIZATION: FieldPatterns = {
  resource: ['resources.*', 'bases.*', 'components.*'],
  data: [
    'configurations.*',
    'crds.*',
    'openapi.path',
    'replacements.*.path',
    ...GENERATOR_FILES.map((each) => `configMapGenerator.*.${each}`),
    ...GENERATOR_FILES.map((each) => `secretGenerator.*.${each}`),
  ],
  patch: [
    'patchesStrategicMerge.*',
    'patches.*',
    'patches.*.path',
    'patches.*.patch',
    'patchesJson6902.*.path',
    'patchesJson6902.*.patch',
  ],
  plugin: ['transformers.*', 'generators.*', 'validators.*'],
};

const OF_PLUGIN: FieldPatterns = {
  data: ['targetFilePath', 'replacements.*.path', ...GENERATOR_FILES],
  patch: ['path', 'paths.*', 'patch'],
};

/** Go reads keys whatever their case, and takes the long s for an s. */
const folded = (key: string): string => key.normalize('NFKC').toLowerCase();

/** Each way in which `value` spells a key. */
export const spellingsOf = (value: unknown, key: string): string[] =>
  isRecord(value) ? Object.keys(value).filter((name) => folded(name) === folded(key)) : [];

export function listInAnyCase(value: unknown, key: string): unknown[] {
  const list = childOf(value, spellingsOf(value, key)[0] ?? key);
  return Array.isArray(list) ? list : [];
}

/** The paths that a pattern such as `patches.*.path` matches, with what is there. */
export function matchesOf(value: unknown, pattern: string): [FieldPath, unknown][] {
  const stepsIn = (holder: unknown, step: string): (string | number)[] => {
    if (step !== '*') return spellingsOf(holder, step);
    return Array.isArray(holder) ? [...holder.keys()] : [];
  };
  let matches: [FieldPath, unknown][] = [[[], value]];
  for (const step of pattern.split('.'))
    matches = matches.flatMap(([at, holder]) =>
      stepsIn(holder, step).map((own): [FieldPath, unknown] => [
        [...at, own],
        childOf(holder, own),
      ]),
    );
  return matches;
}

/** Where a list takes file names and YAML alike, whatever is not plainly objects counts as a name. */
function inlineObjects(text: string): unknown[] | undefined {
  const values = inlineValues(text);
  return values.length > 0 && values.every((value) => textAt(value, 'kind')) ? values : undefined;
}

function referencesIn(value: unknown, fields: FieldPatterns, folder: string): Reference[] {
  const found: Reference[] = [];
  for (const [role, patterns] of Object.entries(fields) as [Reference['role'], string[]][]) {
    for (const pattern of patterns) {
      const [field = ''] = pattern.split('.');
      for (const [at, text] of matchesOf(value, pattern)) {
        if (typeof text !== 'string' || text === '') continue;
        const prefix = pattern.endsWith('files.*') ? text.slice(0, text.indexOf('=') + 1) : '';
        const written = text.slice(prefix.length);
        const target = path.resolve(folder, written);
        const takesBoth = (role === 'patch' || role === 'plugin') && pattern.endsWith('*');
        const isPatchText = /(^|\.)patch$/.test(pattern);
        const objects = takesBoth ? inlineObjects(text) : undefined;
        const inline = isPatchText ? inlineValues(text) : objects;
        found.push({ role, field, path: at, written, prefix, target, inline });
      }
    }
  }
  const fieldOrder = found.map(({ field }) => field);
  return found.sort(
    (a, b) =>
      fieldOrder.indexOf(a.field) - fieldOrder.indexOf(b.field) ||
      Number(a.path[1]) - Number(b.path[1]),
  );
}

export const referencesOf = (folder: string, kustomization: unknown): Reference[] =>
  referencesIn(kustomization, OF_KUSTOMIZATION, folder);

export const chartPathsIn = (kustomization: unknown): FieldPath[] =>
  ['helmCharts.*', 'helmChartInflationGenerator.*']
    .flatMap((pattern) => matchesOf(kustomization, pattern))
    .map(([at]) => at);

export const isBuiltInPlugin = (settings: unknown): boolean =>
  textAt(settings, 'apiVersion') === 'builtin' &&
  /(Transformer|Generator)$/.test(textAt(settings, 'kind') ?? '');

/** The files that a built-in plugin's settings name. They start at the folder of the kustomization that runs it. */
export const pluginReferences = (folder: string, settings: unknown): Reference[] =>
  isBuiltInPlugin(settings) ? referencesIn(settings, OF_PLUGIN, folder) : [];
