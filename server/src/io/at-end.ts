// What must not outlast this process, such as a child or a temporary file, whether it exits or a signal ends it.
import fs from 'node:fs';
import { constants } from 'node:os';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const pending = new Set<() => void>();

/** The latest first, so that a tool has ended before its folder goes. */
function cleanUp(): void {
  for (const step of [...pending].reverse()) {
    withdraw(step);
    try {
      step();
    } catch {
      // The others are still worth doing.
    }
  }
}

function endBy(signal: NodeJS.Signals): void {
  cleanUp();
  // An exit would wait for a read that never ends, such as that of a pipe with no writer.
  if (process.platform !== 'win32') process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal]);
}

function withdraw(step: () => void): void {
  pending.delete(step);
  if (pending.size > 0) return;
  process.off('exit', cleanUp);
  for (const signal of ENDING_SIGNALS) process.off(signal, endBy);
}

/**
 * Returns a function that calls the step off. Signals are caught only while some step is pending,
 * since a handler would never get to run during a computation.
 */
export function atEnd(step: () => void): () => void {
  if (pending.size === 0) {
    process.on('exit', cleanUp);
    for (const signal of ENDING_SIGNALS) process.on(signal, endBy);
  }
  pending.add(step);
  return () => withdraw(step);
}

const REMOVAL = { recursive: true, force: true, maxRetries: 3 };

export const removeAtEnd = (file: string): (() => void) => atEnd(() => fs.rmSync(file, REMOVAL));

/** The file or folder is gone after `work`, also if the process ends first. */
export async function removingAfter<T>(file: string, work: () => Promise<T>): Promise<T> {
  const callOff = removeAtEnd(file);
  try {
    return await work();
  } finally {
    await fs.promises.rm(file, REMOVAL).catch(() => undefined);
    callOff();
  }
}
