// The values files of one install, and which of them has the last word on a value.
import {
  isAbsent,
  isCollection,
  isRecord,
  sizeOf,
  startsWith,
  textAt,
  valueAt,
} from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { applyFieldEdits } from '../../yaml/edit/steps';
import type { FieldEdit, FieldPart, Location, SourcedObject } from '../../yaml/source';
import { differences, movedEdit, type Change } from '../changes';
import { presentPart } from '../documents';
import type { Texts } from '../texts';
import type { Chart } from './chart';
import type { UnknownLayer } from './installation';
import { mergeLayers, stackLayers, type StackedValues } from './layer-stack';
import type { GivenValues } from './layers';
import { parameterPath } from './parameters';

const isEmpty = (value: unknown): boolean =>
  isAbsent(value) || value === '' || (isCollection(value) && sizeOf(value) === 0);

const valueIn = ({ document, prefix }: StackedValues, path: FieldPath): unknown =>
  startsWith(path, prefix) ? valueAt(document.value, path.slice(prefix.length)) : undefined;

export class Values {
  /** The person's own, highest precedence first. */
  readonly layers: StackedValues[];
  /** Of the person's own layers and, once the chart has been rendered, as helm merged them all. */
  merged: unknown;
  private readonly all: StackedValues[];
  private readonly unknowns: { layer: UnknownLayer; above: Set<SourcedObject> }[];

  constructor(chart: Chart | undefined, given: readonly GivenValues[], texts: Texts) {
    this.all = stackLayers(chart, given, texts);
    this.layers = this.all.filter(({ isDownloaded }) => !isDownloaded);
    this.merged = mergeLayers(this.layers);
    this.unknowns = given.flatMap(({ unknown }, index) => {
      const above = new Set(given.slice(index).flatMap(({ documents }) => documents));
      return unknown ? [{ layer: unknown, above }] : [];
    });
  }

  /** The last word among the layers that can be added to. */
  get top(): StackedValues | undefined {
    return this.layers.find(({ isParameter }) => !isParameter);
  }

  /** The files that set a value, the winner first. Maps are merged, but a list or a text comes whole from one file. */
  setting(path: FieldPath): StackedValues[] {
    const whole = this.wholePart(path);
    const setting = this.all.filter((layer) => valueIn(layer, whole) !== undefined);
    return setting[0]?.isDownloaded ? [] : setting.filter(({ isDownloaded }) => !isDownloaded);
  }

  /** Why a value may be otherwise: values that cannot be seen may set it, and nothing above them does. */
  doubtAbout(path: FieldPath): string | undefined {
    if (this.unknowns.length === 0) return undefined;
    const [winner] = this.setting(path);
    const unknown = this.unknowns.find(({ layer: { name }, above }) => {
      if (path.length > 0 && winner && above.has(winner.document)) return false;
      const own = parameterPath(name ?? '');
      return startsWith(path, own) || (path.length > 0 && startsWith(own, path));
    });
    return unknown && `That may change with the values from ${unknown.layer.origin}.`;
  }

  /** For a label of a default selector: the person's selector into which helm merged it. */
  mergedInto(path: FieldPath): StackedValues | undefined {
    const selector = path.slice(0, -1);
    if (!/node_?Selectors?$/i.test(String(selector.at(-1)))) return undefined;
    const winner = this.all.find((layer) => valueIn(layer, path) !== undefined);
    const own = this.layers.find((layer) => isRecord(valueIn(layer, selector)));
    const isAbove = own && (!winner || this.all.indexOf(own) < this.all.indexOf(winner));
    return isAbove && !winner?.isGiven && valueAt(this.merged, path) !== undefined
      ? own
      : undefined;
  }

  /** Whether a dependency's condition, or else its tags, leave it on. `prefix` is that of the chart that lists it. */
  enables(dependency: unknown, prefix: FieldPath): boolean {
    const flags = (paths: FieldPath[]) =>
      paths.flatMap((path) => {
        const value = this.all
          .map((layer) => valueIn(layer, path))
          .find((each) => each !== undefined);
        return typeof value === 'boolean' ? [value] : [];
      });
    const tags = valueAt(dependency, ['tags']);
    const [condition] = flags(
      textAt(dependency, 'condition')
        ?.split(',')
        .map((path) => [...prefix, ...path.trim().split('.')]) ?? [],
    );
    const tagged = flags(Array.isArray(tags) ? tags.map((tag) => ['tags', String(tag)]) : []);
    return condition ?? (tagged.length === 0 || tagged.includes(true));
  }

