import type { Container, PodSpec, ResourceList, ResourceRequirements } from './objects';
import { millisOf, toAmount } from './quantity';

/** Resource name to the whole number that the scheduler counts; see `toAmount`. */
export type Amounts = ReadonlyMap<string, number>;
export type Millis = Map<string, bigint>;

export const isSidecar = (container: Container): boolean => container.restartPolicy === 'Always';

export const isExtendedResource = (name: string): boolean =>
  name.includes('/') && !name.includes('kubernetes.io/') && !name.startsWith('requests.');

export const isHugePages = (name: string): boolean => name.startsWith('hugepages-');

export const isPodLevelResource = (name: string): boolean =>
  name === 'cpu' || name === 'memory' || isHugePages(name);

function add(total: Millis, list: ResourceList | undefined): Millis {
  for (const name in list) total.set(name, (total.get(name) ?? 0n) + millisOf(list[name]));
  return total;
}

function raiseTo(total: Millis, other: Millis): void {
  for (const [name, value] of other) if (value >= (total.get(name) ?? 0n)) total.set(name, value);
}

/** The most that the containers need at once: while an init container runs, or when all the others do. */
export function containerTotals(spec: PodSpec, side: keyof ResourceRequirements): Millis {
  const running: Millis = new Map();
  const peak: Millis = new Map();
  for (const container of spec.initContainers ?? []) {
    raiseTo(
      peak,
      add(isSidecar(container) ? running : new Map(running), container.resources?.[side]),
    );
  }
  for (const container of spec.containers ?? []) add(running, container.resources?.[side]);
  raiseTo(running, peak);
  return running;
}

/** The pod's requests or limits, with pod-level resources and overhead. */
export function podTotals(spec: PodSpec, side: keyof ResourceRequirements): Millis {
  const total = containerTotals(spec, side);
  const own = spec.resources?.[side];
  for (const name in own) if (isPodLevelResource(name)) total.set(name, millisOf(own[name]));
  if (!spec.overhead) return total;
  const overhead = Object.entries(spec.overhead).filter(
    ([name]) => side === 'requests' || total.get(name),
  );
  return add(total, Object.fromEntries(overhead));
}

function toAmounts(millis: Millis): Map<string, number> {
  const amounts = new Map<string, number>();
  for (const [name, value] of millis) amounts.set(name, toAmount(name, value));
  return amounts;
}

export const amountsOf = (list: ResourceList | undefined): Amounts =>
  toAmounts(add(new Map(), list));

/** What a pod takes of its node, one of the node's `pods` included. */
export const podRequests = (spec: PodSpec): Amounts =>
  toAmounts(podTotals(spec, 'requests')).set('pods', 1);

export type Side = 'requests' | 'limits';
