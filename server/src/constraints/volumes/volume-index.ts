import type { NodeInfo } from '../../cluster/nodes';
import { entryIn } from '../../model/collections';
import type { NodeSelectorTerm, PersistentVolume } from '../../model/objects';
import { labelOf, matchesRequirement } from '../../model/selectors';

const NONE: readonly never[] = [];

export const termsOf = (volume: PersistentVolume): NodeSelectorTerm[] | undefined =>
  volume.spec?.nodeAffinity?.required?.nodeSelectorTerms;

function holds({ matchExpressions, matchFields }: NodeSelectorTerm, node: NodeInfo): boolean {
  for (const requirement of matchExpressions ?? NONE)
    if (!matchesRequirement(requirement, node.labels)) return false;
  return Boolean(matchExpressions?.length || matchFields?.length);
}

/** Upstream checks a volume's affinity against labels alone, so `matchFields` always holds. */
export function reaches(volume: PersistentVolume, node: NodeInfo): boolean {
  const terms = termsOf(volume);
  for (const term of terms ?? NONE) if (holds(term, node)) return true;
  return !terms;
}

/** Volumes filed under the node labels that they require, since a cluster may have one for each of its nodes. */
export class VolumeIndex {
  /** Each list holds rising positions in `volumes`. */
  private readonly anywhere: number[] = [];
  private readonly byLabel: { key: string; byValue: Map<string, number[]> }[] = [];
  /** The positions of the volumes that ask for more than the label under which they are filed. */
  private readonly demanding = new Set<number>();
  /** By `NodeInfo.index`. */
  private readonly listsByNode: ({ node: NodeInfo; lists: number[][] } | undefined)[] = [];

  /** `volumes` are in order of preference. */
  constructor(private readonly volumes: readonly PersistentVolume[]) {
    for (const [position, volume] of volumes.entries()) {
      for (const { matchExpressions } of termsOf(volume) ?? [{}]) {
        const needed = matchExpressions?.find(({ operator }) => operator === 'In');
        if (!needed || matchExpressions?.length !== 1 || needed.values?.includes(''))
          this.demanding.add(position);
        if (!needed) this.anywhere.push(position);
        else
          for (const value of needed.values ?? NONE) this.listFor(needed.key, value).push(position);
      }
    }
  }

  /** The best volume that the node reaches and that is not spoken for. */
  pick(
    node: NodeInfo,
    isTaken: (volume: PersistentVolume) => boolean,
  ): PersistentVolume | undefined {
    let best = this.volumes.length;
    for (const positions of this.listsOf(node))
      best = Math.min(best, this.firstIn(positions, node, isTaken));
    return best < this.volumes.length ? this.volumes[best] : undefined;
  }

  private listsOf(node: NodeInfo): number[][] {
    const known = this.listsByNode[node.index];
    if (known?.node === node) return known.lists;
    const labelled = this.byLabel.map(
      ({ key, byValue }) => byValue.get(labelOf(node.labels, key) ?? '') ?? [],
    );
    const lists = [this.anywhere, ...labelled].filter(({ length }) => length > 0);
    this.listsByNode[node.index] = { node, lists };
    return lists;
  }

  private firstIn(
    positions: readonly number[],
    node: NodeInfo,
    isTaken: (volume: PersistentVolume) => boolean,
  ): number {
    for (const position of positions) {
      const volume = this.volumes[position];
      if (!volume || isTaken(volume)) continue;
      if (!this.demanding.has(position) || reaches(volume, node)) return position;
    }
    return this.volumes.length;
  }

  private listFor(key: string, value: string): number[] {
    const known = this.byLabel.find((each) => each.key === key);
    const entry = known ?? { key, byValue: new Map<string, number[]>() };
    if (!known) this.byLabel.push(entry);
    return entryIn(entry.byValue, value, () => []);
  }
}
