// A kustomization's `helmCharts`, which Schedlint renders itself, as Kustomize would download them.
import path from 'node:path';
import { isInside, statOf } from '../../io/files';
import { remoteBase } from '../../model/remote';
import { sizeOf, textAt, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { SourcedObject } from '../../yaml/source';
import type { Installation, ValuesLayer } from '../helm/installation';
import type { RenderOptions } from '../options';
import { findRemote, notDownloaded } from '../remotes';
import type { Bounds } from '../bounds';
import { listInAnyCase } from './kustomization';
import type { ChartEntry, Kustomization } from './overlay';

export interface WrittenChart {
  document: Pick<SourcedObject, 'value'>;
  path: FieldPath;
}

/** What `helmChartInflationGenerator` called each field. */
const OLD_NAMES: Readonly<Record<string, string>> = {
  name: 'chartName',
  version: 'chartVersion',
  repo: 'chartRepoUrl',
  valuesFile: 'values',
  valuesInline: 'valuesLocal',
};

function pathOf({ path: at }: Pick<ChartEntry, 'path'>, field: string): FieldPath {
  const isOld = at[0] === 'helmChartInflationGenerator';
  return [...at, (isOld && OLD_NAMES[field]) || field];
}

function settingOf(entry: WrittenChart, field: string) {
  const value = valueAt(entry.document.value, pathOf(entry, field));
  return typeof value === 'string' || typeof value === 'number'
    ? String(value) || undefined
    : undefined;
}

/** Where Kustomize looks for the chart before it downloads it. */
export function chartFolderOf(entry: WrittenChart, folder: string): string {
  const [name = '', version, repo] = ['name', 'version', 'repo'].map((key) =>
    settingOf(entry, key),
  );
  const home =
    settingOf(entry, 'chartHome') ?? textAt(entry.document.value, 'helmGlobals', 'chartHome');
  return path.resolve(folder, home ?? 'charts', version && repo ? `${name}-${version}` : '', name);
}

/** The first is `valuesFile`, if there is one. */
export function valuesFilesOf(entry: WrittenChart): { written: string; path: FieldPath }[] {
  const additional = listInAnyCase(
    valueAt(entry.document.value, entry.path),
    'additionalValuesFiles',
  );
  const paths = additional.map((_, index) => [...entry.path, 'additionalValuesFiles', index]);
  return [pathOf(entry, 'valuesFile'), ...paths].flatMap((at) => {
    const written = textAt(entry.document.value, ...at);
    return written ? [{ written, path: at }] : [];
  });
}

function layersOf(
  entry: ChartEntry,
  chartFolder: string | undefined,
  bounds: Bounds,
): ValuesLayer[] {
  const { owner, document } = entry;
  const files = valuesFilesOf(entry).map(({ written, path: at }): ValuesLayer => {
    const listedAt = document.locate(at, 'value');
    const file = path.resolve(owner.folder, written);
    const isOwn = bounds.holds(file) || isInside(owner.download?.root ?? owner.folder, file);
    if (isOwn && (statOf(file) || !remoteBase(written))) return { type: 'file', file, listedAt };
    return { type: 'unknown', origin: 'a file that is not in the repository', at: listedAt };
  });
  const main = settingOf(entry, 'valuesFile') ? files.splice(0, 1) : [];
  const inline: ValuesLayer = { type: 'inline', document, path: pathOf(entry, 'valuesInline') };
  // A fix goes to the file, unless there are inline values as well.
  if (main.length > 0 && sizeOf(valueAt(document.value, inline.path)) === 0)
    return [...main, ...files];
  const merge = settingOf(entry, 'valuesMerge');
  if (merge === 'replace') return [inline, ...files];
  if (merge !== 'merge') return [...main, inline, ...files];
  if (main.length === 0 && chartFolder)
    main.push({ type: 'file', file: path.join(chartFolder, 'values.yaml'), isOptional: true });
  return [inline, ...main, ...files];
}

export async function installationOf(
  entry: ChartEntry,
  root: Kustomization,
  bounds: Bounds,
  options: RenderOptions,
  signal?: AbortSignal,
): Promise<Installation> {
  const { owner, document } = entry;
  // Helm starts in the folder of `at`, and a download must not choose which helm runs.
  const outsideDownload = bounds.download ? root.top : owner.download?.namedAt;
  const at = outsideDownload ?? document.locate(pathOf(entry, 'name'));
  const [name = '', version, repository] = ['name', 'version', 'repo'].map((key) =>
    settingOf(entry, key),
  );
  let chart: Installation['chart'] = {
    folder: chartFolderOf(entry, owner.folder),
    isDownloaded: outsideDownload !== undefined,
  };
  if (repository && !statOf(chart.folder)) {
    const lookup = await findRemote(options, { type: 'chart', repository, name, version }, signal);
    const words = { noun: 'chart', consequence: 'only its values were checked' };
    chart =
      'missing' in lookup
        ? { missing: notDownloaded(lookup, words, at).message, remote: lookup.missing }
        : { folder: lookup.path, isDownloaded: true };
  }
  return {
    chart,
    at,
    release: settingOf(entry, 'releaseName'),
    namespace:
      settingOf(entry, 'namespace') ??
      textAt(owner.document.value, 'namespace') ??
      textAt(root.document.value, 'namespace'),
    apiVersions: listInAnyCase(valueAt(document.value, entry.path), 'apiVersions').map(String),
    layers: layersOf(entry, 'folder' in chart ? chart.folder : undefined, bounds),
  };
}
