// Renders a release of a helmfile as far as it is plain and, if the person allows, with what helmfile makes of the rest.
import path from 'node:path';
import { Files } from '../../io/files';
import type { ToolError } from '../../io/tool';
import { textAt } from '../../model/values';
import { applyFieldEdits } from '../../yaml/edit/steps';
import type { Rendering, SourcedObject, Span, TextEdit, TextFinding } from '../../yaml/source';
import { differences } from '../changes';
import { Access } from '../helm/access';
import { HelmRenderer } from '../helm/helm-renderer';
import type { Installation, ValuesLayer } from '../helm/installation';
import { readLayers } from '../helm/layers';
import { Bounds } from '../bounds';
import type { RenderOptions, UnitRenderer } from '../options';
import { altered } from '../releases/renderers';
import { renderFailed, Texts } from '../texts';
import { builtReleases } from './built';
import { chartOf } from './chart';
import { assembled, at, datumOf, itemsOf, layered, spanOf, type Datum } from '../go-template/datum';
import { ReleaseValues } from './layers';
import { HelmfileReader, RUN_HELMFILE } from './reader';
import { releasesBelow, type HelmfileRelease } from './release';
import { HelmfileState } from './state';
import type { HelmfileUnit } from './unit';

/** What reading a release found beside its installation. */
interface ReadRelease {
  installation?: Installation;
  findings: TextFinding[];
  /** Some values are placeholders, which the chart may refuse. */
  isGuessed?: boolean;
}

function notRun({ reason, message }: ToolError, span: Span): TextFinding {
  if (reason === 'missing')
    return renderFailed(
      `Only what is plain here was checked, because ${message}. Install it.`,
      span,
    );
  return renderFailed(
    `helmfile failed, so only what is plain was checked. ${message}.`,
    span,
    'info',
  );
}

function aboutPlaceholders([first, ...others]: readonly Span[]): TextFinding[] {
  const more = others.length > 0 ? `, nor ${others.length} more in its release` : '';
  const message = `This value is not plain, so it was not checked${more}. ${RUN_HELMFILE}`;
  return first ? [renderFailed(message, first, 'info')] : [];
}

function excused(finding: TextFinding): TextFinding {
  return finding.tool === 'complained' ? { ...finding, severity: 'info' } : finding;
}

/** Helm leaves that to whatever applies the objects. */
function inNamespace(object: SourcedObject, namespace: string | undefined): SourcedObject {
  if (!namespace || textAt(object.value, 'metadata', 'namespace')) return object;
  const edit = { op: 'set', path: ['metadata', 'namespace'], value: namespace } as const;
  const value = applyFieldEdits(object.value, [edit]) ?? object.value;
  return altered(object, { value });
}

/** The notes of a helmfile, with one for each release that has no plain name. */
export function notesBelow(root: HelmfileState): TextFinding[] {
  const nameless = [...releasesBelow(root).values()].filter((each) => each.field('name').isUnknown);
  const message = `This release was not checked, because its name is not plain. ${RUN_HELMFILE}`;
  return [
    ...root.all().flatMap(({ notes }) => notes),
    ...nameless.map((release) => renderFailed(message, spanOf(release.field('name')), 'info')),
  ];
}

export class HelmfileRenderer implements UnitRenderer {
  private readonly texts: Texts;
  private readonly reader: HelmfileReader;
  private renderers: Promise<UnitRenderer[]> | undefined;
  private started: UnitRenderer[] = [];
  private notes: TextFinding[] = [];

  constructor(
    private readonly unit: HelmfileUnit,
    private readonly options: RenderOptions,
  ) {
    this.texts = new Texts(options.files);
    this.reader = this.readerOf(this.texts);
  }

  dependsOn(file: string): boolean {
    return this.reader.files.has(file) || this.started.some((each) => each.dependsOn(file));
  }

  async render(edits: readonly TextEdit[] = [], signal?: AbortSignal): Promise<Rendering> {
    this.renderers ??=
      this.unit.id === undefined ? this.ofRemainder() : Promise.resolve([this.ofRelease()]);
    this.started = await this.renderers;
    const renderings: Rendering[] = [];
    for (const renderer of this.started) renderings.push(await renderer.render(edits, signal));
    return {
      ...renderings[0],
      objects: renderings.flatMap(({ objects }) => objects),
      findings: [...this.notes, ...renderings.flatMap(({ findings }) => findings)],
      textOf: (file) =>
        renderings.map((each) => each.textOf(file)).find(Boolean) ?? this.texts.of(file),
    };
  }

  private readerOf(texts: Texts): HelmfileReader {
    const bounds = new Bounds(path.dirname(this.unit.root), this.options);
    return new HelmfileReader(
      texts,
      (file) => !this.options.confine || bounds.holds(bounds.resolve(file)),
    );
  }

  private stateIn(reader: HelmfileReader): Promise<HelmfileState> {
    return new HelmfileState(reader, this.unit.root, this.unit.environment).load();
  }

  private ofRelease(): UnitRenderer {
    return this.chartRenderer(async (reader, signal) => {
      const state = await this.stateIn(reader);
      const release = releasesBelow(state).get(this.unit.id ?? '');
      if (!release || release.isOff) return { findings: release ? [] : notesBelow(state) };
      const reading = await this.read(release, reader, signal);
      const notes = release.state.lineage().flatMap((each) => each.notes);
      reading.findings.push(...notes.filter(({ severity }) => severity === 'error'));
      const isWorthRunning = this.options.runHelmfile && (reading.isIncomplete || !release.isPlain);
      return isWorthRunning ? this.completed(reading, release, signal) : reading;
    });
  }

