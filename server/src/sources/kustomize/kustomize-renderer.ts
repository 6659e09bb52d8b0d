import path from 'node:path';
import { isInside } from '../../io/files';
import { inScratch } from '../../io/scratch';
import { complaint, ToolError } from '../../io/tool';
import { readingsOf } from '../../manifest/workloads';
import { textAt } from '../../model/values';
import type { Rendering, SourcedObject, TextEdit, TextFinding } from '../../yaml/source';
import { groupKindOf } from '../documents';
import type { RenderOptions, UnitRenderer } from '../options';
import { renderFailed, Texts, untrusted } from '../texts';
import type { RenderRun } from '../texts';
import { concede, isAboutGap } from './concessions';
import { Kustomize } from './kustomize';
import { KustomizeObject } from './kustomize-object';
import type { Layer, Layering } from './layer';
import { fieldsOf } from './layered-document';
import type { Overlay } from './overlay';
import { copyOf } from './overlay-copy';
import { isFragment, OverlayReader } from './overlay-reader';
import { OverlayTrace, type Part } from './trace';
import { unappliedPatches, unbuilt } from './unbuilt';
import { substituted } from './variables';

const SMALL_FILE = 16 << 10;

const identity = (value: unknown): string =>
  JSON.stringify([
    groupKindOf(value),
    textAt(value, 'metadata', 'namespace'),
    textAt(value, 'metadata', 'name'),
  ]);

type Built = Pick<Rendering, 'objects' | 'findings'>;
type PartIds = [identity: string, ids: number[]][];

export class KustomizeRenderer implements UnitRenderer {
  private readonly texts: Texts;
  private readonly reader: OverlayReader;
  private readonly kustomize: Kustomize;
  private readonly layering: Layering | undefined;
  private readonly under: UnitRenderer | undefined;
  private first: Rendering | undefined;
  /** What the first build learnt. A fix is tried with it too, so the locations of a trial refer to the unedited texts. */
  private known: { overlay: Overlay; trace?: OverlayTrace; parts: Map<string, Part[]> } | undefined;
  /** The complaints that the first build got past. */
  private readonly conceded: string[] = [];

  /** `source` is a kustomization file, or a kustomization in another object. */
  constructor(
    source: string | Layering,
    private readonly options: RenderOptions,
  ) {
    this.texts = new Texts(options.files);
    this.reader = new OverlayReader(source, options, this.texts);
    this.kustomize = new Kustomize(options);
    this.layering = typeof source === 'string' ? undefined : source;
    const over = this.layering?.over;
    this.under = over && 'renderer' in over ? over.renderer : undefined;
  }

  dependsOn(file: string): boolean {
    if (this.texts.has(file) || this.reader.dependsOn(file)) return true;
    return this.under ? this.under.dependsOn(file) : isInside(this.reader.folder, file);
  }

  async render(edits: readonly TextEdit[] = [], signal?: AbortSignal): Promise<Rendering> {
    this.first ??= await this.renderTexts({ texts: this.texts, edits: [], signal });
    if (edits.length === 0) return this.first;
    return this.renderTexts({ texts: this.texts.withEdits(edits), edits, signal });
  }

  private async renderTexts(run: RenderRun): Promise<Rendering> {
    const { texts, edits, signal } = run;
    const layer = await this.layering?.read(texts, edits, signal);
    if (this.layering && !layer)
      return { objects: [], findings: [], textOf: (file) => texts.of(file) };
    const under = await this.under?.render(edits, signal);
    const rendering = await this.layOver(run, layer, under);
    const variables = layer?.variables;
    if (!variables) return rendering;
    return { ...rendering, objects: rendering.objects.map((each) => substituted(each, variables)) };
  }

  private async layOver(run: RenderRun, layer?: Layer, under?: Rendering): Promise<Rendering> {
    const textIn = (texts: Texts, others: readonly (Rendering | undefined)[]) => (file: string) =>
      texts.has(file)
        ? texts.of(file)
        : ([layer, ...others].map((each) => each?.textOf?.(file)).find(Boolean) ?? '');
    if (under && layer && Object.keys(fieldsOf(layer)).length === 0)
      return { ...under, textOf: textIn(this.texts, [under]) };
    const { overlay, obstacles, renderings } = await this.reader.read(run, layer, under);
    if (!overlay) return { objects: [], findings: obstacles, textOf: textIn(run.texts, []) };
    const textOf = textIn(this.texts, renderings);
    const built = await this.build(overlay, run, textOf);
    const isBuilt = 'objects' in built;
    const objects = isBuilt ? built.objects : unbuilt(overlay, run.texts, this.options.kinds);
    const inner = renderings.flatMap(({ findings }) => findings);
    return {
      ...under,
      objects: [...objects, ...renderings.flatMap((each) => each.objects.filter(isFragment))],
      findings: [...inner, ...built.findings],
      textOf: isBuilt ? textOf : textIn(run.texts, renderings),
    };
  }