  locate(path: FieldPath, part?: FieldPart): Location | undefined {
    const written = ({ document, prefix }: StackedValues) =>
      valueAt(document.value, this.wholePart(path).slice(prefix.length));
    const setting = this.setting(path);
    // An empty map changes nothing of those beneath it.
    const counting = setting.filter(
      (layer) => !isRecord(written(layer)) || !isEmpty(written(layer)),
    );
    const [winner, ...losers] = setting.some((layer) => !isEmpty(written(layer)))
      ? counting
      : setting;
    const into = this.mergedInto(path);
    const selector = into?.document.locate(path.slice(into.prefix.length, -1), 'key');
    const caveat = `Helm merged this default of the chart into your selector; to drop it, set ${String(path.at(-1))} to null there.`;
    if (!winner) return selector && { ...selector, caveat };
    const location = winner.document.locate(path.slice(winner.prefix.length), part);
    if (selector)
      return { ...location, caveat, related: [{ ...selector, message: 'Your selector' }] };
    const message = isRecord(valueAt(this.merged, path))
      ? 'Merged with this'
      : 'Overrides this value';
    const others = losers
      .filter((layer) => !isEmpty(written(layer)))
      .map(({ document, prefix }) => {
        const { file, start, end } = document.locate(this.wholePart(path).slice(prefix.length));
        return { file, start, end, message };
      });
    return { ...location, related: [...(location.related ?? []), ...others] };
  }

  /**
   * The ways to make an edit, whose paths start at the top chart's values: what exists is changed where it is written,
   * and what is new goes to `home`. `block` is the value that the template reads.
   */
  changes(edit: FieldEdit, block: FieldPath, home: StackedValues | undefined): Change[][] {
    const whole = this.wholePart(edit.path);
    const isNew =
      edit.op === 'append'
        ? isEmpty(valueAt(this.merged, whole))
        : edit.op === 'set' && valueAt(this.merged, whole) === undefined;
    const [winner] = this.setting(edit.path);
    const outranks = (layer: StackedValues) =>
      !winner || this.layers.indexOf(layer) <= this.layers.indexOf(winner);
    const into = this.mergedInto(edit.path);
    const above = [into, home, this.top].find(
      (layer) => layer && !layer.isParameter && layer.prefix.length === 0 && outranks(layer),
    );
    const [inPlace, override] = [
      winner && this.inPlace(edit, block, winner),
      above && this.override(edit, block, above),
    ];
    // What one install needs does not belong in the defaults of every install.
    const isOwnAddition = edit.op === 'append' && above?.isGiven && !winner?.isGiven;
    if (into && override) return [override];
    return (isNew || isOwnAddition ? [override, inPlace] : [inPlace, override]).filter(
      (changes) => changes !== undefined,
    );
  }

  private inPlace(
    edit: FieldEdit,
    block: FieldPath,
    { document, prefix, isGiven }: StackedValues,
  ): Change[] | undefined {
    const own = movedEdit(edit, (path) =>
      startsWith(path, prefix) ? path.slice(prefix.length) : undefined,
    );
    if (!own) return undefined;
    const ownBlock = block.slice(prefix.length);
    const before = valueAt(document.value, ownBlock);
    // A chart's defaults list what can be set, so an emptied block stays.
    const isEmptied =
      !isGiven &&
      isCollection(before) &&
      valueAt(applyFieldEdits(document.value, [own]) ?? document.value, ownBlock) === undefined;
    return [
      {
        document,
        edit:
          isEmptied && own.op === 'remove'
            ? { op: 'set', path: ownBlock, value: Array.isArray(before) ? [] : {} }
            : own,
      },
    ];
  }

  /** Helm deletes a key that a later file sets to null. */
  private override(
    edit: FieldEdit,
    block: FieldPath,
    { document }: StackedValues,
  ): Change[] | undefined {
    let after = applyFieldEdits(this.merged, [edit]);
    const before = valueAt(this.merged, block);
    if (after && isCollection(before) && valueAt(after, block) === undefined) {
      after = applyFieldEdits(this.merged, [
        { op: 'set', path: block, value: Array.isArray(before) ? [] : {} },
      ]);
    }
    if (!after) return undefined;
    return differences(this.merged, after, true).map((change) => ({
      document,
      edit: { op: 'set', path: change.path, value: change.op === 'remove' ? null : change.value },
    }));
  }

  private wholePart(path: FieldPath): FieldPath {
    const list = path.findIndex((step) => typeof step === 'number');
    const upToList = list < 0 ? path : path.slice(0, list);
    const present = presentPart(this.merged, upToList);
    return typeof valueAt(this.merged, present) === 'string' && valueAt(this.merged, present) !== ''
      ? present
      : upToList;
  }
}
