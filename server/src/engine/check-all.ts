// Judges many jobs once, handing over one analysis at a time so that none needs to be kept.
import pLimit from 'p-limit';
import type { JudgedRelease } from '../features/release/judged-release';
import type { Target } from '../features/report';
import { InputError } from '../io/input-error';
import type { OpenCluster } from '../io/open-cluster';
import { together } from '../io/scratch';
import { ManifestParser } from '../manifest/parse';
import { finish } from '../model/steps';
import { sourceOf } from '../sources';
import { declaredIn } from '../sources/project/neighbours';
import { readNeighbour } from '../sources/project/read-quickly';
import { mayDeclare } from '../sources/project/sniff';
import type { Job, Unit } from '../sources/unit';
import type { Rendering } from '../yaml/source';
import { largestDocumentLength } from '../yaml/split';
import type { Analysis } from './analysis';
import type { SharedParts } from './check';
import { chooseTarget, type ClusterRequest } from './clusters';
import { Declarations, type Written } from './declared/declarations';
import { isLimit } from './declared/limits';
import { covers, DeclarationScope, type ReadDepth } from './declared/scope';
import { Judge } from './judge';
import { noManifestIn } from './no-manifest';
import { batchesOf, piecesOf } from './pieces';
import { depthNeededBy } from './readings';
import { ReleaseRun, type JudgedPart } from './release-run';
import { needsTool, type RenderedUnit } from './tools';
import { PoolCheck } from './what-if/pool-check';

export interface CheckAllOptions {
  request: ClusterRequest;
  open: OpenCluster | undefined;
  /** The paths that the person named. The files among them count for each other. */
  named: readonly string[];
  /** All the jobs are one release, as they are for a target that says so. */
  together?: boolean;
  /** The jobs to judge, when the others are judged elsewhere. Not for jobs that are one release. */
  takes?: (job: Job) => boolean;
  /** All jobs are read or rendered before the first is judged. */
  onRead?: (job: Job) => void;
}

/** A job, or a part of a long one. */
export interface AnalysedPart {
  job: Job;
  analysis: Analysis;
  /** The analysis's offsets start after this many lines of the file. */
  linesBefore: number;
  /** For a unit that is one text: all of it, and where the analysis's own text starts. */
  whole?: { text: string; offset: number };
  /** How much text each try of a fix parses again, when no tool is needed. */
  largestDocument: number;
  /** Set on the last part of a release, whose analysis has only the findings about the whole. */
  release?: ReportedRelease;
}

export interface ReportedRelease extends Pick<JudgedRelease, 'verdict' | 'replicas'> {
  /** It is all the jobs of a target, and not just this one. */
  isTogether: boolean;
  /** It has too many workloads to be placed together. */
  isTooLarge: boolean;
  /** Some of its workloads lose pods to the others. */
  isCrowded: boolean;
}

export interface UnreadableJob {
  job: Job;
  error: InputError;
}

interface LoadedJob {
  job: Job;
  target: Target;
  content: string | RenderedUnit;
}

const LOADS_AT_ONCE = 8;

const asWritten = (values: readonly unknown[]): Written[] => values.map((value) => ({ value }));

/** The jobs of one target. */
export class TargetRun {
  private readonly namedFiles: Set<string>;
  private readonly named: Declarations;
  private namedDepth: ReadDepth | undefined;
  private namedJobs: LoadedJob[] = [];

  constructor(
    private readonly shared: SharedParts,
    private readonly jobs: readonly Job[],
    private readonly options: CheckAllOptions,
  ) {
    this.namedFiles = new Set(options.named);
    this.named = new Declarations(jobs[0]?.config?.kinds);
  }

  async *parts(): AsyncGenerator<AnalysedPart | UnreadableJob> {
    const inTurn = pLimit(LOADS_AT_ONCE);
    const { takes = () => true } = this.options;
    const needed = this.jobs.filter((job) => takes(job) || this.namedFiles.has(job.unit.file));
    const loaded = await together(needed.map((job) => inTurn(() => this.load(job))));
    this.namedJobs = loaded
      .filter((each) => 'content' in each)
      .filter(({ job }) => this.options.together || this.namedFiles.has(job.unit.file));
    const isTogether = this.options.together || this.jobs[0]?.target?.together;
    const ofAll = isTogether ? new ReleaseRun(true) : undefined;
    // Taken off the list one by one, so that each text and rendering can go once it is judged.
    loaded.reverse();
    for (let next = loaded.pop(); next; next = loaded.pop()) {
      if (!takes(next.job)) continue;
      if (!('content' in next)) {
        yield next;
        continue;
      }
      const release = ofAll ?? new ReleaseRun(false);
      for await (const part of this.partsOf(next)) yield* release.add(part);
      if (!ofAll) yield* release.finish();
    }
    if (ofAll) yield* ofAll.finish();
  }

