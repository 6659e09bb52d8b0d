// By default, garbage may pile up to three times the size of a large cluster before it is collected.
import { setFlagsFromString } from 'node:v8';

const GROWTH_PERCENT = { usual: 30, whileLoading: 150 };

let loads = 0;

export function limitHeapGrowth(): void {
  const percent = loads > 0 ? GROWTH_PERCENT.whileLoading : GROWTH_PERCENT.usual;
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/** Most of what a load allocates is kept, so collecting often would only slow it down. */
export async function withGrowingHeap<T>(load: () => Promise<T>): Promise<T> {
  loads += 1;
  limitHeapGrowth();
  try {
    return await load();
  } finally {
    loads -= 1;
    limitHeapGrowth();
  }
}
