import type { Container } from '../cluster/objects';
import { formatAmount, millisOf } from '../cluster/quantity';
import type { Proposal } from '../manifest/source';
import { containersOf } from '../scheduler/admission/containers';
import type { AdmissionRefusal, Side } from '../scheduler/admission/refusal';
import type { QuotaLimit } from '../scheduler/admission/resource-quota';
import type { ClusterContext, Fault, Rule } from './rule';
import { lowerTo } from './shared/lower-requests';
import { entryAt, largestQuantity, replicasPlace } from './shared/places';
import { inNamespace, listOf, plural } from './wording';

type Usage = Pick<QuotaLimit, 'by' | 'entry' | 'resource' | 'side' | 'wanted' | 'left' | 'hard'>;

function describe({ by, entry, resource, wanted, left, hard }: Usage, context: ClusterContext): string {
  const show = (amount: number): string => formatAmount(resource, amount);
  return `${by} in ${inNamespace(context)} has ${show(left)} of ${show(hard)} ${entry} left${resource === 'pods' ? '' : `, and each pod needs ${show(wanted)}`}.`;
}

function shrink({ resource, side, left }: Usage, context: ClusterContext): Proposal[] {
  return resource === 'pods' ? [] : lowerTo(Math.floor(left / Math.max(1, context.judgement.replicas.wanted)), resource, context, side);
}

/** The smallest value that a container running in the namespace has. */
function usualValue(resource: string, side: Side, { view }: ClusterContext): string | undefined {
  return view.cluster.podGroups.matching({}, view.namespace)
    .flatMap(({ pattern }) => containersOf(pattern.spec).flatMap(({ container }) => container.resources?.[side]?.[resource] ?? []))
    .filter((text) => millisOf(text) > 0n).sort((a, b) => Number(millisOf(a) - millisOf(b)))[0];
}

/** A limit is taken from the container's own request, and failing that from its neighbours. */
function fillIn(missing: readonly Extract<AdmissionRefusal, { kind: 'quota-needs-value' }>[], container: Container, context: ClusterContext): Proposal[] {
  const values = new Map(missing.map(({ resource, side, path }) => [
    `${side}.${resource}`, { path: context.inPod(...path), value: container.resources?.requests?.[resource] ?? usualValue(resource, side, context) },
  ]));
  if ([...values.values()].some(({ value }) => value === undefined)) return [];
  const title = `Set ${listOf([...values].map(([name, { value }]) => `${name} to ${value}`))}`;
  return [{ title, edits: [...values.values()].map((edit) => ({ op: 'set', ...edit })), changesIntent: true }];
}

/** One fault for each container. */
function* missingValues(refusals: readonly AdmissionRefusal[], context: ClusterContext): Iterable<Fault> {
  for (const { container, path } of containersOf(context.workload.template.spec)) {
    const missing = refusals.filter((refusal) => refusal.kind === 'quota-needs-value').filter((refusal) => path.every((step, index) => refusal.path[index] === step));
    if (!missing[0]) continue;
    const names = listOf([...new Set(missing.map(({ side, resource }) => `${side}.${resource}`))]);
    yield {
      ...entryAt(context, missing[0].path),
      cause: path.join('.'),
      severity: 'error',
      message: `Admission refuses this pod: ${missing[0].by} in ${inNamespace(context)} makes every container set ${names}.`,
      proposals: () => fillIn(missing, container, context),
    };
  }
}

export const resourceQuota: Rule = {
  id: 'resource-quota',
  summary: "The namespace's ResourceQuota refuses the pod, or some of its replicas.",
  *checkPlacement(context) {
    const { refusals, quotaLimit, replicas } = context.judgement;
    yield* missingValues(refusals, context);
    for (const refusal of refusals.filter((each) => each.kind === 'quota-exceeded')) {
      yield {
        ...(largestQuantity(context, refusal.resource, refusal.side)?.place ?? replicasPlace(context)),
        cause: refusal.entry,
        severity: refusal.wanted > refusal.hard ? 'error' : 'warning',
        message: `Admission refuses this pod: ${describe(refusal, context)}`,
        proposals: () => shrink(refusal, context),
      };
    }
    if (!quotaLimit) return;
    const { replicasPath } = context.reading;
    const fewer: Proposal[] = replicasPath ? [{ title: `Run ${plural(quotaLimit.room, 'replica')}`, edits: [{ op: 'set', path: replicasPath, value: quotaLimit.room }], changesIntent: true }] : [];
    yield {
      ...replicasPlace(context),
      cause: quotaLimit.entry,
      severity: 'warning',
      message: `Only ${quotaLimit.room} of ${replicas.wanted} pods can be created: ${describe(quotaLimit, context)}`,
      proposals: () => [...fewer, ...shrink(quotaLimit, context)],
    };
  },
};
