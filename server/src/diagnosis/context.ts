import type { ClusterView } from '../cluster/view';
import type { WorkloadReading } from '../manifest/reading';
import type { FieldPath, Workload } from '../model/workload';
import type { Judgement } from '../scheduler/judgement';
import type { DuplicateKey } from '../yaml/source';

/** What can be known without a cluster. */
export interface ManifestContext {
  reading: WorkloadReading;
  workload: Workload;
  duplicateKeys: readonly DuplicateKey[];
  /** The object's path for a path in the pod: `inPod('spec', 'tolerations')`. */
  inPod: (...podPath: FieldPath) => FieldPath;
}

export interface ClusterContext extends ManifestContext {
  view: ClusterView;
  judgement: Judgement;
  /** The namespace is not written in the manifest, so a message that rests on it must name it. */
  namespaceAssumed: boolean;
  /** For `oncePerContext` alone. A copy of a context does not own its answers. */
  memos?: { owner: ClusterContext; answers: Map<unknown, unknown> };
}

/** The answers are kept on the context, since V8 frees the values of a WeakMap only in a full collection. */
export function oncePerContext<T>(
  compute: (context: ClusterContext) => T,
): (context: ClusterContext) => T {
  return (context) => {
    if (context.memos?.owner !== context) context.memos = { owner: context, answers: new Map() };
    const { answers } = context.memos;
    if (!answers.has(compute)) answers.set(compute, compute(context));
    return answers.get(compute) as T;
  };
}
