// One unit against one target, kept up to date while its files and its cluster change.
import path from 'node:path';
import type { Declared } from '../cluster/view';
import { completionsAt, type Completion } from '../features/completion';
import type { Target } from '../features/report';
import type { ManifestParser } from '../manifest/parse';
import { sourceOf } from '../sources';
import type { Project } from '../sources/project/project';
import { looksLikeSnapshot } from '../sources/project/sniff';
import type { ParsedText } from '../sources/source';
import type { Job } from '../sources/unit';
import type { Analysis } from './analysis';
import type { TargetSettings } from './clusters';
import type { Neighbourhoods } from './declared/neighbourhoods';
import { covers, DeclarationScope, type ReadDepth } from './declared/scope';
import type { ReleaseScope } from './kept-release';
import { isSlowToParse, parseAhead, type ParseAside } from './parse-ahead';
import { depthNeededBy } from './readings';
import { subjectOf } from './release-report';
import type { TargetUnits } from './target-units';
import {
  failedRender,
  needsTool,
  type RenderControl,
  type RenderedUnit,
  type Tools,
} from './tools';
import { Verdicts } from './verdicts';
import { PoolCheck } from './what-if/pool-check';

export interface CheckOptions {
  settings: TargetSettings;
  /** Whether tools may run. */
  trusted: boolean;
  /** Asked at each analysis, since a cluster may be loaded later, or read again. */
  cluster(): Pick<Target, 'cluster' | 'contextNamespace'> | undefined;
  /** The text of a unit that needs no tool. */
  text(): string;
  /** With it, a long text is parsed without holding up the process. */
  parseAside?: ParseAside;
  /** Its workloads are not placed together, since someone else does that. */
  staysAlone?: boolean;
}

/** Why there is no analysis yet. A `render` is the caller's to start, and the others are under way. */
export type Delay =
  | { until: 'render' }
  | { until: 'syntax' | 'neighbours' | 'repository' | 'verdicts'; done: Promise<unknown> };

/** What all checks of one engine share. */
export interface SharedParts {
  project: Project;
  tools: Tools;
  neighbourhoods: Neighbourhoods;
  targetUnits: TargetUnits;
  isSnapshot: (file: string) => boolean;
  /** One for all the checks of a file, so that an edit is parsed once. */
  parserOf: (file: string) => ManifestParser;
}

const LARGE_TEXT = 100_000;

export class Check {
  private readonly scope: DeclarationScope;
  private readonly parser: ManifestParser;
  private readonly pools: PoolCheck;
  private parsed: (ParsedText & { text: string }) | undefined;
  private rendered: (RenderedUnit & { target: Target }) | undefined;
  private verdicts: Verdicts | undefined;
  private nearDepth: ReadDepth | undefined;
  /** A read of the neighbours that `poll` has not announced yet. */
  private nearRead: Promise<void> | undefined;
  private distantDepth: ReadDepth | undefined;

  constructor(
    private readonly shared: SharedParts,
    job: Job,
    private readonly options: CheckOptions,
  ) {
    this.scope = new DeclarationScope(shared.neighbourhoods, job, options);
    this.parser = shared.parserOf(job.unit.file);
    this.pools = new PoolCheck(
      async () => new DeclarationScope(shared.neighbourhoods, this.job, options),
    );
  }

  get job(): Job {
    return this.scope.job;
  }

  /** For the same unit under a configuration that was read again. */
  set job(job: Job) {
    this.scope.job = job;
  }

  /** Tells it from a file's other checks. */
  get label(): string {
    const { unit, config, target } = this.job;
    const folder = path.dirname(unit.file);
    return (
      target?.name ?? unit.name ?? path.relative(config?.folder ?? path.dirname(folder), folder)
    );
  }

  /** Whether a change to this file may change the unit. For a tool, that is known once it has run. */
  dependsOn(file: string): boolean {
    return this.rendered?.renderer.dependsOn(file) ?? file === this.job.unit.file;
  }

  /** Runs the unit's tool. An error becomes a finding, and a cancelled render changes nothing. */
  async render(control: RenderControl = {}): Promise<void> {
    const { unit } = this.job;
    const { target } = this.currentVerdicts().judge;
    const rendered = await this.shared.tools
      .render(unit, target, this.options.trusted, control)
      .catch((error: unknown) => failedRender(unit, error));
    if (!control.signal?.aborted) this.rendered = { ...rendered, target };
  }

  /**
   * The analysis, if it can be had within `atOnceMs` of work. Each read is announced only once, so
   * whoever asks again before it is done gets an analysis of what is known so far.
   */
  poll(atOnceMs = Infinity): Analysis | Delay {
    const { scope } = this;
    const verdicts = this.currentVerdicts();
    const parsing = this.startParsingAhead();
    if (parsing) return { until: 'syntax', done: parsing };
    const parsed = this.currentRendering(verdicts.judge.target);
    if (!parsed) return { until: 'render' };

    const { objects } = parsed.rendering;
    scope.setOwn(objects);
    this.startReadingNear(depthNeededBy(objects, this.options.settings.kinds));
    const { nearRead } = this;
    this.nearRead = undefined;
    if (nearRead) return { until: 'neighbours', done: nearRead };

    const rendering = this.pools.shownOn(parsed.rendering);
    const analysis = verdicts.analyse({ ...parsed, rendering }, atOnceMs);
    if (analysis instanceof Promise) return { until: 'verdicts', done: analysis };
    const need = verdicts.judge.distantNeed;
    if (!need || covers(this.distantDepth, need) || scope.top === undefined) return analysis;
    this.distantDepth = need;
    return { until: 'repository', done: scope.readDistant(need) };
  }

