// Matches a pod against the nodes that a pool would add.
import type { Requirement } from '../../cluster/objects';
import { formatAmount } from '../../cluster/quantity';
import { untolerated } from '../../cluster/taints';
import type { ClusterView } from '../../cluster/view';
import type { Failure } from '../../scheduler/failure';
import { requiredNodeTerms } from '../../scheduler/filters/node-affinity';
import type { Demand, Doubt, PoolFit } from '../../scheduler/supply';
import { NODE_TERMS_PATH, selectorEntries, termEntries, type Selection } from './labels';
import { LabelSpace, type Machine, type NodeTemplate } from './node-template';
import { meetNeighbours, onePerNode } from './topology';

export interface TemplateFit extends PoolFit {
  /** What the node could be like, once for each way in which the pod fits. */
  spaces: readonly LabelSpace[];
  /** The machines that may be large enough. */
  machines: readonly Machine[];
  /** The most pods that one node would take. */
  perNode: number;
  /** Nothing that is known keeps the pod off, but something unknown may. */
  doubt?: Doubt;
}

/** What one platform has for a pod. */
export interface Offering {
  fits: readonly TemplateFit[];
  doubts: readonly Doubt[];
}

export const NO_OFFERING: Offering = { fits: [], doubts: [] };

export interface Attempt {
  space: LabelSpace;
  failures: readonly Failure[];
}

const CONTAINERS = ['spec', 'containers'];

export const poolFailure = (why: string, lasting: boolean, advice?: string): Failure => ({ kind: 'pool', why, constraint: 'pool', path: [], lasting, advice });

export const failing = (fit: TemplateFit, ...more: Failure[]): TemplateFit => (more.length === 0 ? fit : { ...fit, failures: [...fit.failures, ...more], room: 0 });

/** Lowers the room, and says why where people will see it. */
export function limitedTo(fit: TemplateFit, room: number, limit: string): TemplateFit {
  if (fit.failures.length > 0 || room >= fit.room) return fit;
  return { ...fit, room, pool: { ...fit.pool, note: `${limit} leaves room for ${room} of these pods` } };
}

function meetLabels({ space, failures }: Attempt, selections: readonly Selection[]): Attempt {
  const unmet = selections.flatMap(({ requirement, path, from }): Failure[] => {
    const narrowed = space.narrow(requirement);
    space = narrowed ?? space;
    if (narrowed) return [];
    const constraint = from === 'nodeSelector' ? `selector:${requirement.key}` : 'node-affinity';
    return [{ kind: 'label', requirement, from, constraint, path, lasting: true, advice: space.template.adviseLabel?.(requirement) }];
  });
  return { space, failures: [...failures, ...unmet] };
}

/** One attempt for each required term, since any of them will do. */
function meetNodeAffinity(attempt: Attempt, { pod: { spec } }: Demand): Attempt[] {
  const terms = requiredNodeTerms(spec);
  if (!terms?.length) return [attempt];
  return termEntries(spec).map((entries, index) => {
    const { space, failures } = meetLabels(attempt, entries);
    const fields = terms[index]?.matchFields ?? [];
    const blame = { kind: 'label', constraint: 'node-affinity', lasting: true } as const;
    const more = fields.flatMap((requirement, position): Failure[] =>
      (requirement.operator === 'In' ? [{ ...blame, requirement, from: 'matchFields', path: [...NODE_TERMS_PATH, index, 'matchFields', position] }] : []));
    if (entries.length + fields.length === 0) more.push({ ...blame, requirement: { key: '', operator: '' }, from: 'emptyTerm', path: [...NODE_TERMS_PATH, index] });
    return { space, failures: [...failures, ...more] };
  });
}

const narrowAll = (space: LabelSpace, requirements: readonly Requirement[]): LabelSpace | undefined =>
  requirements.reduce<LabelSpace | undefined>((narrowed, requirement) => narrowed?.narrow(requirement), space);

/** Azure's disk driver gives a volume without a zone the empty one. */
const tiesToNodes = ({ values }: Requirement): boolean => !values?.includes('');

function meetVolumes({ space, failures }: Attempt, { volumes }: Demand): Attempt {
  const unmet = volumes.flatMap(({ claim, path, terms }): Failure[] => {
    const narrowed = terms.filter(({ matchFields = [] }) => matchFields.every(({ operator }) => operator !== 'In'))
      .map(({ matchExpressions = [] }) => narrowAll(space, matchExpressions.filter(tiesToNodes))).find(Boolean);
    space = narrowed ?? space;
    if (narrowed) return [];
    const unmetHere = terms[0]?.matchExpressions?.find((requirement) => !new LabelSpace(space.template).narrow(requirement));
    const advice = unmetHere && space.template.adviseLabel?.(unmetHere);
    return [{ kind: 'volume', claim, problem: 'node-affinity', constraint: `volume:${claim}`, path, lasting: true, advice }];
  });
  return { space, failures: [...failures, ...unmet] };
}

