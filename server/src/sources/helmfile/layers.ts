// The values of a helmfile's release, in the order in which helm gets them.
import path from 'node:path';
import { statOf } from '../../io/files';
import { isRecord, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { applyFieldEdits } from '../../yaml/edit/steps';
import type { SourcedObject, Span, TextFinding } from '../../yaml/source';
import { leavesOf } from '../documents';
import type { ValuesLayer } from '../helm/installation';
import {
  assembled,
  at,
  holdsPlaceholder,
  isTruthy,
  itemsOf,
  spanOf,
  writtenText,
} from '../go-template/datum';
import type { Datum } from '../go-template/datum';
import { filesMatching, type HelmfileReader, type OmittedLines } from './reader';
import type { HelmfileRelease } from './release';
import { isRemote, toleratesMissingFiles } from './state';

const NOT_PLAIN = 'a template that is not plain, and that only --run-helmfile fills in';
const FIELDS_OF_VALUES = /^(values|set|setString)(Template)?$|^undefined$/;
const UNSEEN_FIELDS = {
  secrets: 'its secrets, which are never read',
  env: 'environment variables',
  strategicMergePatches: 'its strategicMergePatches, which are not applied',
  jsonPatches: 'its jsonPatches, which are not applied',
  transformers: 'its transformers, which are not applied',
  postRenderer: 'its postRenderer, which is not run',
};

/** As `--set` would name the map or list that holds it. */
function nameOf(around: FieldPath): string | undefined {
  const list = around.findIndex((step) => typeof step === 'number');
  const keys = around.slice(0, list < 0 ? undefined : list);
  return keys.map((key) => String(key).replaceAll(/[.[\\]/g, '\\$&')).join('.') || undefined;
}

/** For a release without values, so that a fix can give it some. */
function firstValues({ spec }: HelmfileRelease): SourcedObject {
  return {
    ...assembled({}, () => at(spec, 'values')),
    edit(edits) {
      const { document, path: own = [] } = spec.origin ?? {};
      const value = applyFieldEdits({}, edits);
      if (!document || !value) return [];
      return document.edit([{ op: 'append', path: [...own, 'values'], value }]);
    },
  };
}

export class ReleaseValues {
  readonly layers: ValuesLayer[] = [];
  readonly files: string[] = [];
  /** Why a file of values could not be read. */
  readonly faults: TextFinding[] = [];
  /** Running helmfile would tell more. */
  isIncomplete = false;

  constructor(
    private readonly release: HelmfileRelease,
    private readonly reader: HelmfileReader,
  ) {}

  /** Where the values stand that only helmfile could fill in. */
  get placeholders(): Span[] {
    return this.layers.flatMap((layer) => {
      if (layer.type !== 'inline' && layer.type !== 'parameter') return [];
      const leaves = [...leavesOf(valueAt(layer.document.value, layer.path), layer.path)];
      const unknown = leaves.filter(([, value]) => holdsPlaceholder(value));
      return unknown.map(([leaf]) => layer.document.locate(leaf, 'value'));
    });
  }

  async read(): Promise<this> {
    const { release } = this;
    const filled = (name: string) => release.list(name).map((item) => release.fill(item));
    for (const item of [...filled('valuesTemplate'), ...release.list('values')]) {
      if (isRecord(item.value)) this.addInline(item);
      else await this.addFiles(release.fill(item));
    }
    if (!this.layers.some((layer) => layer.type === 'inline') && this.files.length === 0)
      this.layers.push({ type: 'inline', document: firstValues(release), path: [] });
    for (const item of [...filled('setTemplate'), ...release.list('set')]) this.addParameter(item);
    for (const item of release.list('setString')) this.addParameter(item, true);

    for (const {
      path: [field, , ...around],
      span,
    } of release.omitted) {
      const inValues = String(field).startsWith('values') ? around : [];
      if (FIELDS_OF_VALUES.test(String(field))) this.addOmitted({ path: inValues, span });
    }
    for (const [name, origin] of Object.entries(UNSEEN_FIELDS))
      if (name === 'secrets' ? this.hasSecrets : isTruthy(release.field(name)))
        this.layers.push({ type: 'unknown', origin, at: spanOf(release.field(name), 'key') });
    this.isIncomplete ||= this.placeholders.length > 0;
    return this;
  }

  private get mayLackFiles(): boolean {
    const own = this.release.field('missingFileHandler');
    return toleratesMissingFiles(
      isTruthy(own) ? own : this.release.state.setting('missingFileHandler'),
    );
  }

  /** A template often gives every release a file of secrets that few of them have. */
  private get hasSecrets(): boolean {
    return this.release.list('secrets').some((item) => {
      const filled = this.release.fill(item);
      const name = filled.isUnknown ? undefined : writtenText(filled);
      if (!this.mayLackFiles || name === undefined || isRemote(name)) return true;
      return this.filesNamed(name).some((file) => statOf(file));
    });
  }

  private filesNamed(name: string): string[] {
    const prefix = this.release.text('valuesPathPrefix') ?? '';
    return filesMatching(path.resolve(this.release.state.folder, prefix + name));
  }

  private addOmitted({ path: around, span }: OmittedLines, origin = NOT_PLAIN): void {
    this.isIncomplete = true;
    this.layers.push({ type: 'unknown', origin, at: span, name: nameOf(around) });
  }

  private addInline({ origin }: Datum): void {
    if (origin) this.layers.push({ type: 'inline', ...origin });
  }

  private async addFiles(item: Datum): Promise<void> {
    const { reader } = this;
    const name = writtenText(item);
    const listedAt = spanOf(item);
    if (name === undefined) return;
    if (item.isUnknown) return this.addOmitted({ path: [], span: listedAt });
    if (isRemote(name)) return this.addOmitted({ path: [], span: listedAt }, 'a remote file');
    for (const file of this.filesNamed(name)) {
      const isRead = (await reader.load(file)) === undefined;
      const isTemplate = file.endsWith('.gotmpl');
      if (isRead) this.files.push(file);
      if (isRead && (isTemplate || reader.texts.of(file).includes('ref+')))
        this.addExpanded(file, isTemplate);
      else this.layers.push({ type: 'file', file, listedAt, isOptional: this.mayLackFiles });
    }
  }

  private addExpanded(file: string, isTemplate: boolean): void {
    const context = isTemplate ? this.release.context() : undefined;
    const { documents, fault } = this.reader.read(file, context, { isForHelm: true });
    if (fault?.severity === 'info') this.addOmitted({ path: [], span: fault.span });
    else if (fault) this.faults.push(fault);
    for (const document of documents) {
      // Keys that were left out cannot override those beside them, as items can lengthen a list.
      const inList = ({ path: around }: OmittedLines) =>
        around.some((step) => typeof step === 'number') ||
        !isRecord(valueAt(document.value, around));
      for (const lines of document.omitted) if (!inList(lines)) this.addOmitted(lines);
      this.addInline(document);
      for (const lines of document.omitted) if (inList(lines)) this.addOmitted(lines);
    }
  }

  private addParameter(item: Datum, isText = false): void {
    const name = writtenText(at(item, 'name'));
    if (at(item, 'name').isUnknown) return this.addOmitted({ path: [], span: spanOf(item) });
    if (name === undefined) return;
    const items = itemsOf(at(item, 'values')).map(writtenText);
    const single = writtenText(at(item, 'value'));
    const value = single ?? (items.length > 0 ? `{${items.join(',')}}` : undefined);
    const key = single === undefined ? 'values' : 'value';
    if (value !== undefined) {
      const document = assembled({ name, [key]: value }, (field) => at(item, ...field));
      this.layers.push({
        type: 'parameter',
        document,
        path: [key],
        name,
        namePath: ['name'],
        isText,
      });
    } else if (isTruthy(at(item, 'file'))) {
      this.layers.push({
        type: 'unknown',
        origin: 'a file that set names',
        at: spanOf(item),
        name,
      });
    }
  }
}
