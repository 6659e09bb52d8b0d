// Checks a pod against the nodes that a pool would add, with the constraints that check real ones.
import type { FreshNodes } from '../cluster/new-nodes/fresh-nodes';
import { spaceOf, type LabelSpace } from '../cluster/new-nodes/label-space';
import type { NodeTemplate } from '../cluster/new-nodes/node-template';
import {
  anyNewNode,
  type AdmittedPod,
  type Ceiling,
  type Growth,
  type MachineAnswer,
  type NewNodeAnswer,
  type SureRoom,
} from '../constraints/constraint';
import { labelRequirementsOf } from '../constraints/node-affinity/requirements';
import type { Unknown } from '../constraints/unknown';
import { lazily, mostOf } from '../model/collections';
import type { Amounts } from '../model/requests';
import { takesPod } from './candidate';
import { freshNodesIn } from './new-node-daemons';
import type { Pool, PoolFit, PreparedPod } from './supply';

export interface TemplateFit extends PoolFit {
  /** What the node could be like, once for each way in which the pod fits. */
  spaces: readonly LabelSpace[];
  freshNodes: readonly FreshNodes[];
  perNode: number;
  /** Nothing that is known keeps the pod off, but this may. */
  unknown?: Unknown;
}

/** One way in which a new node could be: its labels, and its machines with their DaemonSets. */
interface Answer extends MachineAnswer {
  space: LabelSpace;
  nodes: FreshNodes;
}

// Each field is named, since spreading would take most of the time of a keystroke with dozens of pools.
function followedBy(earlier: NewNodeAnswer, later: NewNodeAnswer): NewNodeAnswer {
  return {
    space: later.space,
    failures: earlier.failures.concat(later.failures),
    room: Math.min(earlier.room ?? Infinity, later.room ?? Infinity),
    unknown: earlier.unknown ?? later.unknown,
  };
}

/** One answer for each way in which a new node's labels could meet the pod's demands. */
function answersByLabels(whole: LabelSpace, { checks, capacityOf }: PreparedPod): NewNodeAnswer[] {
  let answers = anyNewNode(whole);
  for (const check of checks) {
    if (check.onNewNode === anyNewNode) continue;
    const narrower: NewNodeAnswer[] = [];
    for (const earlier of answers)
      for (const later of check.onNewNode(earlier.space, capacityOf))
        narrower.push(followedBy(earlier, later));
    answers = narrower;
  }
  return answers;
}

function answerOn(nodes: FreshNodes, byLabels: NewNodeAnswer, { checks }: PreparedPod): Answer {
  const { space, failures, room, unknown } = byLabels;
  const answer: Answer = { space, nodes, failures, room, unknown };
  for (const check of checks) {
    const later = check.onFreshNodes?.(nodes);
    if (!later) continue;
    answer.failures = answer.failures.concat(later.failures);
    answer.room = Math.min(answer.room ?? Infinity, later.room ?? Infinity);
    answer.unknown ??= later.unknown;
    answer.machines = later.machines ?? answer.machines;
    answer.distance = later.distance ?? answer.distance;
    answer.sureRoom = later.sureRoom ?? answer.sureRoom;
  }
  return answer;
}

function answersFor(whole: LabelSpace, prepared: PreparedPod): Answer[] {
  const daemons = whole.template.isOpen ? [] : prepared.daemons;
  const answers: Answer[] = [];
  for (const byLabels of answersByLabels(whole, prepared))
    for (const nodes of freshNodesIn(byLabels.space, daemons))
      answers.push(answerOn(nodes, byLabels, prepared));
  return answers;
}

/** The pool's labels, also under the other names by which the pod asks for them. */
function labelsOf(space: LabelSpace, pod: AdmittedPod): Pick<Pool, 'labels' | 'openLabels'> {
  let labels = space.listed;
  const openLabels = new Set<string>();
  for (const key of labelRequirementsOf(pod).map(({ requirement }) => requirement.key)) {
    const values = space.listed.get(space.keyOf(key));
    if (values && !labels.has(key)) labels = new Map(labels).set(key, values);
    if (!values && !space.range(key).values) openLabels.add(key);
  }
  return { labels, openLabels };
}

function largestOf(answers: readonly Answer[], { requests }: AdmittedPod): Amounts {
  const requested = [...requests.keys()].filter((resource) => requests.get(resource));
  const largest = new Map<string, number>();
  for (const resource of new Set(['cpu', 'memory', ...requested])) {
    const capacities = answers.flatMap(({ nodes, machines = [] }) =>
      machines.map((machine) => nodes.leftOn(machine, resource)),
    );
    const isKnown = capacities.length > 0 && capacities.every(({ most }) => most < Infinity);
    const amount = mostOf(capacities, ({ sure, most }) => sure || most);
    if (isKnown) largest.set(resource, amount);
  }
  return largest;
}

function surestOf(answers: readonly Answer[]): SureRoom | undefined {
  const rooms = answers.flatMap(({ sureRoom, room = Infinity, unknown }) =>
    sureRoom && !unknown ? { ...sureRoom, pods: Math.min(room, sureRoom.pods) } : [],
  );
  return rooms.sort((a, b) => b.pods - a.pods)[0];
}

function isNearer(a: Answer, b: Answer): boolean {
  const faultsOf = ({ failures, unknown }: Answer): number => failures.length + (unknown ? 0.5 : 0);
  return (faultsOf(a) - faultsOf(b) || (a.distance ?? 0) - (b.distance ?? 0)) < 0;
}

/** Judges the pod on one new node. The room is unlimited if it fits: the pool applies its limits. */
export function fitTemplate(template: NodeTemplate, prepared: PreparedPod): TemplateFit {
  const { kind, name, selector, taints } = template;
  const { pod } = prepared;
  const whole = spaceOf(template);
  const answers = answersFor(whole, prepared);
  const nearest = answers.reduce((best, each) => (isNearer(each, best) ? each : best));
  const { failures, unknown } = nearest;
  const taking = answers.filter(takesPod);
  const best = taking.length > 0 ? taking : [nearest];
  const { labels, openLabels } = labelsOf(whole, pod);
  const largest = lazily(() => largestOf(best, pod));
  return {
    pool: { kind, name, selector, taints, labels, openLabels, largest },
    failures,
    room: failures.length === 0 ? Infinity : 0,
    spaces: [...new Set(taking.map(({ space }) => space))],
    freshNodes: taking.map(({ nodes }) => nodes),
    perNode: mostOf(best, ({ room = Infinity }) => room),
    surePerNode: surestOf(taking),
    unknown,
  };
}

/** Whether nodes of which only this much is known could take the pod. */
export const couldTake = (template: NodeTemplate, prepared: PreparedPod): boolean =>
  answersFor(spaceOf(template), prepared).some(takesPod);

/** The lowest cap below the number of replicas, given the new nodes that take the pod. */
export function ceilingOver(
  fits: readonly TemplateFit[],
  prepared: PreparedPod,
): Ceiling | undefined {
  if (fits.length === 0) return undefined;
  const growth: Growth = {
    spaces: fits.flatMap(({ spaces }) => spaces),
    perNode: mostOf(fits, ({ perNode }) => perNode),
    capacityOf: prepared.capacityOf,
  };
  const ceilings = prepared.checks
    .flatMap((check) => check.ceilings?.(growth) ?? [])
    .filter(({ replicas }) => replicas < prepared.workload.replicas)
    .sort((a, b) => a.replicas - b.replicas);
  return ceilings.find(({ unknown }) => !unknown) ?? ceilings[0];
}
