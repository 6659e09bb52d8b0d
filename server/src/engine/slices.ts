import { setTimeout as sleep } from 'node:timers/promises';
import { finish, type Steps } from '../model/steps';

const SLICE_MS = 4;
/** Enough for a queued message to pass through a connection, which takes several turns of the event loop. */
const PAUSE_MS = 2;
/** For work that someone is waiting for, and that pauses would slow down. */
const LONG_SLICE_MS = 20;

export interface SlicedWork<T> {
  /** The milliseconds of work, without the pauses. */
  spent: number;
  /** Absent if the work was given up. */
  result?: { value: T };
}

/** Nothing if the time is up before the steps end. They can then be taken up again. */
export function runFor<T>(steps: Steps<T>, milliseconds: number): { value: T } | undefined {
  const deadline = performance.now() + milliseconds;
  do {
    const step = steps.next();
    if (step.done) return step;
  } while (performance.now() < deadline);
  return undefined;
}

/** Does the steps without holding up the process, for as long as they are wanted. */
export async function inSlices<T>(
  steps: Steps<T>,
  isWanted: () => boolean,
): Promise<SlicedWork<T>> {
  let spent = 0;
  for (;;) {
    await sleep(PAUSE_MS);
    if (!isWanted()) return { spent };
    const start = performance.now();
    const result = runFor(steps, SLICE_MS);
    spent += performance.now() - start;
    if (result) return { spent, result };
  }
}

/** Does steps to their end. */
export type RunSteps = <T>(steps: Steps<T>) => Promise<T>;

export const withoutPauses: RunSteps = async (steps) => finish(steps);

/** It pauses once all that it has been given adds up to a slice, since short work may come in a row. */
export function withPauses(): RunSteps {
  let left = LONG_SLICE_MS;
  return async (steps) => {
    for (;;) {
      if (left <= 0) {
        await sleep(PAUSE_MS);
        left = LONG_SLICE_MS;
      }
      const start = performance.now();
      const result = runFor(steps, left);
      left -= performance.now() - start;
      if (result) return result.value;
    }
  };
}
