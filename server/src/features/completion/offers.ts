// What the cluster has to offer for each kind of field, best first.
import type { Cluster } from '../../cluster/cluster';
import type { StoredKind } from '../../cluster/kinds';
import { nodesByLabel } from '../../cluster/label-index';
import type { ClusterView } from '../../cluster/view';
import { defaultStorageClass } from '../../constraints/volumes/storage-classes';
import { RENAMED_LABELS } from '../../diagnosis/label-corrections';
import { taintUses, type TaintUse } from '../../diagnosis/taint-uses';
import { poolName } from '../../diagnosis/wording';
import type { Labels, Taint, Toleration } from '../../model/objects';
import { formatAmount } from '../../model/quantity';
import { isExtendedResource } from '../../model/requests';
import { labelOf } from '../../model/selectors';
import { formatTaint, tolerates, tolerationFor } from '../../model/taints';
import { HOSTNAME_LABEL, REGION_LABEL, ZONE_LABEL } from '../../model/well-known-labels';
import { listOf, plural, showValue } from '../../model/words';
import { SYSTEM_PRIORITY_CLASSES } from '../../scheduler/admission/classes';
import type { Pool } from '../../scheduler/supply';
import { poolsForAnyPod, worthTolerating } from '../growing-pools';

export interface Offer {
  text: string;
  /** Asked only of the offers that are shown. */
  detail(): string;
  /** Inserted in place of `text`. */
  toleration?: Toleration;
}

type Holders = Pick<TaintUse, 'nodeCount' | 'pools'>;

const TOPOLOGY_KEYS = [ZONE_LABEL, HOSTNAME_LABEL, REGION_LABEL];

const joined = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join('; ');
const heldBy = ({ nodeCount, pools }: Holders): string =>
  joined(
    nodeCount > 0 && plural(nodeCount, 'node'),
    pools.length > 0 && `on demand: ${listOf(pools.map(poolName), 2)}`,
  );

/** Sums up the holders of equal texts, and puts the commonest first. */
function tally(entries: Iterable<readonly [text: string, holders: Holders]>): [string, Holders][] {
  const sums = new Map<string, Holders>();
  for (const [text, holders] of entries) {
    const sum = sums.get(text);
    sums.set(
      text,
      sum
        ? {
            nodeCount: sum.nodeCount + holders.nodeCount,
            pools: [...new Set([...sum.pools, ...holders.pools])],
          }
        : holders,
    );
  }
  return [...sums].sort(
    ([a, first], [b, second]) => second.nodeCount - first.nodeCount || (a < b ? -1 : 1),
  );
}

const counted = (entries: Iterable<readonly [string, Holders]>): Offer[] =>
  tally(entries).map(([text, holders]) => ({ text, detail: () => heldBy(holders) }));
const onNodes = (text: string, nodeCount: number): [string, Holders] => [
  text,
  { nodeCount, pools: [] },
];
const inPool = (text: string, pool: Pool): [string, Holders] => [
  text,
  { nodeCount: 0, pools: [pool] },
];

function keyCounts(cluster: Cluster): [string, Holders][] {
  return [...cluster.memo(nodesByLabel)].map(([key, values]) =>
    onNodes(
      key,
      [...values.values()].reduce((sum, { length }) => sum + length, 0),
    ),
  );
}

function labelKeys(
  view: ClusterView,
  rank: (key: string, values: number, holders: Holders) => number,
  more: (values: string[]) => string,
): Offer[] {
  const index = view.cluster.memo(nodesByLabel);
  const pools = poolsForAnyPod(view);
  return tally([
    ...view.cluster.memo(keyCounts),
    ...pools.flatMap((pool) => [...pool.labels.keys()].map((key) => inPool(key, pool))),
  ])
    .map(([key, holders]) => ({
      key,
      holders,
      rank: RENAMED_LABELS.has(key) ? 9 : rank(key, index.get(key)?.size ?? 0, holders),
    }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ key, holders }) => ({
      text: key,
      detail: () =>
        joined(
          heldBy(holders),
          more([
            ...new Set([
              ...(index.get(key)?.keys() ?? []),
              ...pools.flatMap(({ labels }) => labels.get(key) ?? []),
            ]),
          ]),
          RENAMED_LABELS.has(key) && 'deprecated',
        ),
    }));
}

