const NONE: ReadonlySet<never> = new Set();

/** A set of values for each key. Keys without a value take no room. */
export class MultiMap<T> {
  private readonly sets = new Map<string, Set<T>>();

  get(key: string): ReadonlySet<T> {
    return this.sets.get(key) ?? NONE;
  }

  add(key: string, value: T): void {
    this.sets.set(key, (this.sets.get(key) ?? new Set<T>()).add(value));
  }

  delete(key: string, value: T): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
  }
}
