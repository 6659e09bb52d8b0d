import { CORDON_TAINT, untolerated } from '../../model/taints';
import { anyNewNode, type Constraint } from '../constraint';
import { COST } from '../cost';
import type { FailureFields, IdWith } from '../failure';

export type CordonFailure = FailureFields<'cordoned', IdWith<'cordon'>>;

const FAILURE: CordonFailure = {
  kind: 'cordoned',
  constraint: { name: 'cordon' },
  path: ['spec'],
  lasting: false,
};

export const cordon: Constraint<CordonFailure> = {
  checkedByKubelet: false,
  prepare({ pod }) {
    if (untolerated([CORDON_TAINT], pod.spec.tolerations).length === 0) return undefined;
    return {
      demands: [{ id: FAILURE.constraint, label: 'not cordoned', path: FAILURE.path }],
      onNode: (node, trail) => (node.cordoned ? trail.with(FAILURE) : trail),
      labelsRead: [],
      onNewNode: anyNewNode,
    };
  },
  schedulerReasons: () => ['node(s) were unschedulable'],
  phrase: () => 'cordoned',
  // In a what-if, the cordon is meant to last.
  cost: ({ lasting }) => (lasting ? COST.otherNode : COST.unwell),
  evictionHelps: false,
  variesByReplica: () => false,
};
