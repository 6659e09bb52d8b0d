import path from 'node:path';
import { kindOf } from '../../cluster/kinds';
import { isInside } from '../../io/files';
import { InputError } from '../../io/input-error';
import { inScratch } from '../../io/scratch';
import { ToolError } from '../../io/tool';
import { readingsOf } from '../../manifest/workloads';
import type { Rendering, TextEdit, TextFinding } from '../../yaml/source';
import type { RenderOptions, UnitRenderer } from '../options';
import { renderFailed, Texts, untrusted } from '../texts';
import { ToolMemory } from '../tool-memory';
import { Access } from './access';
import { chooseApiVersions } from './api-version-flags';
import { capabilitiesOf } from './capabilities';
import { ChartCopy } from './chart-copy';
import type { ChartFiles } from './chart';
import { loadChart } from './chart-loader';
import { Helm, type HelmDocument, type Install } from './helm';
import type { ChartAtHand, Installation, InstallationReader } from './installation';
import { readLayers, type GivenValues } from './layers';
import { Concessions } from './limits';
import { missedWorkloads } from './missed-workloads';
import { madeUpNames } from './release-name';
import { RenderedDocuments } from './rendered-documents';
import { traceChart, type ChartTrace } from './trace';
import { explainHelmError, failingSpan, missingDependencies, unseenValues } from './unrendered';
import { unusedValues } from './unused-values';
import { Values } from './values';
import { valuesAlone } from './values-alone';

const TOO_MANY_APIS =
  'The cluster has more APIs than Helm can be told of on Windows, and this chart may ask for any of them. What it renders only for those left out was not checked. Check it on Linux, as in WSL.';

/** One installation as the edited or unedited texts have it. */
interface ReadChart {
  installation: Installation;
  texts: Texts;
  given: readonly GivenValues[];
  files: ChartFiles;
  values: Values;
}

const textsOf = (texts: Texts, installation: Installation | undefined) => (file: string) =>
  texts.has(file) ? texts.of(file) : (installation?.textOf?.(file) ?? '');

function unrendered(
  { installation, texts, values }: Pick<ReadChart, 'installation' | 'texts' | 'values'>,
  findings: TextFinding[],
): Rendering {
  const objects = valuesAlone(values, installation.release);
  return { objects, findings, textOf: textsOf(texts, installation) };
}

export class HelmRenderer implements UnitRenderer {
  private readonly memory: ToolMemory;
  private readonly documents: RenderedDocuments;
  private first: Rendering | undefined;
  private trace: ChartTrace | undefined;
  /** As the unedited texts have it. */
  private installation: Installation | undefined;

  constructor(
    private readonly read: InstallationReader,
    private readonly options: RenderOptions,
    private readonly texts = new Texts(options.files),
  ) {
    this.memory = options.memory ?? new ToolMemory();
    this.documents = new RenderedDocuments(this.memory);
  }

  dependsOn(file: string): boolean {
    const { chart, layers = [] } = this.installation ?? {};
    return (
      this.texts.has(file) ||
      (chart !== undefined && 'folder' in chart && isInside(chart.folder, file)) ||
      layers.some((layer) => layer.type === 'file' && layer.file === file)
    );
  }

  async render(edits: readonly TextEdit[] = [], signal?: AbortSignal): Promise<Rendering> {
    this.first ??= await this.renderTexts([], signal);
    return edits.length === 0 ? this.first : this.renderTexts(edits, signal);
  }

  private async renderTexts(edits: readonly TextEdit[], signal?: AbortSignal): Promise<Rendering> {
    const texts = edits.length === 0 ? this.texts : this.texts.withEdits(edits);
    const installation = await this.read(texts, edits, signal);
    if (texts === this.texts) this.installation = installation;
    const nothing = { objects: [], findings: [], textOf: textsOf(texts, installation) };
    if (!installation) return nothing;
    const { chart, at } = installation;
    const access = new Access(installation, this.options);
    const { given, faults } = await readLayers(installation, texts, access);
    const alone = { installation, texts, values: new Values(undefined, given, texts) };
    if ('missing' in chart) {
      const info = {
        ...renderFailed(chart.missing, at, 'info'),
        missing: chart.remote && [chart.remote],
      };
      const syntax = given.flatMap(({ file }) => (file && texts.syntaxFinding(file)) || []);
      return unrendered(alone, [info, ...faults, ...syntax]);
    }
    if (faults.length > 0) return unrendered(alone, faults);

    const files = await this.load(chart, texts, access, signal);
    if (files instanceof InputError)
      return unrendered(alone, [renderFailed(`The chart was not rendered. ${files.message}`, at)]);
    if (files.chart.isLibrary) return nothing;
    const read = { ...alone, given, files, values: new Values(files.chart, given, texts) };
    if (!this.options.trusted) return unrendered(read, [untrusted('chart', at)]);
    return inScratch(async (scratch) => {
      const install = this.trace?.install ?? (await this.installOf(read));
      const values = given.map(({ text }) => text);
      return this.renderChart(
        read,
        new Helm(scratch, { ...install, values }, this.options.kinds, signal, this.memory),
      );
    });
  }

