import { entryIn, once } from '../../model/collections';
import type { Requirement } from '../../model/objects';
import { canonicalKey } from '../../model/well-known-labels';
import {
  allows,
  intersect,
  isPossible,
  listsSame,
  NEW_NAME,
  NO_LABEL,
  rangeOf,
  type LabelRange,
} from './label-range';
import type { Machine } from './machine';
import { withSettings } from './node-settings';
import type { NodeTemplate } from './node-template';

const MOST_REMEMBERED = 32;
/** Every pool is asked about the same ones. */
const idsOfRequirements = new WeakMap<Requirement, string>();

/** Nothing unless every machine's name settles the label. */
function valuesNamedBy(machines: readonly Machine[], key: string): string[] | undefined {
  const values = new Set<string>();
  for (const { labels, settles } of machines) {
    const value = labels?.[key];
    if (value !== undefined) values.add(value);
    else if (!settles?.has(key)) return undefined;
  }
  return machines.length > 0 ? [...values] : undefined;
}

/** The labels that a template's node could have, once narrowed by what a pod asks for. */
export class LabelSpace {
  /** Most keystrokes leave a pod's requirements as they were. */
  private readonly narrower = new Map<string, LabelSpace | undefined>();
  private cachedMachines: readonly Machine[] | undefined;
  private cachedLabels: ReadonlyMap<string, readonly string[]> | undefined;
  /** A pool's thousand machines share most of their labels' values. */
  private readonly allowing = once((key: string) => {
    const range = this.range(key);
    return once((value: string) => allows(range, value));
  });
  private readonly isOptional = once((key: string) => this.range(key).optional === true);

  constructor(
    readonly template: NodeTemplate,
    private readonly narrowed: ReadonlyMap<string, LabelRange> = new Map(),
  ) {}

  get machines(): readonly Machine[] {
    this.cachedMachines ??= this.template
      .machines(this)
      .map((machine) => withSettings(machine, this.template));
    return this.cachedMachines;
  }

  range(written: string): LabelRange {
    const key = this.keyOf(written);
    return (
      this.narrowed.get(key) ??
      this.template.ranges.get(key) ??
      this.template.otherLabel?.(key) ??
      NO_LABEL
    );
  }

  /** Whether a machine with these labels could be one of its nodes. */
  suits({ labels = {}, settles }: Pick<Machine, 'labels' | 'settles'>): boolean {
    for (const key in labels) if (!this.allowing(key)(labels[key] ?? '')) return false;
    for (const key of settles ?? []) if (!(key in labels) && !this.isOptional(key)) return false;
    return true;
  }

  /** Undefined when no node could meet the requirement too. */
  narrow(requirement: Requirement): LabelSpace | undefined {
    const id = entryIn(idsOfRequirements, requirement, () => JSON.stringify(requirement));
    if (!this.narrower.has(id)) {
      if (this.narrower.size >= MOST_REMEMBERED) this.narrower.clear();
      this.narrower.set(id, this.meet(requirement));
    }
    return this.narrower.get(id);
  }

  private meet(requirement: Requirement): LabelSpace | undefined {
    const before = this.range(requirement.key);
    const range = intersect(before, rangeOf(requirement));
    if (!isPossible(range)) return undefined;
    // A new space would list its thousand machines again.
    if (listsSame(before, range)) return this.machines.length > 0 ? this : undefined;
    const space = new LabelSpace(
      this.template,
      new Map(this.narrowed).set(this.keyOf(requirement.key), range),
    );
    return space.machines.length > 0 ? space : undefined;
  }

  /** The labels whose possible values can be listed, from the pool's own words or from the names of its machines. */
  get listed(): ReadonlyMap<string, readonly string[]> {
    if (this.cachedLabels) return this.cachedLabels;
    const { machines } = this;
    const entries = [...this.template.ranges].flatMap(([key, range]) => {
      const values = valuesNamedBy(machines, key) ?? range.values;
      return range !== NEW_NAME && values?.length ? [[key, values] as const] : [];
    });
    this.cachedLabels = new Map(entries);
    return this.cachedLabels;
  }

  keyOf(written: string): string {
    return this.template.literal ? written : canonicalKey(written);
  }
}

const wholeSpaces = new WeakMap<NodeTemplate, LabelSpace>();

/** A template's labels before any pod narrows them. One instance serves all pods, so that its machines are worked out once. */
export function spaceOf(template: NodeTemplate): LabelSpace {
  const space = wholeSpaces.get(template) ?? new LabelSpace(template);
  wholeSpaces.set(template, space);
  return space;
}
