// Judges one check's renderings without holding up the process, however many workloads there are and however fast pods change.
import type { Target } from '../features/report';
import type { Steps } from '../model/steps';
import type { ParsedText } from '../sources/source';
import type { Rendering } from '../yaml/source';
import { Analysis, type CoveredReport } from './analysis';
import type { DeclarationScope } from './declared/scope';
import { isSameList, Judge, versionOf } from './judge';
import { KeptRelease, type ReleaseScope } from './kept-release';
import { inSlices, runFor, withPauses } from './slices';

/** The cluster at one time. */
interface ClusterMoment {
  nodes: unknown;
  revision: number;
}

export class Verdicts {
  readonly judge: Judge;
  /** Verdicts from this moment on still serve, so that an edit costs only the workload that it changes. */
  private since: ClusterMoment;
  private latest:
    | { inputs: unknown[]; declared: unknown[]; alone: CoveredReport; analysis: Analysis }
    | undefined;
  private rendering: Rendering | undefined;
  private readonly release: KeptRelease;
  private awaitsRelease = true;
  /** The objects that have just been judged in slices. */
  private sliced: Rendering['objects'] | undefined;
  private isClosed = false;

  constructor(
    target: Target,
    private readonly scope: DeclarationScope,
    releaseScope: ReleaseScope | undefined,
  ) {
    this.release = new KeptRelease(releaseScope);
    this.judge = new Judge(target, scope, withPauses());
    this.since = this.now();
  }

  /** The analysis or, when it would take longer than `atOnceMs`, a promise that it is time to ask again. */
  analyse({ rendering, renderer }: ParsedText, atOnceMs: number): Analysis | Promise<unknown> {
    const { judge, release } = this;
    this.rendering = rendering;
    // Nodes may change faster than a long file can be judged, so what has just been judged is taken as it is.
    if (this.since.nodes !== judge.target.cluster?.nodes && !this.sliced) this.since = this.now();
    const isJudged = this.sliced === rendering.objects;
    this.sliced = undefined;
    const { since } = this;
    const declared = this.declarationsVersion();
    const inputs = [rendering, since, ...declared];
    if (this.latest && isSameList(this.latest.inputs, [...inputs, release.answer]))
      return this.latest.analysis;

    const steps = this.assessEach(rendering.objects, since);
    if (!isJudged && !runFor(steps, atOnceMs)) return this.judgeInSlices(since, steps);
    const alone = judge.report(rendering, { since: since.revision });
    // The first answer waits for its release, so that no warning comes only to go again.
    const waits = this.awaitsRelease && !release.isWide;
    this.awaitsRelease = false;
    if (release.isDue(alone) && atOnceMs === Infinity) release.judgeNow(alone);
    else if (release.isDue(alone) && waits) return this.judgeRelease(alone);
    const analysis = new Analysis(release.shownOn(alone), renderer);
    this.latest = { inputs: [...inputs, release.answer], declared, alone, analysis };
    return analysis;
  }

  /** Whether the latest analysis shows an older answer for the release, until `catchUpOnRelease`. */
  get isReleaseDue(): boolean {
    return this.latest !== undefined && this.release.isDue(this.latest.alone);
  }

  /** Resolves with the milliseconds of work that it took. */
  async catchUpOnRelease(): Promise<number> {
    return this.latest && this.isReleaseDue ? this.judgeRelease(this.latest.alone) : 0;
  }

  /** Judges every workload against the cluster as it is now. Resolves with the milliseconds of work that took. */
  catchUp(): Promise<number> {
    const now = this.now();
    return this.judgeInSlices(now, this.assessEach(this.rendering?.objects ?? [], now));
  }

  /** Whether something has been declared or taken away since the latest analysis. */
  hasOlderDeclarations(): boolean {
    return (
      this.latest !== undefined && !isSameList(this.latest.declared, this.declarationsVersion())
    );
  }

  close(): void {
    this.isClosed = true;
  }

  private declarationsVersion(): unknown[] {
    const { near, distant } = this.scope;
    return [...versionOf(near), ...versionOf(distant?.layers)];
  }

  private now(): ClusterMoment {
    const { cluster } = this.judge.target;
    return { nodes: cluster?.nodes, revision: cluster?.revision ?? 0 };
  }

  private judgeRelease(alone: CoveredReport): Promise<number> {
    const { rendering } = this;
    return this.release.judge(alone, () => !this.isClosed && this.rendering === rendering);
  }

  private *assessEach(objects: Rendering['objects'], { revision }: ClusterMoment): Steps<void> {
    for (const object of objects) {
      yield* this.judge.assess(object, revision);
      yield;
    }
  }

  private async judgeInSlices(moment: ClusterMoment, steps: Steps<void>): Promise<number> {
    const objects = this.rendering?.objects;
    const { spent } = await inSlices(steps, () => !this.isClosed);
    if (this.since.revision <= moment.revision) this.since = moment;
    this.sliced = objects;
    return spent;
  }
}
