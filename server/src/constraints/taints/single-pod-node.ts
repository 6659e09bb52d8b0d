// A node that was made for one pod takes no other, whatever that tolerates.
import { anyNewNode, type Constraint } from '../constraint';
import { COST } from '../cost';
import type { FailureFields, IdWith } from '../failure';
import { TOLERATIONS_PATH, UNTOLERATED_REASON } from './taints';

export type SinglePodNodeFailure = FailureFields<'single-pod-node', IdWith<'taints'>>;

const FAILURE: SinglePodNodeFailure = {
  kind: 'single-pod-node',
  constraint: { name: 'taints' },
  path: TOLERATIONS_PATH,
  lasting: true,
};

export const singlePodNode: Constraint<SinglePodNodeFailure> = {
  checkedByKubelet: true,
  prepare: () => ({
    demands: [],
    onNode: (node, trail) => (node.forOnePod ? trail.with(FAILURE) : trail),
    labelsRead: [],
    onNewNode: anyNewNode,
  }),
  schedulerReasons: () => [UNTOLERATED_REASON],
  // To call its taint untolerated would invite a toleration, which does not help.
  phrase: () => 'a Fargate node runs only the pod that it was made for',
  cost: () => COST.neverShared,
  evictionHelps: false,
  variesByReplica: () => false,
};
