// Which resource, patches and kustomizations made each object. Kustomize itself tells, by building a copy in which each leaves an annotation.
import { isInside } from '../../io/files';
import { parseManifest } from '../../manifest/parse';
import type { CustomKind } from '../../manifest/reading';
import { isRecord, listAt, textAt, valueAt } from '../../model/values';
import { applyFieldEdits } from '../../yaml/edit/steps';
import type { FieldEdit, SourcedObject } from '../../yaml/source';
import { splitDocuments } from '../../yaml/split';
import { applyEdits } from '../../yaml/text';
import { groupKindOf } from '../documents';
import type { Texts } from '../texts';
import type { Kustomization, Provenance, Overlay } from './overlay';
import { downloadedDocument, inlineDocument, inlineValues, isUnwanted, toYaml } from './parts';

export interface Part {
  type: 'resource' | 'strategic' | 'json' | 'kustomization';
  document: SourcedObject;
  /** It belongs to the overlay being built and to no other, so a fix may change it. */
  isOwn: boolean;
  /** How many objects of the annotated build it shapes. */
  uses: number;
  /** For a kustomization: some patch, component or transformer of it was left out. */
  hasUnseenChanges?: boolean;
}

type PartOrigin = Provenance & Pick<Part, 'hasUnseenChanges'>;

const NOTE = 'schedlint-part-';

/** The file with its irrelevant documents blanked, which keeps the offsets of the others and spares parsing megabytes of CRDs. */
function relevantObjects(
  file: string,
  text: string,
  kinds: readonly CustomKind[] | undefined,
  alsoKinds: readonly string[],
): { objects: readonly SourcedObject[]; rest: string[] } {
  const irrelevant = splitDocuments(text).filter(({ start, end }) =>
    isUnwanted(text.slice(start, end), kinds, alsoKinds),
  );
  const blanked = applyEdits(
    text,
    irrelevant.map(({ start, end }) => ({
      start,
      end,
      text: end - start > 3 ? `\n#${' '.repeat(end - start - 3)}\n` : '',
    })),
  );
  const objects = parseManifest(file, blanked).objects.filter(({ value }) => textAt(value, 'kind'));
  return { objects, rest: irrelevant.map(({ start, end }) => text.slice(start, end)) };
}

export class OverlayTrace {
  /** In the order in which they take effect. */
  readonly parts: Part[] = [];
  /** The annotated text of each resource and patch file. */
  readonly annotated = new Map<string, string>();
  /** What annotates each kustomization, and the inline patches in it and in plugins' settings. */
  readonly inlineEdits = new Map<SourcedObject, FieldEdit[]>();

  constructor(
    private readonly overlay: Overlay,
    private readonly texts: Texts,
    kinds: readonly CustomKind[] | undefined,
  ) {
    for (const resource of overlay.resources) {
      const { file, rendered } = resource;
      if (this.annotated.has(file)) continue;
      const { objects, rest } = rendered
        ? { objects: rendered, rest: [] }
        : relevantObjects(file, texts.of(file), kinds, overlay.alsoKinds);
      const isOwn = this.isOwn(resource.owner, file);
      const noted = objects.map((document) => this.note('resource', document, isOwn, resource));
      if (objects.length > 0) this.annotated.set(file, [toYaml(noted), ...rest].join('\n---\n'));
    }
    for (const kustomization of overlay.kustomizations) {
      for (const patch of overlay.patches) if (patch.owner === kustomization) this.addPatch(patch);
      const { document } = kustomization;
      const key = this.add(
        'kustomization',
        document,
        kustomization === overlay.root,
        kustomization,
      );
      this.editInline(document, { op: 'set', path: ['commonAnnotations', key], value: 'x' });
    }
  }

  /** The positions in `parts` of what made an object of the annotated build. */
  idsIn(annotated: unknown): number[] {
    const notes = valueAt(annotated, ['metadata', 'annotations']);
    return [...this.parts.keys()].filter((id) => isRecord(notes) && `${NOTE}${id}` in notes);
  }

  /** Ask once for each object. */
  partsWith(ids: readonly number[]): Part[] {
    const parts = ids.flatMap((id) => this.parts[id] ?? []);
    for (const part of parts) part.uses += 1;
    return parts;
  }