  /** Waits for all that `poll` would. */
  async analyse(signal?: AbortSignal, atOnceMs?: number): Promise<Analysis> {
    for (;;) {
      signal?.throwIfAborted();
      const answer = this.poll(atOnceMs);
      if (!('until' in answer)) return answer;
      await (answer.until === 'render' ? this.render({ signal }) : answer.done);
    }
  }

  /** Whether the latest analysis needs a `catchUpOnRelease` to say how the workloads fare together. */
  get isReleaseDue(): boolean {
    return this.verdicts?.isReleaseDue ?? false;
  }

  /** Whether it has a NodePool or an eksctl file, which needs a cluster as a workload does. */
  get hasPools(): boolean {
    return this.pools.hasPools;
  }

  /** Whether catching up has something to add to the latest analysis. */
  get isCatchUpDue(): boolean {
    return this.isReleaseDue || this.pools.isDue(this.currentVerdicts().judge.target);
  }

  /** Takes in the cluster's latest changes, and judges the pools. Resolves with the milliseconds of work that took. */
  async catchUp(): Promise<number> {
    const verdicts = this.currentVerdicts();
    const spent = await verdicts.catchUp();
    return spent + (await this.pools.judge(verdicts.judge.target));
  }

  /** Reads the neighbours that the engine was told have changed. Resolves with whether a verdict may differ. */
  async rereadNeighbours(): Promise<boolean> {
    const { scope } = this;
    if (this.nearDepth) await scope.readNear(this.nearDepth);
    // Without a finding that needs it, the repository is left until there is one.
    if (!this.verdicts?.judge.distantNeed) this.distantDepth = undefined;
    if (this.distantDepth) await scope.readDistant(this.distantDepth);
    this.pools.neighboursChanged();
    return (this.verdicts?.hasOlderDeclarations() ?? false) || this.isCatchUpDue;
  }

  /** For any file of the unit, whose text may be too unfinished to be judged. */
  async completions(file: string, text: string, offset: number): Promise<Completion[]> {
    const { target } = this.currentVerdicts().judge;
    let depth: ReadDepth | undefined;
    const { scope } = this;
    const declarations: Declared = {
      objects(kind) {
        depth ??= 'objects';
        return scope.near.objects(kind);
      },
      named: (kind, name) => scope.near.named(kind, name),
      workloads(selector) {
        depth = 'pods';
        return scope.near.workloads(selector);
      },
    };
    const request = { file, text, offset, target, declarations };
    const completions = completionsAt(request);
    this.startReadingNear(depth);
    if (!this.nearRead) return completions;
    await this.nearRead;
    return completionsAt(request);
  }

  /** Places the workloads together, and gives up when the text changes. Resolves with the milliseconds of work that took. */
  catchUpOnRelease(): Promise<number> {
    return this.currentVerdicts().catchUpOnRelease();
  }

  close(): void {
    this.verdicts?.close();
  }

  private startParsingAhead(): Promise<unknown> | undefined {
    const { parseAside, settings } = this.options;
    if (!parseAside || needsTool(this.job.unit)) return undefined;
    const text = this.options.text();
    if (!isSlowToParse(text) || text === this.parsed?.text || this.isForeign(text))
      return undefined;
    return parseAhead(text, this.parser, settings.kinds, parseAside);
  }

  /** Every YAML and JSON file comes here, lock files and cluster dumps among them. */
  private isForeign(text: string): boolean {
    const { unit } = this.job;
    if (this.shared.isSnapshot(unit.file)) return true;
    if (text.length > LARGE_TEXT && looksLikeSnapshot(text)) return true;
    return sourceOf(unit).isWorthParsing?.(text) === false;
  }

  private startReadingNear(depth: ReadDepth | undefined): void {
    if (!depth || covers(this.nearDepth, depth) || !this.scope.hasNeighbours) return;
    this.nearDepth = depth;
    this.nearRead = this.scope.readNear(depth);
  }

  private currentVerdicts(): Verdicts {
    const { cluster, contextNamespace } = this.options.cluster() ?? {};
    const known = this.verdicts?.judge.target;
    if (this.verdicts && known?.cluster === cluster && known?.contextNamespace === contextNamespace)
      return this.verdicts;
    this.verdicts?.close();
    this.verdicts = new Verdicts(
      { ...this.options.settings, cluster, contextNamespace },
      this.scope,
      this.options.staysAlone ? undefined : this.releaseScope(),
    );
    return this.verdicts;
  }

  private releaseScope(): ReleaseScope {
    const { shared, options } = this;
    const { targetUnits } = shared;
    const isTogether = (): boolean => this.job.target?.together === true;
    return {
      subject: () => subjectOf(this.job, isTogether()),
      others: () =>
        isTogether()
          ? {
              revision: targetUnits.revision,
              reportsAround: (own) =>
                targetUnits.of(this.job, shared).reportsAround(this, own, options),
            }
          : undefined,
    };
  }

  private currentRendering(target: Target): ParsedText | undefined {
    const { unit } = this.job;
    const source = sourceOf(unit);
    if (!source.parse) {
      const isOutdated = source.readsCluster && this.rendered?.target !== target;
      return isOutdated ? undefined : this.rendered;
    }
    const text = this.options.text();
    if (this.parsed?.text === text) return this.parsed;
    const parsed = this.isForeign(text)
      ? nothingIn(text)
      : source.parse(unit.file, text, this.parser);
    this.parsed = { ...parsed, text };
    return this.parsed;
  }
}

function nothingIn(text: string): ParsedText {
  const rendering = { objects: [], findings: [], textOf: () => text };
  return { rendering, renderer: { render: async () => rendering } };
}