  private async load(job: Job): Promise<LoadedJob | UnreadableJob> {
    const { request, open } = this.options;
    const { settings } = chooseTarget(request, job);
    const target = {
      ...settings,
      cluster: open?.cluster,
      contextNamespace: open?.contextNamespace,
    };
    try {
      const content = needsTool(job.unit)
        ? await this.shared.tools.render(job.unit, target, true)
        : await this.shared.project.files.read(job.unit.file);
      return { job, target, content };
    } catch (error) {
      if (error instanceof InputError) return { job, error };
      throw error;
    } finally {
      this.options.onRead?.(job);
    }
  }

  private async *partsOf({ job, target, content }: LoadedJob): AsyncGenerator<JudgedPart> {
    const scope = new DeclarationScope(this.shared.neighbourhoods, job, {
      trusted: true,
      named: this.named,
    });
    let nearDepth: ReadDepth | undefined;
    let distantDepth: ReadDepth | undefined;
    for (const { rendering, renderer, isWhole, ...place } of renderingsOf(job.unit, content)) {
      const depth = depthNeededBy(rendering.objects, target.kinds);
      if (depth && target.cluster && !covers(nearDepth, depth)) {
        nearDepth = depth;
        const isPiece = typeof content === 'string' && !isWhole;
        scope.setOwn(
          isPiece
            ? asWritten(declaredIn(job.unit.file, content, depth === 'pods'))
            : rendering.objects,
        );
        await this.readNamed(depth);
        await scope.readNear(depth);
      }
      const isNamedText =
        typeof content === 'string' && isWhole && this.namedFiles.has(job.unit.file);
      const remarks = isNamedText ? noManifestIn(job.unit.file, content, rendering) : [];
      for (const batch of batchesOf(await this.withPoolFindings(job, target, rendering))) {
        // A judge of its own lets the verdicts go with the batch.
        const judge = new Judge(target, scope);
        for (const object of batch.objects) finish(judge.assess(object));
        const need = judge.distantNeed;
        if (need && !covers(distantDepth, need)) {
          distantDepth = need;
          await scope.readDistant(need);
        }
        const report = judge.report(batch, { whole: rendering, remarks });
        yield { job, report, renderer, ...place };
      }
    }
  }

  private async withPoolFindings(job: Job, target: Target, rendering: Rendering) {
    const pools = new PoolCheck(async () => {
      await this.readNamed('pods');
      const options = { trusted: true, named: this.named };
      return new DeclarationScope(this.shared.neighbourhoods, job, options);
    });
    pools.shownOn(rendering);
    await pools.judge(target);
    return pools.shownOn(rendering);
  }

  private async readNamed(depth: ReadDepth): Promise<void> {
    if (covers(this.namedDepth, depth)) return;
    this.namedDepth = depth;
    const pods = depth === 'pods';
    const byFile = new Map<string, unknown[]>();
    for (const { job, content } of this.namedJobs) {
      const { file } = job.unit;
      // One chart's or overlay's limits are never another's.
      const values =
        typeof content === 'string'
          ? declaredIn(file, content, pods)
          : content.rendering.objects.map(({ value }) => value).filter((value) => !isLimit(value));
      byFile.set(file, [...(byFile.get(file) ?? []), ...values]);
    }
    for (const file of this.namedFiles)
      if (!byFile.has(file)) byFile.set(file, await this.declaredInPart(file, pods));
    for (const [file, values] of byFile) this.named.set(file, asWritten(values));
  }

  /** What a named file declares that is only a part of some unit of this target, such as an overlay's resource. */
  private async declaredInPart(file: string, pods: boolean): Promise<unknown[]> {
    const { project, isSnapshot } = this.shared;
    const text = isSnapshot(file) ? undefined : readNeighbour(project, file);
    if (text === undefined || !mayDeclare(text, pods)) return [];
    const [own] = this.jobs;
    const jobs = await project.jobsFor(file, text);
    const counts = jobs.some(
      ({ unit, config, target }) =>
        config === own?.config && target === own?.target && !sourceOf(unit).hasTemplates,
    );
    return counts ? declaredIn(file, text, pods).filter((value) => !isLimit(value)) : [];
  }
}

function* renderingsOf(unit: Unit, content: LoadedJob['content']) {
  if (typeof content !== 'string') {
    yield { ...content, isWhole: true, linesBefore: 0, largestDocument: 0 };
    return;
  }
  let offset = 0;
  for (const { text, linesBefore } of piecesOf(content)) {
    const parsed = sourceOf(unit).parse?.(unit.file, text, new ManifestParser());
    const largestDocument = largestDocumentLength(text);
    const isWhole = text.length === content.length;
    const whole = { text: content, offset };
    if (parsed) yield { ...parsed, isWhole, linesBefore, largestDocument, whole };
    offset += text.length;
  }
}