  private async load(chart: ChartAtHand, texts: Texts, access: Access, signal?: AbortSignal) {
    try {
      const files = await loadChart(chart.folder, { texts, access, options: this.options, signal });
      if (chart.withoutDefaults) {
        files.staged.delete('values.yaml');
        files.chart.valuesFile = undefined;
      }
      return files;
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }

  private async installOf({ files, installation, given }: ReadChart): Promise<Install> {
    const { cluster, namespace, timeoutMs } = this.options;
    const capabilities = capabilitiesOf(cluster);
    const { apiVersions, isCut } = await chooseApiVersions(
      [...capabilities.apiVersions, ...(installation.apiVersions ?? [])],
      [...files.staged.values(), ...given.map(({ text }) => text)],
    );
    return {
      ...capabilities,
      apiVersions,
      lacksApiVersions: isCut,
      release: installation.release ?? madeUpNames(files.chart.name)[0],
      isMadeUp: installation.release === undefined,
      namespace: installation.namespace ?? namespace,
      values: [],
      timeoutMs,
      pinnedIn: path.dirname(installation.at.file),
    };
  }

  private async renderChart(read: ReadChart, helm: Helm): Promise<Rendering> {
    const { installation, texts, given, files, values } = read;
    const { at } = installation;
    const unseen = unseenValues(given);
    const spanOf = (error: ToolError) => failingSpan(error, files, texts) ?? at;
    const concessions = new Concessions(files, texts, spanOf, unseen.length > 0);
    const copy = new ChartCopy(files, texts, concessions);
    const isFirst = texts === this.texts;
    const limits = () => [
      ...files.faults,
      ...missingDependencies(read, concessions.lacksDependency, at),
      ...concessions.findings,
      ...unseen,
      ...(helm.install.lacksApiVersions ? [renderFailed(TOO_MANY_APIS, at, 'info')] : []),
    ];
    let documents: HelmDocument[] | undefined;
    try {
      documents = await (isFirst ? this.renderUnderBestName(read, helm, copy) : copy.render(helm));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      const findings = explainHelmError(error, helm.scratch, files, given, spanOf(error), texts);
      return unrendered(read, [...files.faults, ...findings]);
    }
    const objects = this.placementObjects(documents ?? []);
    if (!documents || (objects.size === 0 && limits().some(({ isRemark }) => !isRemark)))
      return unrendered(read, limits());

    const textOf = textsOf(this.texts, this.installation);
    const remarks: TextFinding[] = [];
    if (isFirst) {
      const known = { files, texts, textOf, values, objects, install: helm.install };
      this.trace = await traceChart(known, documents, helm, copy);
      if (this.trace.flows.size > 0 && !concessions.lacksLibrary)
        remarks.push(...(await unusedValues(this.trace, helm)));
      remarks.push(...missedWorkloads(this.trace, this.options.kinds));
    }
    if (!this.trace) return { objects: [], findings: limits(), textOf };
    const rendered = this.documents.read(documents, this.trace, this.installation?.at ?? at);
    return {
      objects: rendered.objects,
      findings: [...limits(), ...rendered.findings, ...remarks],
      textOf,
    };
  }

  /** A made-up name is changed for another if the API server or the chart then refuses less. */
  private async renderUnderBestName({ files }: ReadChart, helm: Helm, copy: ChartCopy) {
    const refusalsIn = (documents: readonly HelmDocument[] = []): number =>
      [...this.placementObjects(documents).values()]
        .flatMap((value) => readingsOf(value, this.options.kinds))
        .flatMap(({ refusals }) => refusals)
        .filter(({ cause }) => cause === 'invalid-value').length;
    let best = await copy.render(helm).catch((error: unknown) => {
      const mayBeName =
        error instanceof ToolError && /release|characters|too long/i.test(error.message);
      if (!mayBeName) throw error;
      return error;
    });
    const others = helm.install.isMadeUp ? madeUpNames(files.chart.name).slice(1) : [];
    for (const release of others) {
      const faults = best instanceof ToolError ? Infinity : refusalsIn(best);
      if (faults === 0) break;
      const { install } = helm;
      helm.install = { ...install, release };
      const documents = await helm.tryTemplate('chart');
      if (documents && refusalsIn(documents) < faults) best = documents;
      else helm.install = install;
    }
    if (best instanceof ToolError) throw best;
    return best;
  }

  /** By their documents' keys. A finding may also land on the claim or class that causes it. */
  private placementObjects(documents: readonly HelmDocument[]): Map<string, unknown> {
    const isRead = (value: unknown) =>
      readingsOf(value, this.options.kinds).length > 0 || kindOf(value);
    return new Map(
      documents.flatMap((document) => {
        const { objects } = this.documents.parse(document);
        return objects.some(({ value }) => isRead(value))
          ? [[document.key, objects[0]?.value] as const]
          : [];
      }),
    );
  }
}
