// The existing volumes that an unbound claim could take.
import { LRUCache } from 'lru-cache';
import type { Cluster } from '../../cluster/cluster';
import type { ClusterView } from '../../cluster/view';
import { entryIn, groupBy } from '../../model/collections';
import type { PersistentVolume, PersistentVolumeClaim } from '../../model/objects';
import { millisOf } from '../../model/quantity';
import { matchesSelector } from '../../model/selectors';
import { writtenClassOf } from './storage-classes';

export const capacityOfVolume = ({ spec }: PersistentVolume): bigint =>
  millisOf(spec?.capacity?.storage);

export const requestOfClaim = ({ spec }: PersistentVolumeClaim): bigint =>
  millisOf(spec?.resources?.requests?.storage);

export const isFreeVolume = ({ spec, status }: PersistentVolume): boolean =>
  !spec?.claimRef && (status?.phase ?? 'Available') === 'Available';

export function offersModes(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  return (claim.spec?.accessModes ?? []).every((mode) => volume.spec?.accessModes?.includes(mode));
}

interface VolumeSearch {
  byClass: Map<string, PersistentVolume[]>;
  /** By the namespace of the claim that each is kept for. */
  reserved: Map<string | undefined, PersistentVolume[]>;
  found: LRUCache<string, PersistentVolume[]>;
}

const MOST_SEARCHES = 32;

const searchAmong = (volumes: readonly PersistentVolume[]): VolumeSearch => ({
  byClass: groupBy(volumes, (volume) => writtenClassOf(volume) ?? ''),
  reserved: groupBy(volumes, ({ spec }) => spec?.claimRef?.namespace),
  found: new LRUCache({ max: MOST_SEARCHES }),
});

const searchOfCluster = (cluster: Cluster): VolumeSearch =>
  searchAmong(cluster.listIn('PersistentVolume', ''));

// Every replica and every keystroke asks the same of volumes that may number thousands.
const searches = new WeakMap<ClusterView, VolumeSearch>();

function searchIn(view: ClusterView): VolumeSearch {
  if (view.declared.objects('PersistentVolume').length === 0)
    return view.cluster.memo(searchOfCluster);
  return entryIn(searches, view, () => searchAmong(view.list('PersistentVolume')));
}

/** Those that are kept for a claim of the view's namespace. */
export const reservedVolumes = (view: ClusterView): readonly PersistentVolume[] =>
  searchIn(view).reserved.get(view.namespace) ?? [];

export const volumesOfClass = (className: string, view: ClusterView): PersistentVolume[] =>
  searchIn(view).byClass.get(className) ?? [];

/** Smallest first. A claim that the pod lists again `isRepeated`, and finds its reserved one taken. */
export function freeVolumesFor(
  claim: PersistentVolumeClaim,
  className: string,
  view: ClusterView,
  isRepeated: boolean,
): PersistentVolume[] {
  const { found } = searchIn(view);
  const { volumeMode = 'Filesystem', selector = {} } = claim.spec ?? {};
  const size = requestOfClaim(claim);
  const suits = (volume: PersistentVolume): boolean =>
    !volume.metadata.deletionTimestamp &&
    (writtenClassOf(volume) ?? '') === className &&
    (volume.spec?.volumeMode ?? 'Filesystem') === volumeMode &&
    capacityOfVolume(volume) >= size;
  const own = reservedVolumes(view).find(
    (volume) => volume.spec?.claimRef?.name === claim.metadata.name && suits(volume),
  );
  if (own && !isRepeated) return [own];

  return entryIn(found, JSON.stringify([className, claim.spec]), () =>
    volumesOfClass(className, view)
      .filter((volume) => isFreeVolume(volume) && suits(volume) && offersModes(volume, claim))
      .filter((volume) => matchesSelector(selector, volume.metadata.labels))
      .map((volume) => ({ volume, capacity: capacityOfVolume(volume) }))
      .sort((a, b) => Number(a.capacity - b.capacity))
      .map(({ volume }) => volume),
  );
}