const requestsOf = ({ pod }: Demand): [string, number][] => [...pod.requests].filter(([, wanted]) => wanted > 0);

function meetResources({ space, failures }: Attempt, demand: Demand): Attempt & Pick<TemplateFit, 'machines' | 'doubt'> {
  const { template, machines } = space;
  const requests = requestsOf(demand);
  const shortOf = (bound: 'sure' | 'most'): [string, number][] => machines
    .map((machine) => requests.filter(([resource, wanted]) => wanted > machine.offers(resource)[bound]))
    .reduce((fewest, short) => (short.length < fewest.length ? short : fewest), machines.length > 0 ? requests : []);
  const unmet = shortOf('most').map(([resource, wanted]): Failure =>
    ({ kind: 'resource', resource, wanted, constraint: `resource:${resource}`, path: CONTAINERS, lasting: true, advice: template.adviseResource?.(resource) }));
  const unsure = shortOf('sure').map(([resource, wanted]) => `${formatAmount(resource, wanted)} ${resource}`).join(' and ');
  return {
    space,
    failures: [...failures, ...unmet],
    machines: machines.filter((machine) => requests.every(([resource, wanted]) => wanted <= machine.offers(resource).most)),
    doubt: unsure ? { message: `It is not known whether a new node of ${template.kind} ${template.name} would have ${unsure} to give.`, path: CONTAINERS } : undefined,
  };
}

function largestOf(machines: readonly Machine[], demand: Demand): Map<string, number> {
  const resources = new Set(['cpu', 'memory', ...requestsOf(demand).map(([resource]) => resource)]);
  return new Map([...resources].flatMap((resource) => {
    const offers = machines.map((machine) => machine.offers(resource));
    const known = offers.length > 0 && offers.every(({ most }) => most < Infinity);
    return known ? [[resource, offers.reduce((largest, { sure, most }) => Math.max(largest, sure || most), 0)] as const] : [];
  }));
}

function podsPerNode(machines: readonly Machine[], demand: Demand): number {
  const on = (machine: Machine): number => Math.min(...requestsOf(demand).map(([resource, wanted]) => Math.floor(machine.offers(resource).most / wanted)));
  return machines.reduce((most, machine) => Math.max(most, on(machine)), 0);
}

/** Judges the pod on one new node. The room is unlimited if it fits; the pool's limits are for the caller to apply. */
export function fitTemplate(template: NodeTemplate, demand: Demand, view: ClusterView): TemplateFit {
  const { kind, name, selector, taints } = template;
  const { spec, injectedSelectors } = demand.pod;
  const whole = new LabelSpace(template);
  const tainted = untolerated(taints, spec.tolerations)
    .map((taint): Failure => ({ kind: 'taint', taint, constraint: 'taints', path: ['spec', 'tolerations'], lasting: true }));
  const selectors = selectorEntries(spec).map((entry) => ({ ...entry, path: injectedSelectors.get(entry.requirement.key)?.path ?? entry.path }));
  const attempts = meetNodeAffinity(meetLabels({ space: whole, failures: tainted }, selectors), demand)
    .map((attempt) => meetResources(meetNeighbours(meetVolumes(attempt, demand), demand, view), demand));
  const distance = ({ failures, doubt }: (typeof attempts)[number]): number => failures.length + (doubt ? 0.5 : 0);
  const { space, failures, machines, doubt } = attempts.reduce((nearest, attempt) => (distance(attempt) < distance(nearest) ? attempt : nearest));
  return {
    pool: { kind, name, selector, taints, labels: whole.listed(), largest: largestOf(space.machines, demand) },
    failures,
    room: failures.length === 0 ? Infinity : 0,
    spaces: attempts.filter((attempt) => attempt.failures.length === 0).map((attempt) => attempt.space),
    machines,
    perNode: Math.min(podsPerNode(machines, demand), onePerNode(demand, view) ? 1 : Infinity),
    doubt,
  };
}

/** Whether nodes of which only this much is known could take the pod. */
export const couldTake = (template: NodeTemplate, demand: Demand, view: ClusterView): boolean => fitTemplate(template, demand, view).failures.length === 0;
