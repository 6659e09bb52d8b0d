// Has other processes judge their shares of a check.
import { fork, type ChildProcess } from 'node:child_process';
import { jobKey, type Job } from '../engine';
import type { Options } from './options';
import { tell } from './output';
import type { JudgedJobs } from './run';

export interface HelperTask {
  options: Options;
  /** The `jobKey` of each job to judge. */
  keys: string[];
}

export type HelperAnswer = JudgedJobs['byJob'];

interface Helper {
  keys: string[];
  child: ChildProcess;
  /** Nothing if the process ends without one. */
  answer: Promise<HelperAnswer | undefined>;
}

function startHelper(task: HelperTask): Helper {
  // Every bundle is in dist/. This serialization keeps maps, and sends a list that many share only once.
  const child = fork(new URL('check-helper.mjs', import.meta.url), {
    serialization: 'advanced',
    stdio: 'ignore',
  });
  const answer = new Promise<HelperAnswer | undefined>((resolve) => {
    child.on('message', resolve);
    for (const event of ['disconnect', 'error']) child.on(event, () => resolve(undefined));
  });
  if (child.connected) child.send(task);
  return { keys: task.keys, child, answer };
}

/** `judge` does this process's part, and then that of any helper that fails, so that a fault is told as it is without helpers. */
export async function judgeWithHelpers(
  shares: readonly string[][],
  options: Options,
  judge: (takes: (job: Job) => boolean) => Promise<JudgedJobs>,
): Promise<JudgedJobs> {
  const helpers = shares.map((keys) => startHelper({ options, keys }));
  const handedOut = new Set(shares.flat());
  try {
    const judged = await judge((job) => !handedOut.has(jobKey(job)));
    const takenBack = new Set<string>();
    for (const { keys, answer } of helpers) {
      const byJob = await answer;
      for (const [key, results] of byJob ?? []) judged.byJob.set(key, results);
      for (const key of byJob ? [] : keys) takenBack.add(key);
    }
    if (takenBack.size === 0) return judged;
    tell('One of the processes of this check ended early, so its files are checked again.');
    const { byJob } = await judge((job) => takenBack.has(jobKey(job)));
    return { ...judged, byJob: new Map([...judged.byJob, ...byJob]) };
  } finally {
    for (const { child } of helpers) if (child.connected) child.disconnect();
  }
}
