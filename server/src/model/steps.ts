/** Long work that stops between its steps, so that whoever runs it can let other work through. */
export type Steps<T> = Generator<void, T, void>;

export function finish<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** A pause after each pod would cost more than placing it does. */
export const PODS_A_STEP = 32;

/** Whether a loop that has now dealt with this many pods is due for a pause. */
export const endsStep = (pods: number): boolean => pods % PODS_A_STEP === 0;

/** As `map`, with a pause after each item. */
export function* mapInSteps<T, R>(items: Iterable<T>, work: (item: T) => R): Steps<R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(work(item));
    yield;
  }
  return results;
}
