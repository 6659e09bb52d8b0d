// One helmfile in one environment: its parts, its bases, the environment's values, and the helmfiles that it lists.
import path from 'node:path';
import { statOf } from '../../io/files';
import { isRecord } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import type { TextFinding } from '../../yaml/source';
import type { Chunk } from '../../yaml/split';
import { renderFailed } from '../texts';
import {
  at,
  entriesOf,
  isTruthy,
  itemsOf,
  itemsOrUnknown,
  layered,
  spanOf,
  UNKNOWN,
  writtenText,
} from '../go-template/datum';
import type { Datum } from '../go-template/datum';
import {
  filesMatching,
  OUTSIDE,
  RUN_HELMFILE,
  type HelmfileReader,
  type ReadDocument,
} from './reader';
import { wrongTypesIn } from './wrong-types';

export const DEFAULT_ENVIRONMENT = 'default';
const MOST_HELMFILES = 1000;
/** Lines left out directly in these, or at the top, may be whole releases. */
const LISTS_OF_RELEASES = ['releases', 'helmfiles', 'bases'];

export const isRemote = (reference: string): boolean => /::|:\/\//.test(reference);
export const toleratesMissingFiles = (handler: Datum): boolean =>
  /^(Warn|Info|Debug)$/.test(String(handler.value));

