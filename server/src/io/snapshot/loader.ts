import type { Cluster } from '../../cluster/cluster';
import { onlyAccompaniesPods } from '../../cluster/kinds';
import type { Node, Pod } from '../../model/objects';
import { isRecord, type Fields } from '../../model/values';
import { cloudObjects } from './cloud';
import type { CloudObject } from './cloud-objects';
import { FileCoverage } from './file-coverage';
import { isPodGroup, loadPodGroup } from './saved-pods';
import { cutShort, SnapshotError } from './snapshot-error';
import { ALL_KINDS, isSaved, loadHeader, type Origin } from './saved-format';
import type { Sink } from './sink';

const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
const isListKind = (kind: unknown): kind is string =>
  typeof kind === 'string' && kind.endsWith('List');

/** The API server leaves `kind` and `apiVersion` off the items of a list such as NodeList. */
function typeOfItems({ apiVersion, kind }: Fields): Fields | undefined {
  return isListKind(kind) && kind !== 'List'
    ? { apiVersion, kind: kind.slice(0, -'List'.length) }
    : undefined;
}

function typeByShape({ spec, status }: Fields): Fields | undefined {
  if (fieldsOf(spec).containers) return { kind: 'Pod' };
  return fieldsOf(status).allocatable || fieldsOf(status).nodeInfo ? { kind: 'Node' } : undefined;
}

/** Skipping a `kind: node` as unrelated would read the file as a smaller cluster. */
function throwIfMisspelt(kind: unknown): void {
  const letters =
    typeof kind === 'string'
      ? kind.normalize('NFKC').replace(/[\s.]/g, '').toLowerCase()
      : undefined;
  const meant = ALL_KINDS.find((known) => known !== kind && known.toLowerCase() === letters);
  if (meant && !onlyAccompaniesPods(meant))
    throw new SnapshotError(`has an object whose kind is a misspelling of ${meant}`);
}

/** Puts one file's documents into the cluster, and refuses those that show the file to be incomplete. */
export class Loader implements Sink {
  /** The file holds Kubernetes objects, though perhaps none that placement reads. */
  sawKubernetes = false;
  /** The file says something about where pods can run, if only that there are no nodes. */
  isUseful = false;
  sawNode = false;
  /** Set if the file is a saved snapshot. */
  origin: Origin | undefined;
  readonly describedPods: Pod[] = [];
  readonly coverage = new FileCoverage();

  private head: Fields | undefined;
  private itemCount = 0;
  /** Items whose kind will be told by the list's own, which comes after them. */
  private untyped: Fields[] = [];
  private readonly unfinishedLists = new Set<string>();
  private sawWholeNode = false;
  private endsInPartOfNode = false;

  constructor(private readonly cluster: Cluster) {}

  beginList(head: Fields): void {
    isSaved(head);
    this.head = head;
  }

  item(value: unknown): void {
    this.itemCount += 1;
    if (Array.isArray(value)) for (const item of value) this.item(item);
    if (!isRecord(value)) return;
    if (isPodGroup(value, isSaved(this.head ?? {}))) loadPodGroup(this.cluster, value);
    else if (Array.isArray(value.items)) this.addWholeList(value, value.items);
    else this.add(value, this.head && typeOfItems(this.head));
  }

  document(value: unknown, isClosed: boolean): void {
    const fields = fieldsOf(value);
    const saved = isSaved(fields);
    // A list in flow style comes whole, with no head before its items.
    if (saved && Array.isArray(fields.items)) this.head ??= fields;
    if (saved || this.head || isListKind(fields.kind) || 'items' in fields)
      this.endList(value, saved, isClosed);
    else this.addSingle(fields);
    if (saved) this.origin = loadHeader(this.cluster, fields);
    const lastField = Object.keys(fields).at(-1);
    if (isClosed || (isListKind(fields.kind) && lastField !== 'items'))
      this.endsInPartOfNode = false;
    this.head = undefined;
    this.itemCount = 0;
    this.untyped = [];
  }

  described(node: Node, pods: Pod[]): void {
    this.upsert(node);
    this.endsInPartOfNode = false;
    for (const pod of pods) this.describedPods.push(pod);
  }

