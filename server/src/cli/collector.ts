import path from 'node:path';
import {
  FindingMerger,
  needsTool,
  unitKey,
  type Fix,
  type MergedFinding,
  type ReportedFinding,
  type ReportedWorkload,
} from '../engine';
import { firstOfEach } from '../engine/text';
import type { Baseline } from './baseline';
import { Fingerprints } from './fingerprints';
import type { Options } from './options';
import {
  inFileOrder,
  shownName,
  type FindingResult,
  type JobResults,
  type ReleaseResult,
  type Results,
  type WorkloadResult,
} from './results';
import type { PlacedPart } from './run';

/** Trying a fix renders again, so these bound the work that one run spends on it. */
const MOST_FINDINGS_FIXED_BY_RENDERING = 100;
const MOST_TEXT_PARSED_AGAIN = 1 << 20;
export const CHEAP_TO_PARSE = 32 << 10;

function releaseResult(
  { verdict, replicas, isTogether, isTooLarge, isCrowded }: NonNullable<PlacedPart['release']>,
  { job: { unit }, analysis: { targetName: target } }: PlacedPart,
): ReleaseResult {
  const { onDemand, ...counts } = replicas;
  const facts = {
    target,
    verdict,
    replicas: counts,
    onDemand,
    crowded: isCrowded || undefined,
    tooLarge: isTooLarge || undefined,
  };
  if (isTogether) return { name: target ?? 'the checked files', ...facts };
  const name = unit.name ?? shownName(needsTool(unit) ? path.dirname(unit.file) : unit.file);
  return { name, file: shownName(unit.file), ...facts };
}

/** Copies what the formats print out of each analysis, and reports each finding once. */
export class Collector {
  /** How many findings went without a search for fixes. */
  unfixed = 0;
  private renderedAgain = 0;
  private parsedAgain = 0;
  private readonly merger = new FindingMerger(true);
  private readonly kept = new Map<MergedFinding, FindingResult>();
  private readonly nodeLists = new Map<string, readonly string[]>();

  private readonly fingerprints = new Fingerprints();

  constructor(
    private readonly options: Options,
    private readonly baseline?: Baseline,
  ) {}

  async add(part: PlacedPart, results: JobResults): Promise<void> {
    const { job, analysis, placer, linesBefore } = part;
    for (const workload of analysis.workloads)
      results.workloads.push(this.workloadResult(workload, part));
    if (part.release) results.releases.push(releaseResult(part.release, part));
    // Each piece of a long file counts its offsets from its own start.
    const group = JSON.stringify([analysis.targetName, linesBefore]);
    for (const finding of analysis.findings) {
      const { merged, isNew } = this.merger.add(finding, unitKey(job.unit), group);
      if (isNew) {
        const fingerprint = this.fingerprints.of(finding, analysis.targetName);
        const isOld = this.baseline?.has({ fingerprint, severity: finding.severity });
        const fixes = isOld ? [] : await this.fixes(finding, part);
        const result = placer.finding(finding, fingerprint, fixes, analysis.targetName);
        this.kept.set(merged, result);
        results.findings.push(result);
      }
      const result = this.kept.get(merged);
      if (result) result.severity = merged.severity;
    }
  }

  /** Puts the findings in order, and leaves out those of the baseline. */
  finish(results: Results): void {
    // Two processes may have found the same in a file that is plain and also feeds a release.
    const all = firstOfEach(results.findings, ({ fingerprint, range }) =>
      JSON.stringify([fingerprint, range]),
    );
    results.findings = all.sort(inFileOrder);
    const { baseline } = this;
    if (!baseline) return;
    results.findings = all.filter((finding) => !baseline.has(finding));
    results.inBaseline = all.length - results.findings.length;
  }

  private workloadResult(
    workload: ReportedWorkload,
    { job: { unit }, analysis, placer }: PlacedPart,
  ): WorkloadResult {
    const { kind, namespace, name, verdict, headline, replicas, schedulerMessage, rollout } =
      workload;
    const { file, range } = placer.place(workload.location);
    return {
      file,
      kind,
      namespace,
      name,
      role: workload.role,
      verdict,
      feasibleNodes:
        this.options.format === 'json' ? this.shared(analysis.feasibleNodes(workload)) : [],
      replicas,
      atMaximum: workload.atMaximum,
      evicts: workload.evicts ?? [],
      crowdedOut: workload.crowdedOut,
      schedulerMessage,
      rollout,
      headline,
      willNotStart: workload.willNotStart,
      range,
      target: analysis.targetName,
      renderedFrom: needsTool(unit) ? shownName(unit.file) : undefined,
    };
  }

  private async fixes(finding: ReportedFinding, part: PlacedPart): Promise<Fix[]> {
    if (this.options.format === 'github' || !part.analysis.mayHaveFixes(finding)) return [];
    const { job, analysis, audience } = part;
    if (this.spendOnFixes(part))
      return analysis.fixes(finding, { findUsers: audience.beside(job, analysis) });
    this.unfixed += 1;
    return [];
  }

  /** False once the run's share of work for this kind of fix is used up. */
  private spendOnFixes({ job, largestDocument }: PlacedPart): boolean {
    if (needsTool(job.unit)) {
      this.renderedAgain += 1;
      return this.renderedAgain <= MOST_FINDINGS_FIXED_BY_RENDERING;
    }
    if (largestDocument <= CHEAP_TO_PARSE) return true;
    if (this.parsedAgain > MOST_TEXT_PARSED_AGAIN) return false;
    this.parsedAgain += largestDocument;
    return true;
  }

  /** Most workloads fit the same nodes, and one list of 5,000 names for each would outgrow the input. */
  private shared(names: readonly string[]): readonly string[] {
    const key = names.join('\n');
    if (!this.nodeLists.has(key)) this.nodeLists.set(key, names);
    return this.nodeLists.get(key) ?? names;
  }
}
