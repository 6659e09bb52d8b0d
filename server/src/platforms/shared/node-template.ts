import type { Labels, Requirement, Taint } from '../../cluster/objects';
import { HOSTNAME_LABEL } from '../../cluster/selectors';
import { domainOf, intersect, isPossible, NO_LABEL, type Domain } from './domain';
import { canonicalKey } from './labels';

/** How much of a resource a new node gives to pods: certainly `sure`, and never more than `most`. */
export interface Offer {
  sure: number;
  most: number;
}

export const NONE: Offer = { sure: 0, most: 0 };
export const UNKNOWN: Offer = { sure: 0, most: Infinity };
export const PLENTY: Offer = { sure: Infinity, most: Infinity };

/** One kind of machine that a pool could launch. */
export interface Machine {
  /** The labels that follow from its name. */
  labels?: Labels;
  offers(resource: string): Offer;
}

/** The nodes that a pool would add. */
export interface NodeTemplate {
  kind: string;
  name: string;
  selector?: Labels;
  taints: readonly Taint[];
  domains: ReadonlyMap<string, Domain>;
  /** For a label that `domains` leaves out. By default the node lacks it. */
  otherLabel?(key: string): Domain;
  /** Its labels are those of real nodes, so that a deprecated label does not stand for its successor. */
  literal?: boolean;
  /** The machines that could have these labels; none if the labels contradict each other. */
  machines(labels: LabelSpace): readonly Machine[];
  /** What to change in the pool so that it meets the requirement. */
  adviseLabel?(requirement: Requirement): string | undefined;
  adviseResource?(resource: string): string | undefined;
}

/** The labels that a template's node could have, once narrowed by what a pod asks for. */
export class LabelSpace {
  private cachedMachines: readonly Machine[] | undefined;

  constructor(readonly template: NodeTemplate, private readonly narrowed: ReadonlyMap<string, Domain> = new Map()) {}

  get machines(): readonly Machine[] {
    return (this.cachedMachines ??= this.template.machines(this));
  }

  domain(written: string): Domain {
    const key = this.keyOf(written);
    return this.narrowed.get(key) ?? this.template.domains.get(key) ?? this.template.otherLabel?.(key) ?? NO_LABEL;
  }

  /** Undefined when no node could meet the requirement too. */
  narrow(requirement: Requirement): LabelSpace | undefined {
    const domain = intersect(this.domain(requirement.key), domainOf(requirement));
    if (!isPossible(domain)) return undefined;
    const space = new LabelSpace(this.template, new Map(this.narrowed).set(this.keyOf(requirement.key), domain));
    return space.machines.length > 0 ? space : undefined;
  }

  /** The labels whose possible values can be listed. */
  listed(): Map<string, readonly string[]> {
    const entries = [...this.template.domains].filter(([key]) => key !== HOSTNAME_LABEL);
    return new Map(entries.flatMap(([key, { values }]) => (values?.length ? [[key, values] as const] : [])));
  }

  private keyOf(written: string): string {
    return this.template.literal ? written : canonicalKey(written);
  }
}

const GIB = 2 ** 30;
/** The largest ordinary cloud machines. Larger ones exist, but a pod that needs one is more likely a slip. */
const LARGE_MACHINE: ReadonlyMap<string, number> = new Map([['cpu', 380_000], ['memory', 2800 * GIB], ['pods', 110], ['ephemeral-storage', 4096 * GIB]]);

/** What a machine of unknown size offers. */
export function unsizedOffer(resource: string): Offer {
  const sure = LARGE_MACHINE.get(resource);
  return sure === undefined ? UNKNOWN : { sure, most: Infinity };
}

export const UNSIZED: readonly Machine[] = [{ offers: unsizedOffer }];
