import { spaceOf, type LabelSpace } from '../../cluster/new-nodes/label-space';
import type { NodeInfo } from '../../cluster/nodes';
import { entryIn, groupBy } from '../../model/collections';
import type { NodeSelectorTerm, PersistentVolume, Requirement } from '../../model/objects';
import { matchesNodeTerm } from '../../model/selectors';
import { formatMillis } from '../../model/quantity';
import { HOSTNAME_LABEL } from '../../model/well-known-labels';
import type { NewNodeAnswer } from '../constraint';
import type { Trail } from '../failure';
import type { Claim } from './claims';
import { volumeFailure, type VolumeFailure } from './volume-failure';
import { reaches, termsOf, VolumeIndex } from './volume-index';
import { isInZones, zonesOfVolume, type VolumeZones } from './zones';

interface BoundClaim {
  volume: PersistentVolume;
  zones: VolumeZones;
  unreachable: VolumeFailure;
  wrongZone: VolumeFailure;
}

interface UnboundClaim {
  claim: Claim;
  failure: VolumeFailure;
  noCapacity: VolumeFailure;
  free: VolumeIndex;
  /** The volume that it would take on the node that was last looked at. */
  chosen: PersistentVolume | undefined;
}

/** More than there are zones. */
const MOST_SEGMENTS_TRIED = 16;

const indexes = new WeakMap<Claim['free'], VolumeIndex>();

function canProvision({ provisionIn }: Claim, node: NodeInfo): boolean {
  if (!provisionIn) return false;
  for (const term of provisionIn) if (matchesNodeTerm(term, node)) return true;
  return provisionIn.length === 0;
}

function hasCapacity({ storage, size }: Claim, node: NodeInfo): boolean {
  return !storage || (storage.byNode[node.index]?.size ?? -1n) >= size;
}

/** The volume that would be made on this node, if the driver's reports tell which nodes reach it. */
function volumeMadeOn(node: NodeInfo, { name, storage }: Claim): PersistentVolume | undefined {
  const matchExpressions = storage?.byNode[node.index]?.requirements;
  if (!matchExpressions?.length) return undefined;
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
  return { kind: 'PersistentVolume', metadata: { name }, spec: { nodeAffinity } };
}

const ANY_NODE: NodeSelectorTerm = {};

/** Azure's disk driver gives a volume without a zone the empty one. */
const tiesToNodes = ({ values }: Requirement): boolean => !values?.includes('');

function narrowByTerm(space: LabelSpace, term: NodeSelectorTerm): LabelSpace | undefined {
  if (term.matchFields?.some(({ operator }) => operator === 'In')) return undefined;
  let narrowed: LabelSpace | undefined = space;
  for (const requirement of term.matchExpressions ?? []) {
    if (tiesToNodes(requirement)) narrowed = narrowed?.narrow(requirement);
  }
  return narrowed;
}

const namesHost = ({ matchExpressions = [] }: NodeSelectorTerm): boolean =>
  matchExpressions.some(
    (each) => each.key === HOSTNAME_LABEL && each.operator === 'In' && tiesToNodes(each),
  );

/** The volumes that a new node might reach, grouped by where they are. There may be a local one on every node. */
function placesOf(volumes: Claim['free']): PersistentVolume[][] {
  const open = volumes.filter((volume) => !termsOf(volume)?.every(namesHost));
  return [...groupBy(open, (volume) => JSON.stringify(termsOf(volume))).values()];
}

const placesForNewNodes = new WeakMap<Claim['free'], PersistentVolume[][]>();

/** Narrows a new node by the first of the terms that it can meet. */
function meetAny(
  { space, failures }: NewNodeAnswer,
  terms: readonly NodeSelectorTerm[],
  failure: VolumeFailure,
): NewNodeAnswer {
  if (terms.includes(ANY_NODE)) return { space, failures };
  for (const term of terms) {
    const narrowed = narrowByTerm(space, term);
    if (narrowed) return { space: narrowed, failures };
  }
  const whole = spaceOf(space.template);
  const beyondPool = terms[0]?.matchExpressions?.find((requirement) => !whole.narrow(requirement));
  const advice = beyondPool && space.template.adviseLabel?.(beyondPool);
  return { space, failures: [...failures, { ...failure, advice }] };
}

/** Storage that belongs to single nodes is reported only once they exist. */
function withCapacity(answer: NewNodeAnswer, { storage, size, path }: Claim): NewNodeAnswer {
  if (!storage || answer.failures.length > 0) return answer;
  for (const segment of storage.segments.slice(0, MOST_SEGMENTS_TRIED)) {
    if (segment.size < size) break;
    const space = narrowByTerm(answer.space, { matchExpressions: segment.requirements });
    if (space) return { ...answer, space };
  }
  const wanted = `${formatMillis('storage', size)} of ${storage.className} storage`;
  return { ...answer, unknown: { path, message: `A new node may or may not have ${wanted}.` } };
}