  /** All that decides which part meets which object. What is under `spec` does not. */
  get structure(): unknown {
    const { root, pluginFiles, kustomizations } = this.overlay;
    const parts = this.parts.map(({ type, document: { value } }) => {
      if (type === 'kustomization') return value;
      if (isRecord(value)) return { ...value, spec: undefined };
      return listAt(value).filter((operation) => !textAt(operation, 'path')?.startsWith('/spec/'));
    });
    const plugins = [...pluginFiles.values()].flat().map(({ value }) => value);
    return [root.folder, parts, plugins, kustomizations.map(({ leftOut }) => leftOut)];
  }

  /** By names alone, for when the annotations were lost. A prefix or suffix may have been added to the name. */
  guessParts(value: unknown): Part[] {
    const groupKind = groupKindOf(value);
    const name = textAt(value, 'metadata', 'name') ?? '';
    const nameOf = ({ document }: Part) => textAt(document.value, 'metadata', 'name') ?? '';
    const alike = this.parts.filter(
      (part) =>
        groupKindOf(part.document.value) === groupKind &&
        nameOf(part) &&
        name.includes(nameOf(part)),
    );
    const [resource] = alike
      .filter(({ type }) => type === 'resource')
      .sort((a, b) => nameOf(b).length - nameOf(a).length);
    const isPatchOf = (part: Part) =>
      part.type === 'json' ||
      (part.type === 'strategic' &&
        alike.includes(part) &&
        (!resource || nameOf(part).includes(nameOf(resource))));
    return this.parts.filter(
      (part) => part === resource || part.type === 'kustomization' || isPatchOf(part),
    );
  }

  private documentsOf(patch: Overlay['patches'][number]): readonly SourcedObject[] {
    if ('file' in patch) return this.texts.objects(patch.file);
    const text = textAt(patch.document.value, ...patch.path) ?? '';
    return inlineValues(text).map((value) => inlineDocument(patch.document, patch.path, value));
  }

  private addPatch(patch: Overlay['patches'][number]): void {
    const file = 'file' in patch ? patch.file : patch.document.span.file;
    if ('file' in patch && this.annotated.has(file)) return;
    const list = 'file' in patch ? this.texts.list(file) : undefined;
    const documents = list ? [list] : this.documentsOf(patch);
    const isShared = this.overlay.patches.some(
      (other) => other.owner !== patch.owner && 'file' in other && other.file === file,
    );
    const isInRoot = !('file' in patch) && patch.document === this.overlay.root.document;
    const isOwn = isInRoot || (this.isOwn(patch.owner, file) && !isShared);
    const noted = documents.map((document) =>
      this.note(Array.isArray(document.value) ? 'json' : 'strategic', document, isOwn, patch),
    );
    if (noted.length === 0) return;
    const text = list && file.endsWith('.json') ? JSON.stringify(noted[0]) : toYaml(noted);
    if ('file' in patch) this.annotated.set(file, text);
    else this.editInline(patch.document, { op: 'set', path: patch.path, value: text });
  }

  /** Returns the annotation that stands for the new part. */
  private add(type: Part['type'], written: SourcedObject, isOwn: boolean, origin: PartOrigin) {
    const { download, hasUnseenChanges } = origin;
    const document = download ? downloadedDocument(written, download.namedAt) : written;
    return `${NOTE}${this.parts.push({ type, document, isOwn, uses: 0, hasUnseenChanges }) - 1}`;
  }

  /** Adds a part, and returns its value with the annotation. */
  private note(type: Part['type'], document: SourcedObject, isOwn: boolean, origin: Provenance) {
    const key = this.add(type, document, isOwn, origin);
    const { value } = document;
    if (Array.isArray(value))
      return [...value, { op: 'add', path: `/metadata/annotations/${key}`, value: 'x' }];
    return (
      applyFieldEdits(value, [{ op: 'set', path: ['metadata', 'annotations', key], value: 'x' }]) ??
      value
    );
  }

  private editInline(document: SourcedObject, edit: FieldEdit): void {
    this.inlineEdits.set(document, [...(this.inlineEdits.get(document) ?? []), edit]);
  }

  private isOwn(owner: Kustomization, file: string): boolean {
    return owner === this.overlay.root && isInside(owner.folder, file);
  }
}
