import path from 'node:path';
import { textAt } from '../../model/values';
import type { Rendering, SourcedObject, Span, TextFinding } from '../../yaml/source';
import { KustomizeRenderer } from '../kustomize/kustomize-renderer';
import type { UnitRenderer } from '../options';
import { chartRenderer, findInGit, findPublished, isMissing, notAtHand } from '../releases/charts';
import type { PlaceLookup } from '../releases/charts';
import { folderOf, type FoundFolder } from '../releases/places';
import { KINDS_OF_RELEASES } from '../releases/release-renderer';
import type { PrepareRelease, ReleaseReading } from '../releases/release-renderer';
import {
  adjusted,
  altered,
  boundsOf,
  inNamespace,
  inTurn,
  manifestsRenderer,
  outOfDownload,
  saying,
} from '../releases/renderers';
import { renderFailed } from '../texts';
import type { RenderRun } from '../texts';
import {
  DESTINATION,
  makesObjects,
  manifestsOf,
  publishedChartOf,
  repositoryPathOf,
  sourcesOf,
  toolOf,
  type ApplicationSource,
} from './application';
import { applicationsOf, type Application, type Unexpanded } from './generators';
import { installationOf } from './helm-source';
import { settingsIn } from './settings';

const KUSTOMIZE_FIELDS = [
  'namespace',
  'namePrefix',
  'nameSuffix',
  'commonLabels',
  'commonAnnotations',
  'replicas',
  'images',
  'components',
  'patches',
];
const PIPE_IT = 'Run it yourself, and pipe the output to "schedlint check -".';

async function applicationIn(
  reading: ReleaseReading,
  run: RenderRun,
): Promise<Application | undefined> {
  const { search, unit } = reading;
  const definition = await reading.define(run);
  if (!definition) return undefined;
  const mayRead = boundsOf(reading);
  const read = async (file: string) => (mayRead(file) ? settingsIn(run.texts, file) : []);
  const all = await applicationsOf(definition.object, { search, file: unit.file, read });
  return all[unit.generated ?? 0];
}

function helmRenderer(reading: ReleaseReading, position: number, chart: PlaceLookup, at: Span) {
  return chartRenderer(reading, async (run) => {
    const object = (await applicationIn(reading, run))?.object;
    const source = object && sourcesOf(object)[position];
    return source && { ...(await installationOf(reading, object, source, chart, run.signal)), at };
  });
}

function overlayRenderer(reading: ReleaseReading, { at }: ApplicationSource, place: FoundFolder) {
  const fields = Object.fromEntries(
    KUSTOMIZE_FIELDS.map((key) => [key, [...at, 'kustomize', key]]),
  );
  return new KustomizeRenderer(
    {
      file: reading.unit.file,
      over: folderOf(place),
      async read(texts, edits, signal) {
        const application = await applicationIn(reading, { texts, edits, signal });
        return application && { holder: application.object, fields, textOf: reading.textOf };
      },
      alsoKinds: KINDS_OF_RELEASES,
    },
    reading.options,
  );
}

async function directoryRenderer(
  reading: ReleaseReading,
  source: ApplicationSource,
  place: FoundFolder,
  at: Span,
): Promise<UnitRenderer> {
  const files = await manifestsOf(source, place.path, reading.project);
  const program = files.find((file) => file.endsWith('.jsonnet'));
  const manifests = files.filter((file) => !file.endsWith('.jsonnet'));
  const plain = manifestsRenderer(reading, place, manifests, at);
  if (!program) return plain;
  const why = `${path.basename(program)} is a Jsonnet program, and Schedlint runs none`;
  return inTurn([plain, saying(notAtHand('folder', why, PIPE_IT, at))]);
}

async function sourceRenderer(
  reading: ReleaseReading,
  object: SourcedObject,
  source: ApplicationSource,
  position: number,
  signal?: AbortSignal,
): Promise<UnitRenderer> {
  const key = ['chart', 'path'].find((each) => textAt(source.fields, each)) ?? 'repoURL';
  const at = object.locate([...source.at, key]);
  const named = toolOf(source);
  if (named === 'plugin') {
    const why = 'A plugin makes these objects, and Schedlint runs none';
    return saying(notAtHand('folder', why, PIPE_IT, object.locate([...source.at, 'plugin'])));
  }
  const published = publishedChartOf(source);
  if (published)
    return helmRenderer(reading, position, await findPublished(reading, published, at, signal), at);
  const wanted = named === 'helm' ? 'chart' : 'folder';
  const place = await findInGit(reading, repositoryPathOf(source), wanted, at, signal);
  const tool = isMissing(place) ? named : toolOf(source, place.path);
  if (tool === 'helm') return helmRenderer(reading, position, place, at);
  if (isMissing(place)) return saying(place);
  const renderer =
    tool === 'kustomize'
      ? overlayRenderer(reading, source, place)
      : await directoryRenderer(reading, source, place, at);
  return place.isDownloaded ? outOfDownload(renderer, place.top, at) : renderer;
}

/** What is left open may be why a render fails, so one info stands for that. A missing tool stays an error. */
function withOpenParts(
  rendering: Rendering,
  { what, mayOverride }: Unexpanded,
  at: Span,
): Rendering {
  const message =
    `${what} is not expanded, so what it fills in was not checked. ` +
    'Run "argocd appset generate" on this file, and check the Applications that it prints.';
  const isSure = ({ rule, severity, tool }: TextFinding): boolean =>
    rule === 'render-failed' ? tool === 'missing' : severity !== 'info';
  const doubtAbout = () => `${what}, which is not expanded, may change this.`;
  const objects = rendering.objects.map((each) =>
    mayOverride ? altered(each, { doubtAbout }) : each,
  );
  const missing = rendering.findings.flatMap((finding) => finding.missing ?? []);
  const info = { ...renderFailed(message, at, 'info'), ...(missing.length > 0 && { missing }) };
  return { ...rendering, objects, findings: [info, ...rendering.findings.filter(isSure)] };
}

export const applicationRenderer: PrepareRelease = async (reading, definition, signal) => {
  const first = await applicationIn(reading, reading.run([], signal));
  const sources = first ? sourcesOf(first.object) : [];
  if (!first || (!first.unexpanded && !sources.some(makesObjects))) {
    const why = `This ${reading.unit.kind} names nothing to install`;
    const step = first ? 'Give it a source with a path or a chart.' : 'Give it a generator.';
    return saying(notAtHand('folder', why, step, definition.object.locate(['kind'])));
  }
  const renderers: UnitRenderer[] = [];
  for (const [position, source] of sources.entries())
    if (makesObjects(source))
      renderers.push(await sourceRenderer(reading, first.object, source, position, signal));
  return adjusted(inTurn(renderers), async (rendering, edits, cancelled) => {
    const { object: holder } =
      (await applicationIn(reading, reading.run(edits, cancelled))) ?? first;
    const objects = rendering.objects.map((object) => inNamespace(object, holder, DESTINATION));
    const placed = { ...rendering, objects };
    const { unexpanded } = first;
    if (!unexpanded) return placed;
    return withOpenParts(placed, unexpanded, definition.object.locate(unexpanded.at, 'key'));
  });
};