  private async build(
    overlay: Overlay,
    run: RenderRun,
    textOf: Rendering['textOf'],
  ): Promise<Built | Pick<Built, 'findings'>> {
    if (!this.options.trusted) return { findings: [untrusted('kustomization', overlay.root.top)] };
    if (overlay.obstacles.length > 0) return { findings: [...overlay.obstacles, ...overlay.gaps] };
    return inScratch(async (scratch) => {
      const copy = path.join(scratch, 'copy');
      try {
        const values = await this.buildWhatIsThere(overlay, run, copy);
        if (run.texts === this.texts)
          this.known = await this.learn(
            overlay,
            values,
            path.join(scratch, 'annotated'),
            run.signal,
          );
        const objects = values.flatMap((value) => this.sourced(value, textOf));
        return { objects: [...objects, ...this.unapplied(overlay, run)], findings: overlay.gaps };
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        return { findings: this.explain(error, copy, overlay, run.texts) };
      }
    });
  }

  private async buildWhatIsThere(overlay: Overlay, { texts, signal }: RenderRun, folder: string) {
    for (const said of this.conceded) concede(overlay, said);
    for (;;) {
      try {
        return await this.kustomize.build(overlay, copyOf(overlay, texts), folder, signal);
      } catch (error) {
        const mayConcede = error instanceof ToolError && texts === this.texts;
        if (!mayConcede || !concede(overlay, error.message)) throw error;
        this.conceded.push(error.message);
      }
    }
  }

  private async learn(
    overlay: Overlay,
    values: readonly unknown[],
    folder: string,
    signal?: AbortSignal,
  ): Promise<KustomizeRenderer['known']> {
    const isWanted = (value: unknown) =>
      overlay.alsoKinds.includes(textAt(value, 'kind') ?? '') ||
      readingsOf(value, this.options.kinds).length > 0;
    const isIncomplete = overlay.kustomizations.some((each) => each.isIncomplete);
    if (!isIncomplete && !values.some(isWanted)) return { overlay, parts: new Map() };
    const trace = new OverlayTrace(overlay, this.texts, this.options.kinds);
    const note = this.kustomize.memory.note<PartIds>(['parts', trace.structure]);
    let ids = note.read() ?? [];
    const traced = new Set(ids.map(([object]) => object));
    if (
      ids.length === 0 ||
      !values.filter(isWanted).every((value) => traced.has(identity(value)))
    ) {
      ids = await this.buildAnnotated(overlay, trace, folder, signal);
      note.write(ids);
    }
    const parts = new Map(ids.map(([object, own]) => [object, trace.partsWith(own)]));
    return { overlay, trace, parts };
  }

  private async buildAnnotated(
    overlay: Overlay,
    trace: OverlayTrace,
    folder: string,
    signal?: AbortSignal,
  ): Promise<PartIds> {
    try {
      const files = copyOf(overlay, this.texts, trace);
      const annotated = await this.kustomize.build(overlay, files, folder, signal);
      return annotated.map((value) => [identity(value), trace.idsIn(value)]);
    } catch (error) {
      if (error instanceof ToolError) return [];
      throw error;
    }
  }

  /** Which patches found no object is known from the first build, and their text from this one. */
  private unapplied(overlay: Overlay, { texts }: RenderRun): SourcedObject[] {
    const traced = this.known?.trace?.parts;
    if (!traced || !overlay.kustomizations.some(({ isIncomplete }) => isIncomplete)) return [];
    if (texts === this.texts) return unappliedPatches(traced);
    const { parts } = new OverlayTrace(overlay, texts, this.options.kinds);
    return unappliedPatches(parts.filter((_, index) => traced[index]?.uses === 0));
  }

  private sourced(value: unknown, textOf: Rendering['textOf']): SourcedObject[] {
    if (!this.known) return [];
    const { overlay, trace, parts } = this.known;
    const traced = parts.get(identity(value)) ?? [];
    const guessed = traced.some(({ type }) => type === 'resource')
      ? traced
      : (trace?.guessParts(value) ?? []);
    return [new KustomizeObject(value, guessed, overlay.root, textOf)];
  }

  private explain(error: ToolError, folder: string, overlay: Overlay, texts: Texts): TextFinding[] {
    const { top } = overlay.root;
    if (error.reason === 'missing') {
      const message =
        'The kustomization was not built, because neither kustomize nor kubectl is on PATH.';
      return [{ ...renderFailed(message, top), tool: 'missing' }];
    }
    const files = new Set(
      [...overlay.resources, ...overlay.patches].flatMap((each) =>
        'file' in each && !each.download ? [each.file] : [],
      ),
    );
    const isSuspect = (file: string) =>
      texts.of(file).length < SMALL_FILE || error.message.includes(path.basename(file));
    const syntax = [...files]
      .filter((file) => isSuspect(file))
      .flatMap((file) => texts.syntaxFinding(file) ?? []);
    if (syntax.length > 0) return syntax;
    const said = complaint(error, folder);
    const failure = isAboutGap(overlay, error.message)
      ? renderFailed(
          `The kustomization was not built, because it needs an object that Schedlint does not have. Kustomize says: ${said}.`,
          top,
          'info',
        )
      : renderFailed(`Kustomize could not build this: ${said}.`, top);
    return [...overlay.gaps, failure];
  }
}
