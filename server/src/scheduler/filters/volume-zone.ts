import type { NodeInfo } from '../../cluster/nodes';
import type { PersistentVolume } from '../../cluster/objects';
import { labelOf } from '../../cluster/selectors';

const TOPOLOGY_LABELS = ['zone', 'region'].flatMap((name) => [`topology.kubernetes.io/${name}`, `failure-domain.beta.kubernetes.io/${name}`]);
const currentName = (key: string): string => key.replace('failure-domain.beta.', 'topology.');

/** The zones and regions that a volume's labels allow. Several are joined by two underscores. */
export function zonesOf({ metadata: { labels } }: PersistentVolume): { key: string; currentKey: string; values: string[] }[] {
  return TOPOLOGY_LABELS.flatMap((key) => {
    const values = labelOf(labels, key)?.split('__').map((value) => value.trim());
    return values && !values.includes('') ? [{ key, currentKey: currentName(key), values }] : [];
  });
}

/** A node with no topology label at all is taken to be in every zone. */
export function isInZones(zones: ReturnType<typeof zonesOf>, { labels }: NodeInfo): boolean {
  return zones.every(({ key, currentKey, values }) => values.includes(labelOf(labels, key) ?? labelOf(labels, currentKey) ?? ''))
    || TOPOLOGY_LABELS.every((key) => labelOf(labels, key) === undefined);
}
