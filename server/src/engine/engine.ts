import type { Config } from '../io/config/config';
import { Files } from '../io/files';
import { ManifestParser } from '../manifest/parse';
import { sourceDefinedBy, sourceOf } from '../sources';
import { discover, type DiscoverOptions, type FoundJobs } from '../sources/project/discover';
import { Project } from '../sources/project/project';
import { unitKey, type Job, type Unit } from '../sources/unit';
import type { ReportedFinding } from './analysis';
import { Audience, type AudienceOptions } from './audience';
import { Check, type CheckOptions, type SharedParts } from './check';
import {
  TargetRun,
  type AnalysedPart,
  type CheckAllOptions,
  type UnreadableJob,
} from './check-all';
import { Neighbourhoods } from './declared/neighbourhoods';
import { pendingPodsOf, type PendingPods, type PendingSearch } from './pending';
import { TargetUnits } from './target-units';
import { Tools, type ToolPolicy } from './tools';
import { unmatchedSettings } from './unmatched-settings';

export interface EngineOptions {
  /** The workspace folders or the working directory. */
  roots: readonly string[];
  /** The text that stands in for a file's, such as an editor's or a pipe's. */
  unsaved?: (file: string) => string | undefined;
  /** Snapshots hold objects too, but are never manifests. */
  isSnapshot?: (file: string) => boolean;
  rendersAtOnce?: number;
  /** Asked at each render. */
  toolPolicy?: () => ToolPolicy | Promise<ToolPolicy>;
}

const RENDERS_AT_ONCE = 2;

/** Files, targets and clusters go in, and plain data comes out. It owns every cache, and is told what has changed. */
export class Engine {
  private readonly shared: SharedParts;
  /** A parser lasts as long as some check of its file does. */
  private readonly parsers = new Map<string, WeakRef<ManifestParser>>();
  private readonly closing = new AbortController();

  constructor(options: EngineOptions) {
    const { isSnapshot = () => false, rendersAtOnce = RENDERS_AT_ONCE } = options;
    const project = new Project(options.roots, new Files(options.unsaved));
    const tools = new Tools(project, rendersAtOnce, this.closing.signal, options.toolPolicy);
    const neighbourhoods = new Neighbourhoods(project, tools, isSnapshot);
    this.shared = {
      project,
      tools,
      neighbourhoods,
      targetUnits: new TargetUnits(),
      isSnapshot,
      parserOf: (file) => this.parserOf(file),
    };
  }

  /** For when anything may have changed, the roots included. */
  reset(roots: readonly string[]): void {
    this.shared.project.roots = roots;
    this.shared.project.forget();
    this.shared.project.releases.forget();
    this.shared.project.builds.forget();
    this.shared.tools.memory.forget();
    this.shared.neighbourhoods.forget();
    this.shared.targetUnits.forget();
  }

  /** Call at once, before anything is rendered again. `filesChanged` can wait for a pause. */
  textChanged(file: string): void {
    this.shared.project.builds.fileChanged(file);
  }

  /** Resolves with whether files may now belong to other units, so that `jobsFor` has to be asked again. */
  async filesChanged(files: readonly string[]): Promise<boolean> {
    const { project, neighbourhoods } = this.shared;
    for (const file of files) this.textChanged(file);
    const inGlobs = await Promise.all(files.map((file) => project.changesValuesGlob(file)));
    const definesUnits = inGlobs.includes(true) || files.some((file) => sourceDefinedBy(file));
    if (definesUnits) project.forget();
    const definesReleases = await project.releases.filesChanged(files);
    neighbourhoods.filesChanged(files);
    this.shared.targetUnits.filesChanged(files);
    await neighbourhoods.dropRendersOf(files);
    return definesUnits || definesReleases;
  }

  /** Whether a job's release takes or consults a file, which may have come since it was rendered. */
  async usesFile({ unit }: Job, file: string): Promise<boolean> {
    if (unit.name === undefined) return false;
    const index = await this.shared.project.releases.around(unit.file);
    return index.using(file).some((release) => unitKey(release.unit) === unitKey(unit));
  }

  /** Rejects with an `InputError` that says why. */
  read(file: string): Promise<string> {
    return this.shared.project.files.read(file);
  }

  /** The nearest `.schedlint.yaml` in or above a folder. */
  configIn(folder: string): Promise<Config | undefined> {
    return this.shared.project.configIn(folder);
  }

  /** Its globs and paths that find nothing. This searches the configuration's folder each time. */
  unmatchedSettings(config: Config): Promise<ReportedFinding[]> {
    return unmatchedSettings(this.shared.project, config);
  }

  /** The units that a file is judged as a part of, once for each of their targets. */
  jobsFor(file: string): Promise<Job[]> {
    return this.shared.project.jobsFor(file);
  }

  /** The jobs that these files and folders lead to. */
  discover(paths: readonly string[], options: DiscoverOptions): Promise<FoundJobs> {
    return discover(this.shared.project, paths, options);
  }

  /** For a job that will be asked about again and again. */
  check(job: Job, options: CheckOptions): Check {
    return new Check(this.shared, job, options);
  }

  /** For jobs of one target that are judged once, in bounded memory. */
  checkAll(
    jobs: readonly Job[],
    options: CheckAllOptions,
  ): AsyncIterable<AnalysedPart | UnreadableJob> {
    return new TargetRun(this.shared, jobs, options).parts();
  }

  /** For trying fixes on all that an edited file feeds. */
  audience(options: AudienceOptions): Audience {
    return new Audience(this.shared, options);
  }

  pendingPods(search: PendingSearch): Promise<PendingPods> {
    return pendingPodsOf(this.shared, search);
  }

  close(): void {
    this.closing.abort();
  }

  private parserOf(file: string): ManifestParser {
    const parser = this.parsers.get(file)?.deref() ?? new ManifestParser();
    this.parsers.set(file, new WeakRef(parser));
    return parser;
  }
}

/** What a summary counts the unit as. */
export const nounOf = (unit: Unit): string => sourceOf(unit).noun;

/** Whether it is a file such as `Chart.yaml` or a kustomization. */
export const definesUnit = (file: string): boolean => sourceDefinedBy(file) !== undefined;

export const takesValues = (unit: Unit): boolean => sourceOf(unit).withValues !== undefined;
