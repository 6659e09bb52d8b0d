// Runs as a process of its own, and judges its share of a check.
import { once } from 'node:events';
import { jobKey, type Job } from '../engine';
import { readBaseline } from './baseline';
import { Collector } from './collector';
import type { HelperAnswer, HelperTask } from './helpers';
import { makePlan } from './plan';
import { judgeAll, type Visit } from './run';
import { RunClusters } from './run-clusters';

async function judgeShare({ options, keys }: HelperTask): Promise<HelperAnswer> {
  const own = new Set(keys);
  const takes = (job: Job): boolean => own.has(jobKey(job));
  const plan = await makePlan(options);
  const groups = plan.groups.filter(({ jobs }) => jobs.some(takes));
  const baseline = options.baseline ? await readBaseline(options.baseline) : undefined;
  const collector = new Collector(options, baseline);
  const visit: Visit = (part, results) => collector.add(part, results);
  const { byJob } = await judgeAll(
    { ...plan, groups },
    options,
    new RunClusters(options),
    visit,
    takes,
  );
  return byJob;
}

if (!process.connected) process.exit();
process.on('disconnect', () => process.exit());
const [task] = await once(process, 'message');
process.send?.(await judgeShare(task as HelperTask));
