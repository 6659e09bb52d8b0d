// Judges everything that a plan names, handing over one analysis at a time so that none needs to be kept.
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  definesUnit,
  jobKey,
  nounOf,
  type AnalysedPart,
  type Audience,
  type CoverageEntry,
  type Job,
  type OpenCluster,
} from '../engine';
import { addToCount, entryIn, firstOfEach, groupBy, sumOf } from '../engine/text';
import { clusterRequestOf, clusterResultOf } from './clusters';
import type { Options } from './options';
import { showStatus } from './output';
import type { JobGroup, RunPlan } from './plan';
import { Placer, shownName, type ClusterResult, type JobResults, type Results } from './results';
import { clusterKey, type RunClusters } from './run-clusters';

export interface PlacedPart extends AnalysedPart {
  placer: Placer;
  audience: Audience;
}

export type Visit = (part: PlacedPart, results: JobResults) => Promise<void>;

export interface JudgedJobs {
  clusters: ClusterResult[];
  /** By `jobKey`. */
  byJob: Map<string, JobResults>;
}

const SKIPPED_FILE: CoverageEntry = { kind: 'file', extent: 'skipped', reason: 'see below' };

const noResults = (): JobResults => ({
  workloads: [],
  releases: [],
  findings: [],
  skipped: [],
  coverage: [],
  withoutCluster: 0,
});

const byCluster = ({ groups }: RunPlan): JobGroup[][] => [
  ...groupBy(groups, ({ cluster }) => clusterKey(cluster)).values(),
];

class Run {
  readonly judged: JudgedJobs = { clusters: [], byJob: new Map() };
  private readonly total: number;
  private readonly isShared: boolean;
  private read = 0;

  constructor(
    private readonly plan: RunPlan,
    private readonly options: Options,
    private readonly visit: Visit,
    private readonly audience: Audience,
    private readonly takes: (job: Job) => boolean,
  ) {
    this.total = sumOf(plan.groups, ({ jobs }) => jobs.filter(takes).length);
    this.isShared = this.total < sumOf(plan.groups, ({ jobs }) => jobs.length);
  }

  async judgeGroup({ target, jobs }: JobGroup, open: OpenCluster | undefined): Promise<void> {
    const { judged, options, takes } = this;
    if (open) judged.clusters.push(clusterResultOf(open, target));
    const request = clusterRequestOf(options);
    for await (const part of this.plan.engine.checkAll(jobs, {
      request,
      open,
      named: options.paths,
      together: options.together,
      takes,
      onRead: (job) => this.countRead(job),
    })) {
      const results = entryIn(judged.byJob, jobKey(part.job), noResults);
      this.showProgress('Checking', judged.byJob.size);
      const { unit } = part.job;
      if ('error' in part) {
        if (options.paths.includes(unit.file)) throw part.error;
        results.skipped.push({ file: shownName(unit.file), reason: part.error.message });
        results.coverage.push(SKIPPED_FILE);
        continue;
      }
      results.coverage.push(...part.analysis.coverage);
      if (!open) results.withoutCluster += part.analysis.workloads.length;
      const placer = new Placer(part.analysis.textOf, part.linesBefore);
      await this.visit({ ...part, placer, audience: this.audience }, results);
      // Judging may wait for nothing, and the processes of one check have to hear from each other.
      await nextTurn();
    }
  }

  private countRead(job: Job): void {
    if (!this.takes(job)) return;
    this.read += 1;
    this.showProgress('Reading', this.read);
  }

  private showProgress(doing: string, done: number): void {
    const rest = this.isShared ? ', while other processes check the rest' : '';
    if (this.total > 1) showStatus(`${doing} ${done} of ${this.total}${rest}`);
  }
}

/** Judges the jobs that it `takes`. The named files among the others still count for them. */
export async function judgeAll(
  plan: RunPlan,
  options: Options,
  clusters: RunClusters,
  visit: Visit,
  takes: (job: Job) => boolean = () => true,
): Promise<JudgedJobs> {
  const audience = plan.engine.audience({ optionsFor: (job) => clusters.optionsFor(job) });
  const run = new Run(plan, options, visit, audience, takes);
  try {
    for (const groups of byCluster(plan)) {
      for (const group of groups) await run.judgeGroup(group, await clusters.open(group.cluster));
      await clusters.closeUnshared();
    }
  } finally {
    await clusters.endRun();
  }
  return run.judged;
}

/** In the order of the plan, whoever judged each job. */
export function resultsOf(
  plan: RunPlan,
  options: Options,
  { clusters, byJob }: JudgedJobs,
): Results {
  const jobs = byCluster(plan)
    .flat()
    .flatMap((group) => group.jobs);
  const all = firstOfEach(jobs, jobKey).flatMap((job) => byJob.get(jobKey(job)) ?? []);
  const units = jobs
    .filter((job) => byJob.get(jobKey(job))?.skipped.length === 0)
    .map(({ unit }) => unit);
  const checked = new Map<string, number>();
  for (const unit of firstOfEach(units, ({ file, name }) => JSON.stringify([file, name])))
    addToCount(checked, nounOf(unit), 1);
  // Any other named file that is skipped is a snapshot or a configuration.
  const mayMakePods = plan.skipped.filter(
    ({ file }) => !options.paths.includes(file) || definesUnit(file),
  );
  const skipped = plan.skipped.map(({ file, reason }) => ({ file: shownName(file), reason }));
  return {
    coverage: [...mayMakePods.map(() => SKIPPED_FILE), ...all.flatMap((each) => each.coverage)],
    workloads: all.flatMap((each) => each.workloads),
    releases: all.flatMap((each) => each.releases),
    findings: [...plan.configFindings, ...all.flatMap((each) => each.findings)],
    clusters,
    skipped: [...skipped, ...all.flatMap((each) => each.skipped)],
    checked,
    withoutCluster: sumOf(all, (each) => each.withoutCluster),
  };
}
