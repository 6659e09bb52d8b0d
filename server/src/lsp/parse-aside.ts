import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { ParseAside } from '../engine';

const oneAtATime = pLimit(1);

export const parseAside: ParseAside = (document) =>
  oneAtATime(async () => {
    // Every bundle is in dist/.
    const thread = new Worker(new URL('syntax-thread.mjs', import.meta.url), {
      workerData: document,
    });
    const [findings] = await once(thread, 'message');
    return findings as Awaited<ReturnType<ParseAside>>;
  });
