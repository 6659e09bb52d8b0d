// The cluster's workloads whose pods are never created, so that nothing of them shows as Pending.
import type { Cluster } from '../../cluster/cluster';
import { OWNER_KINDS } from '../../cluster/kinds';
import type { PodOwner } from '../../cluster/owners';
import type { PodPattern } from '../../cluster/pod-group';
import { NOTHING_DECLARED } from '../../cluster/view';
import { readingWithoutText } from '../../manifest/reading';
import { finish } from '../../model/steps';
import { shell } from '../../model/words';
import { barePod } from '../../model/workload';
import { notChecked } from '../../rules/not-checked';
import { judgeWorkload, type Assessment } from '../judge-workload';
import { isLoud } from '../outcomes';
import type { Target } from '../report';
import type { Cause } from './cause';

export interface RefusedWorkload extends PodOwner, Cause {
  namespace: string;
  pattern: Pick<PodPattern, 'metadata' | 'spec'>;
  /** Of its next pod. */
  assessment: Assessment;
}

const REFUSING_RULES = new Set([
  'admission-conflict',
  'autopilot-refusal',
  'limit-range',
  'missing-class',
  'missing-service-account',
  'pod-security',
  'resource-quota',
]);

function knownRefusal({ verdict, drafts }: Assessment): Cause | undefined {
  if (verdict !== 'rejected') return undefined;
  const first = drafts.find((each) => isLoud(each) && REFUSING_RULES.has(each.rule));
  return first && { rule: first.rule, cause: first.draft.message };
}

export function refusedWorkloads(
  target: Target & { cluster: Cluster },
  isWanted: (owner: PodOwner & { namespace: string }) => boolean,
): RefusedWorkload[] {
  return OWNER_KINDS.flatMap((kind) =>
    target.cluster
      .list(kind)
      .flatMap(({ metadata: { name, namespace = 'default' }, shortfall }) => {
        if (!shortfall || !isWanted({ kind, name, namespace })) return [];
        const { metadata = {}, spec = {} } = shortfall.template ?? {};
        // One more pod, beside those that the owner has.
        const pod = { ...barePod(`${name}-`, { metadata, spec }), namespace };
        const assessment = finish(judgeWorkload(readingWithoutText(pod), target, NOTHING_DECLARED));
        const command = shell`kubectl get ${kind.toLowerCase()} ${name} -n ${namespace} -o yaml`;
        const reported = shortfall.refusedBy && {
          rule: notChecked.id,
          cause: `${shortfall.refusedBy} refuses its pods. \`${command}\` shows why, in its status.`,
        };
        const cause = knownRefusal(assessment) ?? reported;
        return cause
          ? { kind, name, namespace, pattern: { metadata, spec }, assessment, ...cause }
          : [];
      }),
  );
}