/** Checks where bound volumes are, and finds volumes for unbound claims, one replica after another. */
export class VolumeBinding {
  private bound: BoundClaim[] = [];
  private unbound: UnboundClaim[] = [];
  private readonly taken = new Set<PersistentVolume>();
  private readonly sharedBindings = new Map<string, PersistentVolume>();

  constructor(private claims: readonly Claim[]) {
    this.useClaims(claims);
  }

  useClaims(claims: readonly Claim[]): void {
    this.claims = claims;
    this.bound = [];
    this.unbound = [];
    for (const claim of claims) {
      const volume = claim.bound ?? this.sharedBindings.get(claim.name);
      if (volume) this.addBound(claim, volume);
      // Upstream looks for two volumes when a pod lists one unbound claim twice.
      else this.addUnbound(claim);
    }
    const rankOf = ({ claim }: UnboundClaim): bigint => (claim.hasNode ? -1n : claim.size);
    this.unbound.sort((a, b) => Number(rankOf(a) - rankOf(b)));
  }

  onNode(node: NodeInfo, trail: Trail): Trail {
    for (const { volume, unreachable } of this.bound) {
      if (!reaches(volume, node)) trail = trail.with(unreachable);
    }
    this.choose(node);
    for (const { claim, failure, noCapacity, chosen } of this.unbound) {
      if (chosen) continue;
      if (!canProvision(claim, node)) trail = trail.with(failure);
      else if (!hasCapacity(claim, node)) trail = trail.with(noCapacity);
    }
    for (const { zones, wrongZone } of this.bound) {
      if (!isInZones(zones, node)) trail = trail.with(wrongZone);
    }
    return trail;
  }

  onNewNode(space: LabelSpace): NewNodeAnswer {
    let answer: NewNodeAnswer = { space, failures: [] };
    for (const { volume, zones, unreachable, wrongZone } of this.bound) {
      const inZones = zones.map(({ currentKey: key, values }) => ({ key, operator: 'In', values }));
      answer = meetAny(answer, termsOf(volume) ?? [ANY_NODE], unreachable);
      answer = meetAny(answer, [{ matchExpressions: inZones }], wrongZone);
    }
    for (const { claim, failure } of this.unbound) {
      const ofFree = this.termsOfFree(claim);
      const ofNew = claim.provisionIn?.length === 0 ? [ANY_NODE] : claim.provisionIn;
      answer = meetAny(answer, [...ofFree, ...(ofNew ?? [])], failure);
    }
    for (const { claim } of this.unbound) answer = withCapacity(answer, claim);
    return answer;
  }

  reserve(node: NodeInfo): void {
    this.choose(node);
    const sharedBefore = this.sharedBindings.size;
    for (const { claim, chosen } of this.unbound) {
      if (chosen) this.taken.add(chosen);
      const volume = claim.shared ? (chosen ?? volumeMadeOn(node, claim)) : undefined;
      if (volume) this.sharedBindings.set(claim.name, volume);
    }
    if (this.sharedBindings.size > sharedBefore) this.useClaims(this.claims);
  }

  release(): void {
    this.taken.clear();
    for (const volume of this.sharedBindings.values()) this.taken.add(volume);
  }

  private addBound(claim: Claim, volume: PersistentVolume): void {
    if (this.bound.some((other) => other.volume === volume)) return;
    this.bound.push({
      volume,
      zones: zonesOfVolume(volume),
      unreachable: volumeFailure(claim, 'node-affinity'),
      wrongZone: volumeFailure(claim, 'zone'),
    });
  }

  private addUnbound(claim: Claim): void {
    this.unbound.push({
      claim,
      failure: volumeFailure(claim, 'no-volume'),
      noCapacity: volumeFailure(claim, 'no-capacity'),
      free: entryIn(indexes, claim.free, () => new VolumeIndex(claim.free)),
      chosen: undefined,
    });
  }

  /** The first stays even if no new node can meet it, since it says what a pool would need. */
  private termsOfFree({ free }: Claim): NodeSelectorTerm[] {
    const isLeft = (volume: PersistentVolume): boolean => !this.taken.has(volume);
    const first = free.find(isLeft);
    const places = entryIn(placesForNewNodes, free, () => placesOf(free));
    const left = places.flatMap((alike) => alike.find(isLeft) ?? []);
    return (first ? [first, ...left] : []).flatMap((volume) => termsOf(volume) ?? [ANY_NODE]);
  }

  /** Smaller claims choose first, and no two take the same volume. */
  private choose(node: NodeInfo): void {
    for (const entry of this.unbound) entry.chosen = undefined;
    for (const entry of this.unbound) entry.chosen = entry.free.pick(node, this.isTaken);
  }

  private readonly isTaken = (volume: PersistentVolume): boolean => {
    for (const { chosen } of this.unbound) if (chosen === volume) return true;
    return this.taken.has(volume);
  };
}
