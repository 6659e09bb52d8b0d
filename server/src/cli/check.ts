import { isRecord } from '../engine/inputs';
import { countCoverage, plural } from '../engine/text';
import { readBaseline, type Baseline, type Doubts } from './baseline';
import { Collector } from './collector';
import { githubFormat } from './format/github';
import { jsonFormat } from './format/json';
import { sarifFormat } from './format/sarif';
import { summary } from './format/summary';
import { judgeWithHelpers } from './helpers';
import type { Options } from './options';
import { HAS_FINDINGS, tell, terminal, writeOut } from './output';
import { makePlan, type RunPlan } from './plan';
import type { Results } from './results';
import { judgeAll, resultsOf, type Visit } from './run';
import { RunClusters } from './run-clusters';
import { sharesOf } from './shares';

export interface Checked {
  results: Results;
  status: number;
}

function countDoubts({ workloads, releases, coverage }: Doubts): number {
  const isUnknown = (each: unknown) => isRecord(each) && each.verdict === 'unknown';
  const unknown = [...workloads, ...releases].filter(isUnknown).length;
  return unknown + Number(coverage.partly ?? 0) + Number(coverage.skipped ?? 0);
}

function exitStatus(results: Results, { failOn }: Options, baseline?: Baseline): number {
  const failing = failOn === 'error' ? ['error'] : ['error', 'warning'];
  if (results.findings.some(({ severity }) => failing.includes(severity))) return HAS_FINDINGS;
  if (failOn !== 'unknown') return 0;
  const doubts = countDoubts({ ...results, coverage: countCoverage(results.coverage) });
  return doubts > (baseline ? countDoubts(baseline) : 0) ? HAS_FINDINGS : 0;
}

interface CheckMeans {
  clusters?: RunClusters;
  /** It is shown each analysis of this process first. */
  visit?: Visit;
  /** The jobs that other processes judge. */
  shares?: readonly string[][];
}

export async function checkPlan(
  plan: RunPlan,
  options: Options,
  { clusters = new RunClusters(options), visit, shares = [] }: CheckMeans = {},
): Promise<Checked> {
  const baseline = options.baseline ? await readBaseline(options.baseline) : undefined;
  const collector = new Collector(options, baseline);
  const collect: Visit = async (part, soFar) => {
    await visit?.(part, soFar);
    await collector.add(part, soFar);
  };
  const judged = await judgeWithHelpers(shares, options, (takes) =>
    judgeAll(plan, options, clusters, collect, takes),
  );
  const results = resultsOf(plan, options, judged);
  collector.finish(results);
  if (collector.unfixed > 0)
    tell(
      `Fixes were not looked for in ${plural(collector.unfixed, 'finding')}. Check fewer workloads at once to see them.`,
    );
  return { results, status: exitStatus(results, options, baseline) };
}

export async function printResults(results: Results, { format }: Options): Promise<void> {
  if (format === 'text') {
    // On demand, since the libraries that lay out text are slow to load.
    const { textFormat } = await import('./format/text');
    await writeOut(textFormat(results, terminal()));
  } else {
    await writeOut({ json: jsonFormat, sarif: sarifFormat, github: githubFormat }[format](results));
  }
  const isIncomplete =
    results.workloads.length === 0 || results.withoutCluster > 0 || results.skipped.length > 0;
  if (format === 'github' || (format !== 'text' && isIncomplete)) tell(...summary(results));
}

export async function check(options: Options): Promise<number> {
  const plan = await makePlan(options);
  const shares = await sharesOf(plan, options);
  const { results, status } = await checkPlan(plan, options, { shares });
  await printResults(results, options);
  return status;
}
