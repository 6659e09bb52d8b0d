import type { Cluster } from '../cluster/cluster';
import type { Taint, Toleration } from '../model/objects';
import { nearestSpellings } from '../model/spelling';
import { distinctTaints, formatTaint, tolerates, tolerationFor } from '../model/taints';
import { listOf } from '../model/words';
import type { FieldEdit, Proposal } from '../yaml/source';
import { oncePerContext, type ClusterContext } from './context';
import type { FieldPlace } from './draft-finding';
import { RENAMED_LABELS } from './label-corrections';
import { entryAt } from './places';

export interface NearToleration {
  index: number;
  toleration: Toleration;
  /** The first field in which it differs from the taint. */
  field: 'key' | 'value' | 'effect';
}

const taintsOfNodes = ({ nodes }: Cluster): Taint[] =>
  distinctTaints(nodes.map(({ taints }) => taints));

/** The taints of nodes and of pools. */
const knownTaints = ({ view, judgement }: ClusterContext): Taint[] => [
  ...view.cluster.memo(taintsOfNodes),
  ...judgement.supply.pools.flatMap(({ pool }) => pool.taints),
];

/** The written tolerations that match no taint anywhere, with their positions. */
const idleTolerations = oncePerContext((context): [number, Toleration][] => {
  const { tolerations = [] } = context.workload.template.spec;
  if (tolerations.length === 0) return [];
  const taints = knownTaints(context);
  return [...tolerations.entries()].filter(
    ([, toleration]) => toleration.key && !taints.some((known) => tolerates(toleration, known)),
  );
});

/** The idle toleration that looks meant for this taint. */
export function nearToleration(taint: Taint, context: ClusterContext): NearToleration | undefined {
  const idle = idleTolerations(context);
  const [index, toleration] =
    idle.find(([, { key }]) => key === taint.key) ??
    idle.find(
      ([, { key = '' }]) =>
        RENAMED_LABELS.get(key) === taint.key ||
        RENAMED_LABELS.get(taint.key) === key ||
        nearestSpellings(key, [taint.key]).length > 0,
    ) ??
    [];
  if (index === undefined || !toleration) return undefined;
  if (toleration.key !== taint.key) return { index, toleration, field: 'key' };
  const differsInEffectOnly = tolerates({ ...toleration, effect: taint.effect }, taint);
  return { index, toleration, field: differsInEffectOnly ? 'effect' : 'value' };
}

/** Changes only the fields that stop the toleration from matching. */
function correct(
  { index, toleration }: NearToleration,
  taint: Taint,
  { inPod }: ClusterContext,
): FieldEdit[] {
  const at = (field: string): FieldEdit['path'] => inPod('spec', 'tolerations', index, field);
  const edits: FieldEdit[] = [];
  if (toleration.key !== taint.key) edits.push({ op: 'set', path: at('key'), value: taint.key });
  if (toleration.operator !== 'Exists' && (toleration.value ?? '') !== (taint.value ?? '')) {
    edits.push(
      taint.value
        ? { op: 'set', path: at('value'), value: taint.value }
        : { op: 'remove', path: at('value') },
    );
  }
  if (toleration.effect && toleration.effect !== taint.effect) {
    edits.push({ op: 'set', path: at('effect'), value: taint.effect });
    if (toleration.tolerationSeconds !== undefined)
      edits.push({ op: 'remove', path: at('tolerationSeconds') });
  }
  return edits;
}

export const addToleration = (
  taint: Taint,
  { inPod }: Pick<ClusterContext, 'inPod'>,
): FieldEdit => ({ op: 'append', path: inPod('spec', 'tolerations'), value: tolerationFor(taint) });

/** Mends the tolerations that nearly match and adds the rest; as a second choice, only adds. */
export function tolerationProposals(taints: readonly Taint[], context: ClusterContext): Proposal[] {
  const names = listOf(taints.map(formatTaint));
  const used = new Set<number>();
  const mending = taints.flatMap((taint) => {
    const near = nearToleration(taint, context);
    if (!near || used.has(near.index)) return [addToleration(taint, context)];
    used.add(near.index);
    return correct(near, taint, context);
  });
  const adding = {
    title: `Tolerate ${names}`,
    edits: taints.map((taint) => addToleration(taint, context)),
  };
  return used.size > 0
    ? [{ title: `Correct the toleration to match ${names}`, edits: mending }, adding]
    : [adding];
}

/** The field that differs or, if that is not written, the key. */
export const placeOfNear = (
  { index, toleration, field }: NearToleration,
  context: ClusterContext,
): FieldPlace =>
  entryAt(context, ['spec', 'tolerations', index, toleration[field] ? field : 'key']);

export function describeNear({ toleration, field }: NearToleration, taint: Taint): string {
  const show = (value: string | undefined): string =>
    value ? `the ${field} ${value}` : `no ${field}`;
  return `This toleration has ${show(toleration[field])}, but the taint has ${show(taint[field])}.`;
}
