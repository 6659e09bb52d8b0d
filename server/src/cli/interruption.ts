import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';

const controller = new AbortController();
setMaxListeners(0, controller.signal);

function stop(name: NodeJS.Signals): void {
  controller.abort();
  process.exit(128 + constants.signals[name]);
}

/**
 * Lets Ctrl-C end the child processes of `work` and remove its scratch folders before the exit.
 * It is only for work that waits: during a computation, a handler would never get to run.
 */
export async function interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  process.on('SIGINT', stop).on('SIGTERM', stop);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', stop);
  }
}
