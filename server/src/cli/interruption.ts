import { constants } from 'node:os';

/**
 * Lets Ctrl-C end the child processes of `work` and remove its scratch folders before the exit.
 * It is only for work that waits: during a computation, a handler would never get to run.
 */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = (name: NodeJS.Signals) => {
    controller.abort();
    process.exit(128 + constants.signals[name]);
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', stop);
  }
}
