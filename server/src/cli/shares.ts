// Splits a large check among processes. Only plain files are handed out, since tools run side by side already.
import os from 'node:os';
import { jobKey, largestDocumentLength, needsTool, type Job } from '../engine';
import { statOf } from '../engine/inputs';
import { groupBy, sumOf } from '../engine/text';
import { clusterRequestOf } from './clusters';
import { CHEAP_TO_PARSE } from './collector';
import { STDIN, type Options } from './options';
import type { RunPlan } from './plan';

/** Each process reads the cluster for itself, and is slow until its code has been compiled. */
const LEAST_BYTES_EACH = 2 * 2 ** 20;
const MEMORY_EACH = 2 ** 30;
const MOST_UNASKED = 4;

interface SharedFile {
  bytes: number;
  jobs: Job[];
}

/** Such as a pipe, or `/dev/stdin`, which is another file for each process. */
function isReadOnce(name: string): boolean {
  if (name === STDIN || name.startsWith('/dev/')) return true;
  const stats = statOf(name);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Another process must read the same input, and not sign in, download or run helmfile a second time. */
function canBeRepeated({ groups }: RunPlan, options: Options): boolean {
  if (options.download || options.runHelmfile || clusterRequestOf(options).connects) return false;
  const snapshots = groups.flatMap(({ cluster }) => cluster.snapshots);
  const inputs = [...options.paths, ...options.values, ...snapshots, options.baseline ?? []].flat();
  return !inputs.some(isReadOnce);
}

function plainFiles({ groups }: RunPlan): Map<string, SharedFile> {
  const apart = groups.filter(({ target }) => !target?.together);
  const jobs = apart.flatMap((group) => group.jobs).filter(({ unit }) => !needsTool(unit));
  const files = new Map<string, SharedFile>();
  for (const [file, own] of groupBy(jobs, ({ unit }) => unit.file))
    files.set(file, { bytes: (statOf(file)?.size ?? 0) * own.length, jobs: own });
  return files;
}

function processesFor(bytes: number): number {
  const memory = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);
  const limits = [os.availableParallelism(), bytes / LEAST_BYTES_EACH, memory / MEMORY_EACH];
  return Math.floor(Math.min(MOST_UNASKED, ...limits));
}

/** Fixes in a long document draw on one budget for the whole run. */
async function hasLongDocument(file: string, { engine }: RunPlan): Promise<boolean> {
  const text = await engine.read(file).catch(() => '');
  return largestDocumentLength(text) > CHEAP_TO_PARSE;
}

/** The keys of the jobs for each further process. This one judges the rest. */
export async function sharesOf(plan: RunPlan, options: Options): Promise<string[][]> {
  if (options.together || !canBeRepeated(plan, options)) return [];
  const files = plainFiles(plan);
  const wanted = options.processes ?? processesFor(sumOf(files.values(), ({ bytes }) => bytes));
  const count = Math.min(wanted, files.size);
  if (count < 2) return [];
  const shares = Array.from({ length: count }, () => ({ bytes: 0, keys: [] as string[] }));
  for (const [file, { bytes, jobs }] of files) {
    if (bytes > CHEAP_TO_PARSE && (await hasLongDocument(file, plan))) continue;
    const lightest = shares.reduce((least, each) => (each.bytes < least.bytes ? each : least));
    lightest.bytes += bytes;
    lightest.keys.push(...jobs.map(jobKey));
  }
  return shares
    .slice(1)
    .map(({ keys }) => keys)
    .filter((keys) => keys.length > 0);
}