/** The keys that tell nodes apart come before those that all nodes share or that name one node. */
export const nodeLabelKeys = (view: ClusterView): Offer[] =>
  labelKeys(
    view,
    (key, values, { nodeCount }) => {
      if (key === HOSTNAME_LABEL) return 1;
      const tellsNodesApart = values > 1 || nodeCount < view.cluster.nodes.length;
      return tellsNodesApart ? 0 : 2;
    },
    (values) =>
      values.length > 3 ? plural(values.length, 'value') : values.map(showValue).join(', '),
  );

export const topologyKeys = (view: ClusterView): Offer[] =>
  labelKeys(
    view,
    (key, values) => {
      if (TOPOLOGY_KEYS.includes(key)) return TOPOLOGY_KEYS.indexOf(key);
      return values > 1 ? 3 : 4;
    },
    (values) => plural(values.length, 'domain'),
  );

export const nodeLabelValues = (view: ClusterView, key: string): Offer[] =>
  counted([
    ...[...(view.cluster.memo(nodesByLabel).get(key) ?? [])].map(([value, { length }]) =>
      onNodes(value, length),
    ),
    ...poolsForAnyPod(view).flatMap((pool) =>
      (pool.labels.get(key) ?? []).map((value) => inPool(value, pool)),
    ),
  ]);

/** The keys of pods' labels or, given a key, its values. `own` are the labels of the pod being written. */
export function podLabels(view: ClusterView, own: Labels, key?: string): Offer[] {
  const textsOf = (labels: Labels): string[] => {
    if (key === undefined) return Object.keys(labels);
    const value = labelOf(labels, key);
    return value === undefined ? [] : [value];
  };
  const pods = new Map<string, number>();
  const add = (labels: Labels, count: number): void =>
    textsOf(labels).forEach((text) => pods.set(text, (pods.get(text) ?? 0) + count));
  add(own, 0);
  for (const { namespace = view.namespace, template } of view.declared.workloads({}))
    if (namespace === view.namespace) add(template.metadata.labels ?? {}, 0);
  for (const group of view.cluster.pods.matching({}, view.namespace))
    add(group.labels, view.cluster.pods.podsOf(group).size);
  const owned = new Set(textsOf(own));
  return [...pods]
    .sort(
      ([a, first], [b, second]) => Number(owned.has(b)) - Number(owned.has(a)) || second - first,
    )
    .map(([text, count]) => ({
      text,
      detail: () =>
        joined(
          owned.has(text) && 'this pod',
          count > 0 && `${plural(count, 'pod')} in ${view.namespace}`,
        ) || 'declared',
    }));
}

function lastingTaints(view: ClusterView): TaintUse[] {
  const isWorthIt = worthTolerating(view);
  return taintUses(view.cluster, poolsForAnyPod(view)).filter(({ taint }) => isWorthIt(taint));
}

export const wholeTolerations = (view: ClusterView, written: readonly Toleration[]): Offer[] =>
  lastingTaints(view)
    .filter(({ taint }) => !written.some((toleration) => tolerates(toleration, taint)))
    .map(({ taint, nodeCount, pools }) => ({
      text: formatTaint(taint),
      detail: () =>
        `Tolerate the taint of ${listOf([...(nodeCount > 0 ? [plural(nodeCount, 'node')] : []), ...pools.map(poolName)])}`,
      toleration: tolerationFor(taint),
    }));