  end(): void {
    if (this.unfinishedLists.size > 0) throw cutShort('it holds only the first pages of a list');
    if (this.endsInPartOfNode)
      throw cutShort('its last node stops before its allocatable resources');
  }

  private endList(list: unknown, saved: boolean, isClosed: boolean): void {
    const fields = fieldsOf(list);
    // Items in flow style were not handed over one by one.
    if (Array.isArray(fields.items)) for (const item of fields.items) this.item(item);
    if (isListKind(fields.kind)) {
      // An empty list is written `items: []`, so a bare `items:` at the end has lost them.
      const endsAtItems =
        !isClosed && !this.head && fields.items === null && Object.keys(fields).at(-1) === 'items';
      if (!('items' in fields) || endsAtItems) throw cutShort('a list has no items');
      if (fieldsOf(fields.metadata).continue) this.unfinishedLists.add(fields.kind);
      else this.unfinishedLists.delete(fields.kind);
    } else if (!isClosed && 'apiVersion' in fields && !('metadata' in fields)) {
      throw cutShort('a list stops before the "kind: List" that ends it');
    }
    const type = typeOfItems(fields);
    if (type) for (const item of this.untyped) this.add(item, type);
    if (isListKind(fields.kind) && !this.unfinishedLists.has(fields.kind))
      this.coverage.addList(fields.kind, this.itemCount === 0);
    if (saved || (this.itemCount === 0 && (isListKind(fields.kind) || Array.isArray(list))))
      this.markUseful();
  }

  private markUseful(): void {
    this.sawKubernetes = true;
    this.isUseful = true;
  }

  private addWholeList(list: Fields, items: unknown[]): void {
    for (const item of items) if (isRecord(item)) this.add(item, typeOfItems(list));
    if (items.length === 0 && isListKind(list.kind)) this.markUseful();
  }

  private addSingle(object: Fields): void {
    const { kind, status } = object;
    if (kind === 'Status' && status === 'Failure')
      throw new SnapshotError('holds an error from the API server');
    if (kind === 'Table') throw new SnapshotError('is a table, which shows no labels or taints');
    if (/^apiVersion(,kind)?$/.test(Object.keys(object).join()))
      throw cutShort('an object stops before its metadata');
    this.add(object, undefined);
  }

  private add(object: Fields, typeOfList: Fields | undefined): void {
    const declared = cloudObjects(object);
    if (declared) {
      this.markUseful();
      for (const cloudObject of declared) this.addDescribed(cloudObject);
      return;
    }
    const type = typeof object.kind === 'string' ? undefined : (typeOfList ?? typeByShape(object));
    if (type) this.upsert({ ...object, ...type });
    else if (typeof object.kind === 'string') this.upsert(object);
    else if (isRecord(object.metadata)) this.untyped.push(object);
  }

  /** Auto Mode's built-in NodePools are not all that there may be, and the cluster's own copy says more. */
  private addDescribed(object: CloudObject): void {
    if (object.kind !== 'NodePool') this.upsert(object);
    else if (!this.cluster.get('NodePool', object.metadata.name)) this.cluster.upsert(object);
  }

  private upsert(object: object): void {
    const { apiVersion = 'v1', kind: named, metadata, status } = object as Fields;
    if (named === 'Node' && apiVersion === 'v1' && typeof fieldsOf(metadata).name !== 'string')
      throw cutShort('a node has no name');
    this.sawKubernetes ||= isRecord(metadata);
    const kind = this.cluster.upsert(object);
    const { allocatable, nodeInfo } = fieldsOf(status);
    const isWholeNode = kind === 'Node' && (fieldsOf(allocatable).pods ?? nodeInfo) !== undefined;
    // A node written by hand may have no status, but one from kubectl, or beside whole ones, has lost it.
    this.endsInPartOfNode =
      kind === 'Node' &&
      !isWholeNode &&
      (this.sawWholeNode || fieldsOf(metadata).creationTimestamp !== undefined);
    this.sawWholeNode ||= isWholeNode;
    // A saved snapshot says itself what was read.
    if (!isSaved(this.head ?? {})) this.coverage.addObject(kind, fieldsOf(metadata).namespace);
    if (!kind) return throwIfMisspelt(named);
    this.isUseful ||= !onlyAccompaniesPods(kind);
    this.sawNode ||= kind === 'Node';
  }
}
