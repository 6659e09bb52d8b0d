// The node selector and the required node affinity.
import type { Cluster } from '../../cluster/cluster';
import type { NodeInfo } from '../../cluster/nodes';
import { acceptsValue, formatRequirement } from '../../model/selectors';
import { listOf, showValue } from '../../model/words';
import type { Constraint, Demand, NewNodeAnswer, PodCheck } from '../constraint';
import { COST } from '../cost';
import { Trail, type FailureFields, type IdWith } from '../failure';
import {
  namesNodes,
  NODE_AFFINITY_PATH,
  nodeTermsOf,
  selectorRequirementsOf,
  type NodeRequirement,
  type NodeTerm,
  type PodWithSelectors,
} from './requirements';

type LabelId = IdWith<'selector', string> | IdWith<'node-affinity'>;

export interface LabelFailure
  extends FailureFields<'label', LabelId>, Omit<NodeRequirement, 'from'> {
  from: NodeRequirement['from'] | 'emptyTerm';
}

export function constraintOfRequirement({ from, requirement }: NodeRequirement): LabelId {
  if (from === 'nodeSelector') return { name: 'selector', subject: requirement.key };
  return { name: 'node-affinity' };
}

function failureOf(written: NodeRequirement): LabelFailure {
  const { requirement, from, path, addedBy } = written;
  const constraint = constraintOfRequirement(written);
  return { kind: 'label', requirement, from, path, addedBy, constraint, lasting: true };
}

function failuresOfTerm({ path, requirements }: NodeTerm): LabelFailure[] {
  if (requirements.length > 0) return requirements.map(failureOf);
  // No label has the empty key, so no node meets this.
  const requirement = { key: '', operator: 'Exists' };
  const constraint = { name: 'node-affinity' } as const;
  return [{ kind: 'label', from: 'emptyTerm', requirement, constraint, path, lasting: true }];
}

interface LabelTest {
  failure: LabelFailure;
  holds: (node: NodeInfo) => boolean;
}

function testOf(failure: LabelFailure, { columns }: Cluster): LabelTest {
  const { from, requirement } = failure;
  if (from !== 'matchFields') return { failure, holds: columns.test(requirement) };
  return { failure, holds: ({ name }) => acceptsValue(requirement, name) };
}

const ALL_MET: readonly LabelTest[] = [];

/** The term with the fewest unmet requirements, or no tests if one term is met. */
function nearestTerm(terms: readonly LabelTest[][], node: NodeInfo): readonly LabelTest[] {
  let nearest = ALL_MET;
  let fewest = Infinity;
  for (const term of terms) {
    let unmet = 0;
    for (const { failure, holds } of term) {
      if (!holds(node)) unmet += failure.from === 'emptyTerm' ? Number.MAX_SAFE_INTEGER : 1;
    }
    if (unmet === 0) return ALL_MET;
    if (unmet >= fewest) continue;
    nearest = term;
    fewest = unmet;
  }
  return nearest;
}

/** Narrows a new node's labels by each requirement that it can meet, and fails the others. */
function meetAll(before: NewNodeAnswer, tests: readonly LabelTest[]): NewNodeAnswer {
  let { space } = before;
  const failures = [...before.failures];
  for (const { failure } of tests) {
    const { from, requirement } = failure;
    if (from === 'emptyTerm' || namesNodes(failure)) failures.push(failure);
    if (from === 'emptyTerm' || from === 'matchFields') continue;
    const narrowed = space.narrow(requirement);
    if (narrowed) space = narrowed;
    else failures.push({ advice: space.template.adviseLabel?.(requirement), ...failure });
  }
  return { space, failures };
}

function describe(tests: readonly LabelTest[]): string {
  const texts = tests.map(({ failure: { from, requirement } }) =>
    from === 'emptyTerm' ? 'nothing' : formatRequirement(requirement),
  );
  return texts.join(', ');
}

/** Nothing if one of them reads the node's name. */
function labelsReadBy(tests: readonly LabelTest[]): string[] | undefined {
  if (tests.some(({ failure }) => failure.from === 'matchFields')) return undefined;
  return [...new Set(tests.map(({ failure }) => failure.requirement.key))];
}

function checkFor(pod: PodWithSelectors, cluster: Cluster): PodCheck | undefined {
  const toTest = (failure: LabelFailure): LabelTest => testOf(failure, cluster);
  const selectors = selectorRequirementsOf(pod).map(failureOf).map(toTest);
  const terms = nodeTermsOf(pod).map((term) => failuresOfTerm(term).map(toTest));
  if (selectors.length + terms.length === 0) return undefined;

  const demands = selectors.map((test): Demand => {
    const { constraint, path } = test.failure;
    return { id: constraint, label: describe([test]), path };
  });
  if (terms.length > 0) {
    const label = listOf(terms.map(describe), 2, 'or');
    demands.push({ id: { name: 'node-affinity' }, label, path: NODE_AFFINITY_PATH });
  }
  return {
    demands,
    onNode(node, trail) {
      for (const { failure, holds } of selectors) if (!holds(node)) trail = trail.with(failure);
      for (const { failure, holds } of nearestTerm(terms, node)) {
        if (!holds(node)) trail = trail.with(failure);
      }
      return trail;
    },
    labelsRead: labelsReadBy([...selectors, ...terms.flat()]),
    onNewNode(space) {
      const selected = meetAll({ space, failures: [] }, selectors);
      return terms.length === 0 ? [selected] : terms.map((term) => meetAll(selected, term));
    },
  };
}

/** Tells the nodes that meet the pod's node selector and required node affinity. */
export function selectionBy(pod: PodWithSelectors, cluster: Cluster): (node: NodeInfo) => boolean {
  const check = checkFor(pod, cluster);
  const passed = new Trail();
  return (node) => !check || check.onNode(node, passed) === passed;
}

export const nodeAffinity: Constraint<LabelFailure> = {
  checkedByKubelet: true,
  prepare: ({ pod }, view) => checkFor(pod, view.cluster),
  schedulerReasons: () => ["node(s) didn't match Pod's node affinity/selector"],
  phrase({ requirement, from }, facts) {
    if (from === 'emptyTerm') return 'an empty term matches no node';
    if (from === 'matchFields') return `does not match ${formatRequirement(requirement)}`;
    const found = facts.labelValues(requirement.key);
    if (found.length === 0) return `has no ${requirement.key} label`;
    return `${requirement.key} is ${listOf(found.map(showValue), 2, 'or')}`;
  },
  cost: (_failure, _facts, slip) =>
    slip === undefined ? COST.label : COST.slip + slip * COST.lessLikelySlip,
  evictionHelps: false,
  variesByReplica: () => false,
};