  /** Its findings, and the releases that only helmfile can tell. */
  private async ofRemainder(): Promise<UnitRenderer[]> {
    const { unit, reader, options, texts } = this;
    const state = await this.stateIn(reader);
    this.notes = notesBelow(state);
    const [first] = this.notes;
    if (!first || !options.runHelmfile || this.notes.some(({ severity }) => severity === 'error'))
      return [];
    const known = [...releasesBelow(state).values()].flatMap(({ name }) => name ?? []);
    const selector = known.map((name) => `name!=${name}`).join(',');
    const { span } = first;
    const place = datumOf({
      value: {},
      span,
      duplicateKeys: [],
      locate: () => span,
      edit: () => [],
    });
    const { releases, failure } = await builtReleases(unit, selector, { reader, place, options });
    this.notes = failure ? [notRun(failure, texts.top(span.file)), ...this.notes] : [];
    return releases.map((release) =>
      this.chartRenderer((own, signal) => this.read(release, own, signal)),
    );
  }

  private chartRenderer(
    read: (reader: HelmfileReader, signal?: AbortSignal) => Promise<ReadRelease>,
  ): UnitRenderer {
    const readings = new WeakMap<readonly TextEdit[], ReadRelease>();
    let unedited: ReadRelease | undefined;
    const helm = new HelmRenderer(
      async (texts, edits, signal) => {
        const reading = await read(edits.length > 0 ? this.readerOf(texts) : this.reader, signal);
        if (edits.length > 0) readings.set(edits, reading);
        else unedited = reading;
        return reading.installation;
      },
      this.options,
      this.texts,
    );
    return {
      dependsOn: (file) => helm.dependsOn(file),
      render: async (edits = [], signal) => {
        const rendering = await helm.render(edits, signal);
        const { installation, findings = [], isGuessed } = readings.get(edits) ?? unedited ?? {};
        const namespace = this.unit.namespace ? undefined : installation?.namespace;
        const own = rendering.findings.map((finding) => (isGuessed ? excused(finding) : finding));
        const objects = rendering.objects.map((object) => inNamespace(object, namespace));
        return { ...rendering, objects, findings: [...own, ...findings] };
      },
    };
  }

  private async read(release: HelmfileRelease, reader: HelmfileReader, signal?: AbortSignal) {
    const values = await new ReleaseValues(release, reader).read();
    const { layers, faults, isIncomplete } = values;
    if (faults.length > 0) return { findings: faults };
    const listed = release.list('apiVersions');
    const apiVersions = listed.length > 0 ? listed : itemsOf(release.state.setting('apiVersions'));
    const installation: Installation = {
      chart: await chartOf(release, reader, this.options, signal),
      at: spanOf(release.field('chart')),
      release: release.name,
      namespace: release.namespace,
      apiVersions: apiVersions.map(({ value }) => String(value)),
      layers,
    };
    const { placeholders } = values;
    const fields = release.unknownAmong('namespace', 'installed', 'installedTemplate');
    const findings = aboutPlaceholders([...fields.map((field) => spanOf(field)), ...placeholders]);
    return { installation, findings, isGuessed: placeholders.length > 0, isIncomplete };
  }

  /**
   * helmfile reads the disk. So only what it gives beyond a plain reading of the disk is laid over the
   * plain layers, which go on taking unsaved text, findings and fixes.
   */
  private async completed(
    reading: ReadRelease,
    release: HelmfileRelease,
    signal?: AbortSignal,
  ): Promise<ReadRelease> {
    const { unit, options } = this;
    const { installation: plain } = reading;
    const reader = this.readerOf(new Texts(new Files()));
    const onDisk = releasesBelow(await this.stateIn(reader)).get(unit.id ?? '');
    if (!plain || !onDisk) return reading;
    const { layers: before } = await new ReleaseValues(onDisk, reader).read();
    const selector = `name=${release.name}${release.namespace ? `,namespace=${release.namespace}` : ''}`;
    const place = release.field('chart');
    const { releases, failure } = await builtReleases(unit, selector, { reader, place, options });
    if (failure) return { ...reading, findings: [...reading.findings, notRun(failure, plain.at)] };
    const real = releases[0] && (await this.read(releases[0], reader, signal)).installation;
    if (!real) return release.isPlain ? reading : { findings: [] };

    const merged = async (layers: readonly ValuesLayer[], texts: Texts): Promise<Datum> => {
      const { given } = await readLayers({ ...plain, layers }, texts, new Access(plain, options));
      return layered(given.flatMap(({ documents }) => documents.map(datumOf)));
    };
    const [lower, upper] = [
      await merged(before, reader.texts),
      await merged(real.layers, reader.texts),
    ];
    const beyond = differences(lower.value, upper.value, true).filter(({ op }) => op === 'set');
    const written = await merged(plain.layers, this.texts);
    const filledIn = assembled(applyFieldEdits({}, beyond) ?? {}, (field) => at(written, ...field));
    const layers: ValuesLayer[] = plain.layers.filter(({ type }) => type !== 'unknown');
    if (beyond.length > 0) layers.push({ type: 'inline', document: filledIn, path: [] });
    const unseenIn = (installation: Installation) =>
      installation.layers.filter((layer) => layer.type === 'unknown');
    for (const layer of unseenIn(real))
      layers.push(unseenIn(plain).find(({ origin }) => origin === layer.origin) ?? layer);
    return { installation: { ...real, at: plain.at, layers }, findings: [] };
  }
}