/** Before version 1, a helmfile was a template whatever its name. In such a file, `.Release` had to be quoted. */
function isTemplate(file: string, text: string): boolean {
  if (file.endsWith('.gotmpl') || /\{\{-? *["`]/.test(text)) return true;
  if (/\{\{[^}]*\.Release\./.test(text)) return false;
  return /^[^#\n]*\{\{[^}]*(\.(Values|StateValues|Environment)|\b(env|requiredEnv|exec|readFile) )/m.test(
    text,
  );
}

/** Each part is filled in with the values that the parts before it gave. */
function partsOf(text: string): Chunk[] {
  const markers = [...text.matchAll(/^---\r?$/gm)].map(({ index }) => index);
  const starts = [0, ...markers.map((index) => index + '---'.length)];
  return starts.map((start, i) => ({ start, end: markers[i] ?? text.length }));
}

export class HelmfileState {
  /** What could not be read, and belongs to no one release. */
  readonly notes: TextFinding[] = [];
  /** Its own file, its bases and the files of its environment's values. */
  readonly files: string[] = [];
  readonly children: HelmfileState[] = [];
  readonly folder: string;
  /** The documents of each part, those of its bases first. */
  private readonly parts: ReadDocument[][] = [];
  private readonly given: Record<'defaults' | 'values' | 'overrides', Datum[]> = {
    defaults: [],
    values: [],
    overrides: [],
  };

  /** `entry` is the item of the parent's `helmfiles` that lists it. */
  constructor(
    readonly reader: HelmfileReader,
    readonly file: string,
    readonly environment: string,
    readonly listing?: { parent: HelmfileState; entry: Datum },
  ) {
    this.folder = path.dirname(file);
  }

  get documents(): ReadDocument[] {
    return this.parts.flat();
  }

  get environments(): string[] {
    const entries = this.documents.flatMap((document) => entriesOf(at(document, 'environments')));
    return entries.map(([name]) => String(name));
  }

  /** helmfile passes over a file that has environments, and not this one. */
  get isInEnvironment(): boolean {
    const { environments, environment } = this;
    return (
      environments.length === 0 || [...environments, DEFAULT_ENVIRONMENT].includes(environment)
    );
  }

  get values(): Datum {
    const { defaults, values, overrides } = this.given;
    return layered([...defaults, ...values, ...overrides]);
  }

  /** What its templates start from. */
  context(more: Record<string, Datum> = {}): Datum {
    const { values } = this;
    const members = { Name: { value: this.environment }, Values: values };
    const environment = { value: undefined, members };
    const all = { Values: values, StateValues: values, Environment: environment, ...more };
    return { value: undefined, members: all };
  }

  setting(...name: string[]): Datum {
    return (
      this.documents.map((each) => at(each, ...name)).findLast(isTruthy) ?? { value: undefined }
    );
  }

  /** A part adds to the lists of its bases, and replaces those of the parts before it. */
  list(name: string): Datum[] {
    const lists = this.parts.map((part) => part.flatMap((each) => itemsOrUnknown(at(each, name))));
    return lists.findLast((items) => items.length > 0) ?? [];
  }

  /** Itself, then the helmfiles below it. */
  all(): HelmfileState[] {
    return [this, ...this.children.flatMap((child) => child.all())];
  }

  /** In place of `load`, for a state that helmfile has put together. */
  withDocument(document: Datum): this {
    this.parts.push([{ ...document, omitted: [] }]);
    return this;
  }

  async load(): Promise<this> {
    if (this.listing) {
      const { parent, entry } = this.listing;
      const inherits = itemsOf(at(entry, 'inherits')).map(writtenText);
      if (inherits.includes('environments')) this.given.values.push(parent.values);
      this.given.overrides = await this.readValues(itemsOrUnknown(at(entry, 'values')), parent);
    }
    await this.readParts(this.file, this.listing?.entry, (part) => this.parts.push(part));
    for (const document of this.documents) {
      this.noteOmissions(document);
      this.notes.push(...wrongTypesIn(document));
    }
    for (const entry of this.list('helmfiles')) await this.loadChildren(entry);
    return this;
  }

  private noteOmissions(document: ReadDocument): void {
    const message = `Releases here may not have been checked, because this is not plain. ${RUN_HELMFILE}`;
    const mayHoldReleases = ([key, inner]: FieldPath): boolean =>
      inner === undefined && (key === undefined || LISTS_OF_RELEASES.includes(String(key)));
    const omitted = document.omitted.filter(({ path: around }) => mayHoldReleases(around));
    for (const { span } of omitted) this.notes.push(renderFailed(message, span, 'info'));
    for (const release of itemsOrUnknown(at(document, 'releases')))
      if (release.isUnknown) this.notes.push(renderFailed(message, spanOf(release), 'info'));
  }

  private async loadChildren(entry: Datum): Promise<void> {
    const named = isRecord(entry.value) ? at(entry, 'path') : entry;
    for (const match of this.filesNamedBy(named, this)) {
      const isFolder = statOf(match)?.isDirectory();
      const inFolder = ['*.y*ml', '*.y*ml.gotmpl'].map((name) => path.join(match, name));
      for (const file of isFolder ? inFolder.flatMap(filesMatching) : [match]) {
        const child = new HelmfileState(this.reader, file, this.environment, {
          parent: this,
          entry,
        });
        const lineage = this.lineage();
        if (lineage.some((each) => each.file === file))
          this.notes.push(renderFailed('This helmfile lists itself.', spanOf(named)));
        else if ((lineage.at(-1)?.all().length ?? 0) >= MOST_HELMFILES)
          this.noteUnread(named, `There are more than ${MOST_HELMFILES} helmfiles.`);
        else {
          this.children.push(child);
          await child.load();
        }
      }
    }
  }

  /** Itself, then the helmfiles above it. */
  lineage(): HelmfileState[] {
    return [this, ...(this.listing?.parent.lineage() ?? [])];
  }

  private async readParts(
    file: string,
    named: Datum | undefined,
    take: (part: ReadDocument[]) => void,
  ): Promise<void> {
    if (!(await this.open(file, named))) return;
    const text = this.reader.texts.of(file);
    const isTemplated = isTemplate(file, text);
    for (const part of partsOf(text)) {
      const read = () => this.reader.read(file, isTemplated ? this.context() : undefined, { part });
      let { documents, fault } = read();
      const ofBases: ReadDocument[] = [];
      // A base can have no bases of its own.
      const bases =
        file === this.file ? documents.flatMap((each) => itemsOrUnknown(at(each, 'bases'))) : [];
      for (const base of bases)
        for (const each of this.filesNamedBy(base, this).filter((other) => other !== file))
          await this.readParts(each, base, (found) => ofBases.push(...found));
      for (const document of documents) await this.takeValuesOf(document);
      // Before version 1, a part could use its own values.
      const hasReleases = /^(releases|helmfiles):/m.test(text.slice(part.start, part.end));
      if (isTemplated && hasReleases) ({ documents, fault } = read());
      if (fault) this.notes.push(fault);
      if (fault) this.given.values.push(UNKNOWN);
      take([...ofBases, ...documents]);
    }
  }

  private async takeValuesOf(document: ReadDocument): Promise<void> {
    const environment = at(document, 'environments', this.environment);
    const read = (list: Datum) =>
      this.readValues(itemsOrUnknown(list), this, at(environment, 'missingFileHandler'));
    const { defaults, values } = this.given;
    defaults.push(
      ...(await read(at(document, 'values'))),
      ...(await read(at(environment, 'defaults'))),
    );
    const own = await read(at(environment, 'values'));
    values.push(...(at(environment, 'mergeStrategy').value === 'fallback' ? own.reverse() : own));
    const isCut = document.omitted.some(
      ({ path: [top] }) => top === 'environments' || top === 'values',
    );
    if (isCut || isTruthy(at(environment, 'secrets'))) values.push(UNKNOWN);
  }

  private async readValues(
    items: Datum[],
    owner: HelmfileState,
    handler = UNKNOWN,
  ): Promise<Datum[]> {
    const layers: Datum[] = [];
    const isOptional = toleratesMissingFiles(handler);
    for (const item of items) {
      const notesBefore = this.notes.length;
      if (isRecord(item.value)) layers.push(item);
      for (const file of isRecord(item.value) ? [] : this.filesNamedBy(item, owner)) {
        if (file.endsWith('.hcl')) this.noteUnread(item, `It is HCL. ${RUN_HELMFILE}`);
        else if (isOptional && !statOf(file)) continue;
        else if (await this.open(file, item)) layers.push(...this.readValuesFile(file));
      }
      if (this.notes.length > notesBefore) layers.push(UNKNOWN);
    }
    return layers;
  }

  private readValuesFile(file: string): Datum[] {
    const context = file.endsWith('.gotmpl') ? this.context() : undefined;
    const { documents, fault } = this.reader.read(file, context);
    if (fault) this.notes.push(fault);
    return documents.map((each) => ({ ...each, isOpen: each.omitted.length > 0 }));
  }

  private filesNamedBy(named: Datum, { folder }: HelmfileState): string[] {
    const name = writtenText(named);
    if (named.isUnknown) this.noteUnread(named, `Its name is not plain. ${RUN_HELMFILE}`);
    else if (name && isRemote(name)) this.noteUnread(named, `It is remote. ${RUN_HELMFILE}`);
    else if (name) return filesMatching(path.resolve(folder, name));
    return [];
  }

  private async open(file: string, named: Datum | undefined): Promise<boolean> {
    const why = await this.reader.load(file);
    if (why === undefined) this.files.push(file);
    else this.noteUnread(named, why);
    return why === undefined;
  }

  private noteUnread(named: Datum | undefined, why: string): void {
    const span = named ? spanOf(named) : { file: this.file, start: 0, end: 0 };
    const message = `What depends on this file was not checked. ${why}`;
    this.notes.push(renderFailed(message, span, why === OUTSIDE ? 'error' : 'info'));
  }
}
