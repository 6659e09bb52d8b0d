// Schedlint's own snapshot format, which docs/snapshots.md describes. Every later release must open what this writes.
import type { Cluster } from '../../cluster/cluster';
import { isOwnerKind, KINDS, type ClusterKind } from '../../cluster/kinds';
import { markLaterKindsUnread } from '../../cluster/later-kinds';
import { project, projectStrings } from '../../cluster/projection';
import { sortedBy } from '../../model/collections';
import { isRecord } from '../../model/values';
import { podGroupTexts } from './saved-pods';
import { SAVE_AGAIN, SnapshotError } from './snapshot-error';

const FORMAT = 'schedlint-snapshot';
const FORMAT_VERSION = 2;

/** When and where a cluster was read. */
export interface Origin {
  takenAt?: string;
  /** The kubeconfig context. */
  context?: string;
  /** The names of the files that were read. */
  files?: string[];
  /** The context's namespace. */
  namespace?: string;
  kubeVersion?: string;
  apiVersions?: string[];
}
const ORIGIN = {
  takenAt: 'string',
  context: 'string',
  files: ['string'],
  namespace: 'string',
  kubeVersion: 'string',
  apiVersions: ['string'],
} as const;

export const ALL_KINDS = Object.keys(KINDS) as ClusterKind[];
const isKind = (name: unknown): name is ClusterKind =>
  typeof name === 'string' && Object.hasOwn(KINDS, name);

/** Whether these are the fields of a saved snapshot. Throws if it is one that this release cannot read. */
export function isSaved({ format, formatVersion }: Record<string, unknown>): boolean {
  if (format !== FORMAT) return false;
  // Version 1 is version 2 without the `varies` of a group of pods.
  if (formatVersion === undefined || formatVersion === 1 || formatVersion === FORMAT_VERSION)
    return true;
  if (typeof formatVersion !== 'number' || formatVersion < FORMAT_VERSION)
    throw new SnapshotError('has no valid formatVersion', SAVE_AGAIN);
  const predicate = `has format version ${formatVersion}, which is newer than the version ${FORMAT_VERSION} that this release reads`;
  throw new SnapshotError(predicate, 'Update Schedlint to open it.');
}

/** Marks what the snapshot says was read, and returns where it came from. */
export function loadHeader(cluster: Cluster, header: Record<string, unknown>): Origin {
  const { formatVersion, read, readInNamespaces, unread } = header;
  if (formatVersion === undefined || !Array.isArray(read) || !('items' in header))
    throw new SnapshotError('lacks its formatVersion, read or items', SAVE_AGAIN);
  for (const kind of read.filter(isKind)) cluster.coverage.markRead(kind);
  for (const kind of ALL_KINDS) {
    const namespaces = project(isRecord(readInNamespaces) ? readInNamespaces[kind] : undefined, [
      'string',
    ]) as string[] | undefined;
    for (const namespace of namespaces ?? []) cluster.coverage.markRead(kind, namespace);
    const reason = projectStrings(unread)?.[kind];
    if (reason) cluster.coverage.markUnread(kind, reason);
  }
  const mentioned = [...(read as unknown[]), ...Object.keys(projectStrings(unread) ?? {})];
  const origin = project(header, ORIGIN) as Origin;
  if (header.context) markLaterKindsUnread(cluster.coverage, mentioned, origin.apiVersions);
  const hasPods = read.includes('Pod') || (isRecord(readInNamespaces) && 'Pod' in readInNamespaces);
  if (hasPods && header.podConstraints !== true) cluster.coverage.hasPodConstraints = false;
  return origin;
}

function headerOf({ coverage }: Cluster, origin: Origin, kinds: ClusterKind[]): object {
  const partly = kinds.filter(
    (kind) => !coverage.covers(kind) && coverage.namespacesOf(kind).length > 0,
  );
  const whyUnread = (kind: ClusterKind): string | undefined =>
    kinds.includes(kind) ? coverage.whyUnread(kind) : 'left out of the snapshot';
  const { apiVersions, ...where } = project(origin, ORIGIN) as Origin;
  return {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    ...where,
    read: kinds.filter((kind) => coverage.covers(kind)).sort(),
    readInNamespaces: Object.fromEntries(
      partly.sort().map((kind) => [kind, coverage.namespacesOf(kind).sort()]),
    ),
    unread: Object.fromEntries(ALL_KINDS.toSorted().map((kind) => [kind, whyUnread(kind)])),
    podConstraints: coverage.hasPodConstraints,
    apiVersions: apiVersions?.sort(),
  };
}

/** The file's text in pieces. The cluster is looked at once, before the first, so it may change while they are written. */
export function* savedText(cluster: Cluster, origin: Origin, withPods: boolean): Generator<string> {
  const kinds = ALL_KINDS.filter((kind) => withPods || (kind !== 'Pod' && !isOwnerKind(kind)));
  const header = JSON.stringify(headerOf(cluster, origin, kinds), undefined, 2);
  const objects = kinds
    .filter((kind) => kind !== 'Pod')
    .sort()
    .flatMap((kind) =>
      sortedBy(
        cluster.list(kind),
        ({ metadata }) => `${metadata.namespace ?? ''} ${metadata.name}`,
      ),
    );
  const groups = withPods ? podGroupTexts(cluster) : [];

  yield `${header.slice(0, -2)},\n  "items": [`;
  let count = 0;
  const separator = (): string => (count++ > 0 ? ',\n' : '\n');
  for (const object of objects) yield separator() + JSON.stringify(object);
  for (const textOf of groups) yield separator() + textOf();
  yield '\n  ]\n}\n';
}
