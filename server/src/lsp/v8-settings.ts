// V8's defaults suit neither a process that holds a large cluster, nor one whose first answers count.
import { setFlagsFromString } from 'node:v8';

/** By default, garbage may pile up to three times the size of the cluster before it is collected. */
const GROWTH_PERCENT = { usual: 30, whileLoading: 150 };

let loads = 0;

function limitHeapGrowth(): void {
  const percent = loads > 0 ? GROWTH_PERCENT.whileLoading : GROWTH_PERCENT.usual;
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

export function tuneV8(): void {
  // Most of the code runs once for each edit, and would be interpreted for hundreds of them.
  setFlagsFromString('--always-sparkplug');
  limitHeapGrowth();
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
