import { entryIn, once } from '../../model/collections';
import type { Taint } from '../../model/objects';
import { formatTaint, isSystemTaint, isTemporaryTaint, untolerated } from '../../model/taints';
import type { Constraint, PodCheck, PodToPlace } from '../constraint';
import { COST } from '../cost';
import type { FailureFields, IdWith } from '../failure';

export interface TaintFailure extends FailureFields<'taint', IdWith<'taints'>> {
  taint: Taint;
}

export const TOLERATIONS_PATH = ['spec', 'tolerations'];
export const UNTOLERATED_REASON = 'node(s) had untolerated taint(s)';

export function taintFailure(taint: Taint, lasting: boolean): TaintFailure {
  return { kind: 'taint', taint, constraint: { name: 'taints' }, path: TOLERATIONS_PATH, lasting };
}

/** Whether a node's taint goes by itself, so that tolerating it is no cure. */
export function isPassingTaint(taint: Taint, startupTaintKeys: ReadonlySet<string>): boolean {
  return isTemporaryTaint(taint) || startupTaintKeys.has(taint.key);
}

function prepare({ pod, startupTaintKeys }: PodToPlace): PodCheck {
  const { tolerations, nodeName: pinnedTo } = pod.spec;
  const blocking = (all: readonly Taint[]): Taint[] => {
    const unmet = untolerated(all, tolerations);
    // The kubelet, which alone judges a pod with a nodeName, heeds only NoExecute.
    return pinnedTo ? unmet.filter(({ effect }) => effect === 'NoExecute') : unmet;
  };
  const failuresByTaint = new Map<string, TaintFailure>();
  const failureFor = (taint: Taint): TaintFailure =>
    entryIn(failuresByTaint, formatTaint(taint), () =>
      taintFailure(taint, !isPassingTaint(taint, startupTaintKeys)),
    );
  const failuresAmong = once((all: readonly Taint[]) => blocking(all).map(failureFor));
  return {
    demands: [{ id: { name: 'taints' }, label: 'taints tolerated', path: TOLERATIONS_PATH }],
    onNode(node, trail) {
      if (node.taints.length === 0 || node.forOnePod) return trail;
      for (const failure of failuresAmong(node.taints)) trail = trail.with(failure);
      return trail;
    },
    labelsRead: [],
    onNewNode(space) {
      const failures = blocking(space.template.taints).map((taint) => taintFailure(taint, true));
      return [{ space, failures }];
    },
  };
}

export const taints: Constraint<TaintFailure> = {
  checkedByKubelet: true,
  prepare,
  schedulerReasons: () => [UNTOLERATED_REASON],
  phrase: ({ taint, lasting }) =>
    `${lasting ? 'untolerated' : 'temporary'} taint ${formatTaint(taint)}`,
  cost({ taint, lasting }, _facts, slip) {
    if (!lasting) return COST.unwell;
    if (slip !== undefined) return COST.taken;
    return isSystemTaint(taint) ? COST.systemTaint : COST.taint;
  },
  evictionHelps: false,
  variesByReplica: () => false,
};
