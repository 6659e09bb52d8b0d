import { formatAmount, millisOf, toAmount } from '../cluster/quantity';
import type { FieldPath } from '../cluster/workload';
import type { Proposal } from '../manifest/source';
import { containersOf } from '../scheduler/admission/containers';
import type { AdmissionRefusal, Side } from '../scheduler/admission/refusal';
import type { ClusterContext, Fault, Rule } from './rule';
import { lowerTo } from './shared/lower-requests';
import { entryAt, largestQuantity } from './shared/places';
import { inNamespace } from './wording';

type Account = Pick<Fault, 'path' | 'part' | 'message' | 'proposals'>;
const NOUN = { requests: 'request', limits: 'limit' };
const onSide = (path: FieldPath, side: Side): FieldPath => path.with(-2, side);

function setQuantity(path: FieldPath, value: string, { inPod }: ClusterContext, changesIntent: boolean): Proposal {
  return { title: `Set the ${path.at(-1)} ${NOUN[path.at(-2) as Side]} to ${value}`, edits: [{ op: 'set', path: inPod(...path), value }], changesIntent };
}

function badDefault({ clash, resource, found, bound, path }: Extract<AdmissionRefusal, { kind: 'bad-default' }>, context: ClusterContext): Account {
  const place = entryAt(context, path);
  if (clash !== 'default-limit') {
    const what = clash === 'pod-limit' ? `a container a ${resource} limit of ${found}` : `the containers ${resource} requests of ${found} in all`;
    return { ...place, message: `gives ${what}, above the pod's ${bound}`, proposals: () => [setQuantity(path, found, context, true)] };
  }
  const written = containersOf(context.workload.template.spec).find((each) => each.path[1] === path[1] && each.path[2] === path[2]);
  const request = written?.container.resources?.requests?.[resource] ?? found;
  return {
    ...place,
    message: `gives this container a ${resource} limit of ${bound}, below its request of ${found}`,
    proposals: () => [setQuantity(onSide(path, 'limits'), request, context, false), setQuantity(path, bound, context, true)],
  };
}

function outOfBounds({ rule, side, scope, resource, found, bound, path }: Extract<AdmissionRefusal, { kind: 'limit-range' }>, context: ClusterContext): Account {
  const demand = rule === 'ratio' ? `a ${resource} limit of at most ${bound} times its request` : `a ${resource} ${NOUN[side]} of at ${rule === 'min' ? 'least' : 'most'} ${bound}`;
  const message = `wants each ${scope} to have ${demand}, and this one ${found === undefined ? `sets no ${NOUN[side]}` : `has a ${NOUN[side]} of ${found}`}`;
  if (scope === 'pod') {
    const proposals = (): Proposal[] => (rule === 'max' ? lowerTo(toAmount(resource, millisOf(bound)), resource, context, side) : []);
    return { ...(largestQuantity(context, resource, side)?.place ?? entryAt(context, path)), message, proposals };
  }
  const { resources } = containersOf(context.judgement.pod.spec).find((each) => each.path[1] === path[1] && each.path[2] === path[2])?.container ?? {};
  const proposals = (): Proposal[] => {
    if (rule === 'ratio') {
      const allowed = toAmount(resource, (millisOf(resources?.requests?.[resource]) * millisOf(bound)) / 1000n);
      return allowed > 0 ? [setQuantity(onSide(path, 'limits'), formatAmount(resource, allowed), context, true)] : [];
    }
    // The other side has to follow if it would end up on the wrong side of this one.
    const other = side === 'limits' ? 'requests' : 'limits';
    const beyond = millisOf(resources?.[other]?.[resource] ?? bound) - millisOf(bound);
    const own = setQuantity(path, bound, context, true);
    return [(other === 'requests' ? beyond > 0n : beyond < 0n) ? { ...own, edits: [...own.edits, ...setQuantity(onSide(path, other), bound, context, true).edits] } : own];
  };
  return { ...entryAt(context, path), message, proposals };
}

export const limitRange: Rule = {
  id: 'limit-range',
  summary: "The namespace's LimitRange refuses the pod, or fills in a default that makes it invalid.",
  *checkPlacement(context) {
    const reported = new Set<string>();
    for (const refusal of context.judgement.refusals) {
      if (refusal.kind !== 'limit-range' && refusal.kind !== 'bad-default') continue;
      const cause = `${refusal.path.slice(0, 3).join('.')} ${refusal.resource}`;
      if (reported.has(cause)) continue;
      reported.add(cause);
      const account = refusal.kind === 'bad-default' ? badDefault(refusal, context) : outOfBounds(refusal, context);
      yield { ...account, cause, severity: 'error', message: `Admission refuses this pod: ${refusal.by} in ${inNamespace(context)} ${account.message}.` };
    }
  },
};
