// Who else an edited file feeds: its other targets, and the other overlays and releases that build on it.
import path from 'node:path';
import type { FileUsers, FindUsers } from '../features/side-effects';
import { nameSeenFrom } from '../io/files';
import { entryIn, firstOfEach, once } from '../model/collections';
import { jobKey, type Job } from '../sources/unit';
import { Analysis } from './analysis';
import { Check, type CheckOptions, type SharedParts } from './check';
import { needsTool } from './tools';

export interface AudienceOptions {
  /** What a job is judged against. Without a cluster, a fix's title says that it was not tried there. */
  optionsFor: (job: Job) => Promise<Omit<CheckOptions, 'text'>>;
  /** Up-to-date analyses that the caller has already. */
  known?: readonly { job: Job; analysis: Analysis }[];
}

/** By whatever tells it from the job that the fix is for. */
function nameOf({ unit, target }: Job, own: Job): string {
  if (target && target.name !== own.target?.name) return target.name;
  if (unit.file !== own.unit.file)
    return nameSeenFrom(path.dirname(own.unit.file), path.dirname(unit.file));
  const values = unit.values?.at(-1);
  return values ? path.basename(values) : (unit.namespace ?? 'the default values');
}

/** It judges each job once, so keep one only for as long as no file changes. */
export class Audience {
  private readonly jobsFor = once((file: string) => this.shared.project.jobsFor(file));
  private readonly rendered = new Map<string, Promise<Analysis>>();
  /** A text is judged as the asking analysis has it, which may be one piece of a long file. */
  private readonly parsed = new WeakMap<Analysis, Map<string, Promise<Analysis>>>();

  constructor(
    private readonly shared: SharedParts,
    private readonly options: AudienceOptions,
  ) {}

  /** For `Analysis.fixes`. */
  beside(own: Job, analysis: Analysis): FindUsers {
    return (files) => this.usersOf([...new Set(files)], own, analysis);
  }

  private async usersOf(files: string[], own: Job, asking: Analysis): Promise<FileUsers> {
    // A pipe or a document that was never saved feeds nothing else.
    const onDisk = files.filter((file) => path.isAbsolute(file));
    const jobsByFile = await Promise.all(onDisk.map((file) => this.jobsFor(file)));
    const ownKey = jobKey(own);
    const jobs = firstOfEach(jobsByFile.flat(), jobKey).filter((job) => jobKey(job) !== ownKey);
    const others = await Promise.all(
      jobs.map(async (job) => {
        const analysis = await this.analysisOf(job, asking);
        const report = Analysis.reportOf(analysis);
        return { name: nameOf(job, own), report, renderer: Analysis.rendererOf(analysis) };
      }),
    );
    const includesOwn = (found: Job[]): boolean =>
      found.some(({ unit }) => unit.file === own.unit.file);
    return { others, areAllKnown: jobsByFile.every(includesOwn) };
  }

  private analysisOf(job: Job, asking: Analysis): Analysis | Promise<Analysis> {
    const key = jobKey(job);
    const known = this.options.known?.find((each) => jobKey(each.job) === key);
    if (known) return known.analysis;
    const cache = needsTool(job.unit)
      ? this.rendered
      : entryIn(this.parsed, asking, () => new Map());
    return entryIn(cache, key, () => this.analyse(job, asking));
  }

  private async analyse(job: Job, asking: Analysis): Promise<Analysis> {
    const options = await this.options.optionsFor(job);
    const text = (): string => asking.textOf(job.unit.file);
    return new Check(this.shared, job, { ...options, text }).analyse();
  }
}
