// The Applications that an Application or ApplicationSet stands for.
import path from 'node:path';
import picomatch from 'picomatch';
import { foldersUp, isInside, relativeName } from '../../io/files';
import type { LabelSelector } from '../../model/objects';
import { matchesSelector } from '../../model/selectors';
import { isRecord, textAt, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { SourcedObject } from '../../yaml/source';
import {
  assembled,
  at,
  datumOf,
  itemsOf,
  layered,
  writtenText,
  type Datum,
} from '../go-template/datum';
import { normalisedName } from '../go-template/functions';
import { inlineValues } from '../kustomize/parts';
import { topsFor } from '../releases/places';
import { itemsAt } from '../releases/scalars';
import { kindOfObject } from '../releases/unit';
import type { ReleaseSearch } from '../source';
import { expanded, generatedApplication } from './generated';
import { flatParameters, goFill, leaveOpen, plainFill, type Fill } from './placeholders';

export interface Unexpanded {
  /** Completes "... is not expanded". */
  what: string;
  at: FieldPath;
  /** It may also change what the template spells out. */
  mayOverride?: boolean;
}

export interface Application {
  object: SourcedObject;
  /** The file that a git generator read for it. */
  settingsFile?: string;
  /** Set when it is the template with parts left open. */
  unexpanded?: Unexpanded;
}

export interface Generation {
  search: ReleaseSearch;
  /** The ApplicationSet's. */
  file: string;
  /** The mappings in a file, or the one list that it is. */
  read(file: string): Promise<readonly SourcedObject[]>;
}

interface ParameterSet {
  parameters: Datum;
  settingsFile?: string;
}

const usesGoTemplate = ({ value }: SourcedObject): boolean =>
  valueAt(value, ['spec', 'goTemplate']) === true;

const fillOf = (set: SourcedObject, parameters: Datum): Fill =>
  usesGoTemplate(set) ? goFill(parameters) : plainFill(parameters);

function listed(list: Datum): ParameterSet[] | undefined {
  const asText = at(list, 'elementsYaml');
  const text = writtenText(asText) ?? '';
  if (text.includes('{{')) return undefined;
  const inText = itemsOf({ ...asText, value: inlineValues(text)[0] });
  return [...itemsOf(at(list, 'elements')), ...inText].map((parameters) => ({ parameters }));
}

function pathParameters(folder: string, file: string | undefined, isGoTemplate: boolean): object {
  const basename = path.posix.basename(folder);
  const filename = file && path.basename(file);
  const segments = folder.split('/');
  const names = {
    basename,
    basenameNormalized: normalisedName(basename),
    ...(filename && { filename, filenameNormalized: normalisedName(filename) }),
  };
  if (isGoTemplate) return { path: { ...names, path: folder, segments } };
  return Object.fromEntries([
    ['path', folder],
    ...Object.entries(names).map(([name, value]) => [`path.${name}`, value]),
    ...segments.map((segment, index) => [`path[${index}]`, segment]),
  ]);
}

/** The folders or files that a git generator takes, from the top at which it first takes any. */
function matching({ search, file }: Generation, git: unknown, key: 'directories' | 'files') {
  const matcher = (excludes: boolean) => {
    const globs = itemsAt(git, key)
      .filter(([, item]) => (valueAt(item, ['exclude']) === true) === excludes)
      .flatMap(([, item]) => textAt(item, 'path') || []);
    // For files, Argo CD hands the pattern to git, whose `*` also takes a slash.
    return picomatch(globs, { bash: key === 'files', dot: key === 'files' });
  };
  const [takes, leaves] = [matcher(false), matcher(true)];
  const files = [...search.files];
  const all =
    key === 'files' ? files : new Set(files.flatMap((each) => [...foldersUp(path.dirname(each))]));
  for (const top of topsFor(search.project, file, textAt(git, 'repoURL'))) {
    const names = [...all]
      .filter((each) => each !== top && isInside(top, each))
      .map((each) => relativeName(top, each))
      .filter((name) => takes(name) && !leaves(name));
    if (names.length > 0)
      return names.sort().map((name) => ({ name, target: path.join(top, name) }));
  }
  return [];
}

async function inGit(set: SourcedObject, git: Datum, generation: Generation) {
  const prefix = textAt(git.value, 'pathParamPrefix');
  const setOf = (own: Datum[], folder: string, settingsFile?: string): ParameterSet => {
    const ofPath = pathParameters(folder, settingsFile, usesGoTemplate(set));
    const given = layered([...own, { value: prefix ? { [prefix]: ofPath } : ofPath }]);
    const values = expanded(at(git, 'values').value ?? {}, fillOf(set, given));
    const added = datumOf(assembled({ values }, (field) => at(git, ...field)));
    return { parameters: layered([given, added]), settingsFile };
  };
  const sets = matching(generation, git.value, 'directories').map(({ name }) => setOf([], name));
  for (const { name, target } of matching(generation, git.value, 'files')) {
    for (const settings of (await generation.read(target)).map(datumOf))
      for (const own of Array.isArray(settings.value) ? itemsOf(settings) : [settings])
        sets.push(setOf([own], path.posix.dirname(name), target));
  }
  return sets.length > 0 ? sets : undefined;
}

function isSelected(selector: unknown, { parameters }: ParameterSet): boolean {
  const labels = Object.fromEntries(
    [...flatParameters(parameters)].map(([name, each]) => [name, writtenText(each) ?? '']),
  );
  try {
    return !isRecord(selector) || matchesSelector(selector as LabelSelector, labels);
  } catch {
    // It is half typed.
    return true;
  }
}

async function generatedBy(set: SourcedObject, item: FieldPath, generation: Generation) {
  const generator = valueAt(set.value, item);
  const type = Object.keys(isRecord(generator) ? generator : {}).find((key) => key !== 'selector');
  const field = [...item, type ?? 'list'];
  let sets: ParameterSet[] | undefined;
  if (type === 'list') sets = listed(at(datumOf(set), ...field));
  else if (type === 'git') sets = await inGit(set, at(datumOf(set), ...field), generation);
  if (!sets) {
    const detail = type === 'git' ? ', which finds nothing in this repository,' : '';
    const what = `The ${type ?? 'empty'} generator${detail}`;
    return [
      { object: generatedApplication(set, field, leaveOpen), unexpanded: { what, at: field } },
    ];
  }
  const patch = { what: 'The templatePatch', at: ['spec', 'templatePatch'], mayOverride: true };
  const isPatched = /\b(sources?|destination)\b/.test(textAt(set.value, ...patch.at) ?? '');
  return sets
    .filter((each) => isSelected(valueAt(generator, ['selector']), each))
    .map(({ parameters, settingsFile }): Application => ({
      object: generatedApplication(set, field, fillOf(set, parameters)),
      settingsFile,
      unexpanded: isPatched ? patch : undefined,
    }));
}

export async function applicationsOf(
  object: SourcedObject,
  generation: Generation,
): Promise<Application[]> {
  if (kindOfObject(object) === 'Application') return [{ object }];
  const applications: Application[] = [];
  for (const [item] of itemsAt(object.value, 'spec', 'generators'))
    applications.push(...(await generatedBy(object, item, generation)));
  return applications;
}