/** One field of the taints that have this key. */
export const taintField = (
  view: ClusterView,
  field: keyof Taint,
  key: string | undefined,
): Offer[] =>
  counted(
    lastingTaints(view)
      .filter(({ taint }) => taint[field] && (field === 'key' || !key || taint.key === key))
      .map((use) => [use.taint[field] ?? '', use] as const),
  );

function devicesOf({ nodes }: Cluster): Map<string, { nodeCount: number; most: number }> {
  const devices = new Map<string, { nodeCount: number; most: number }>();
  for (const { allocatable } of nodes) {
    for (const [name, amount] of allocatable) {
      if (amount === 0 || !(isExtendedResource(name) || name.startsWith('hugepages-'))) continue;
      const { nodeCount = 0, most = 0 } = devices.get(name) ?? {};
      devices.set(name, { nodeCount: nodeCount + 1, most: Math.max(most, amount) });
    }
  }
  return devices;
}

export function extendedResources(view: ClusterView): Offer[] {
  const devices = view.cluster.memo(devicesOf);
  const namesOf = ({ kind, name, largest }: Pool): string[] =>
    [
      ...[...(largest?.() ?? [])].filter(([, amount]) => amount > 0).map(([resource]) => resource),
      ...Object.keys((kind === 'NodePool' && view.get(kind, name)?.spec?.limits) || {}),
    ].filter(isExtendedResource);
  const inPools = poolsForAnyPod(view).flatMap((pool) =>
    namesOf(pool).map((name) => inPool(name, pool)),
  );
  return tally([
    ...[...devices].map(([name, { nodeCount }]) => onNodes(name, nodeCount)),
    ...inPools,
  ]).map(([text, holders]) => ({
    text,
    detail: () =>
      joined(
        heldBy(holders),
        devices.has(text) && `up to ${formatAmount(text, devices.get(text)?.most ?? 0)} on one`,
      ),
  }));
}

export const nodesByName = ({ cluster }: ClusterView): Offer[] =>
  cluster.nodes.map(({ name, pool, labels, cordoned }) => ({
    text: name,
    detail: () =>
      joined(pool?.value, labelOf(labels, ZONE_LABEL), cordoned && 'cordoned') || 'node',
  }));

export function named<K extends StoredKind>(
  view: ClusterView,
  kind: K,
  detail: (object: ReturnType<typeof view.list<K>>[number]) => string,
): Offer[] {
  return view
    .list(kind)
    .map((object) => ({
      text: object.metadata.name,
      detail: () =>
        joined(
          detail(object),
          view.isNew(kind, object.metadata.name) && 'declared, not in the cluster yet',
        ) || kind,
    }));
}

export const runtimeClasses = (view: ClusterView): Offer[] =>
  named(view, 'RuntimeClass', ({ scheduling }) => {
    const selector = Object.entries(scheduling?.nodeSelector ?? {});
    return plural(
      view.cluster.nodes.filter(({ labels }) =>
        selector.every(([key, value]) => labelOf(labels, key) === value),
      ).length,
      'node',
    );
  });

export const serviceAccounts = (view: ClusterView): Offer[] =>
  named(view, 'ServiceAccount', () => '');

export const priorityClasses = (view: ClusterView): Offer[] => [
  ...named(view, 'PriorityClass', ({ value = 0, globalDefault }) =>
    joined(`priority ${value}`, globalDefault && 'default'),
  ),
  ...SYSTEM_PRIORITY_CLASSES.filter(
    ({ metadata }) => !view.get('PriorityClass', metadata.name),
  ).map(({ metadata, value }) => ({ text: metadata.name, detail: () => `priority ${value}` })),
];

export function storageClasses(view: ClusterView): Offer[] {
  const byDefault = defaultStorageClass(view);
  return named(view, 'StorageClass', (each) =>
    joined(each === byDefault && 'default', each.provisioner),
  );
}

export const claims = (view: ClusterView): Offer[] =>
  named(view, 'PersistentVolumeClaim', ({ spec, status }) =>
    joined(status?.phase, spec?.resources?.requests?.storage, spec?.storageClassName),
  );
