// Karpenter's NodePools, which EKS Auto Mode and AKS node auto-provisioning use too.
import type { Cluster } from '../../cluster/cluster';
import { allows, isPossible } from '../../cluster/new-nodes/label-range';
import { spaceOf } from '../../cluster/new-nodes/label-space';
import type { NodeTemplate } from '../../cluster/new-nodes/node-template';
import type { ClusterView } from '../../cluster/view';
import { poolFailure } from '../../constraints/beyond-nodes';
import type { Failure } from '../../constraints/list';
import { labelRequirementsOf } from '../../constraints/node-affinity/requirements';
import type { Unknown } from '../../constraints/unknown';
import type { NodePool } from '../../model/platform-objects';
import { mapInSteps, type Steps } from '../../model/steps';
import { canonicalKey, OS_LABEL, WINDOWS_BUILD_LABEL } from '../../model/well-known-labels';
import { shell } from '../../model/words';
import { fitTemplate, type TemplateFit } from '../../scheduler/new-nodes';
import type { PreparedPod } from '../../scheduler/supply';
import { failing, type Offering } from '../offering';
import { whyIgnored } from './ignored-pods';
import { describesInstance } from './labels';
import { withinLimits } from './limits';
import { karpenterProviderOf, requirementsOf } from './providers';
import { templateOf } from './template';
import { unseenPools } from './unseen-pools';

/** The keys of the taints that NodePools put on a node only while it starts. */
export function startupTaintKeys(view: ClusterView): ReadonlySet<string> {
  const specs = view.list('NodePool').flatMap(({ spec }) => spec?.template?.spec ?? []);
  const lasting = new Set(specs.flatMap(({ taints = [] }) => taints.map(({ key }) => key)));
  return new Set(
    specs
      .flatMap(({ startupTaints = [] }) => startupTaints.map(({ key }) => key))
      .filter((key) => !lasting.has(key)),
  );
}

/** A pool that has no status yet, as in a file that is still to be applied, counts as ready. */
function whyIdle(pool: NodePool, template: NodeTemplate, cluster: Cluster): Failure[] {
  const { name, deletionTimestamp } = pool.metadata;
  const conditions = (pool.status ?? cluster.get('NodePool', name)?.status)?.conditions ?? [];
  const { replicas } = pool.spec ?? {};
  if (replicas !== undefined) {
    return [
      poolFailure(
        'is static, so it adds no node for a pending pod',
        replicas === 0,
        'Raise its spec.replicas to get more nodes.',
      ),
    ];
  }
  if (deletionTimestamp !== undefined) return [poolFailure('is being deleted', false)];
  if (conditions.some(({ type, status }) => type === 'Ready' && status !== 'True')) {
    const command = shell`kubectl describe nodepool ${name}`;
    return [poolFailure('is not ready', false, `\`${command}\` says why.`)];
  }
  for (const [key, range] of template.ranges)
    if (!isPossible(range))
      return [poolFailure(`has requirements that leave no value for ${key}`, true)];
  return spaceOf(template).machines.length === 0
    ? [poolFailure('has requirements that no instance type meets', true)]
    : [];
}

/** `minValues` counts the values that the remaining instance types have, and each type comes in several zones and capacity types. */
function whyTooNarrow(
  pool: NodePool,
  { spaces, freshNodes }: TemplateFit,
  { pod }: PreparedPod,
): Failure[] {
  return requirementsOf(pool).flatMap(({ key, minValues = 0 }) => {
    if (minValues < 2 || !describesInstance(key)) return [];
    const machines = freshNodes.flatMap((nodes) => nodes.largeEnoughFor(pod.requests));
    const byMachine = new Set(machines.map(({ labels }) => labels?.[key]));
    const listed = Math.max(...spaces.map((space) => space.range(key).values?.length ?? Infinity));
    const left = spaces.length > 1 || byMachine.has(undefined) ? listed : byMachine.size;
    if (left >= minValues) return [];
    const path =
      labelRequirementsOf(pod).find(({ requirement }) => describesInstance(requirement.key))
        ?.path ?? [];
    const advice =
      'Lower minValues in the pool, or run Karpenter with the BestEffort policy for it.';
    return [
      {
        ...poolFailure(
          `needs a choice of ${minValues} values of ${key} (minValues), and the pod leaves ${left}`,
          false,
          advice,
        ),
        path,
      },
    ];
  });
}

function unknownOs(pool: NodePool, { spaces }: TemplateFit): Unknown | undefined {
  const needsWindows = spaces.every(
    (space) =>
      !allows(space.range(OS_LABEL), 'linux') || !space.range(WINDOWS_BUILD_LABEL).optional,
  );
  const undecided =
    spaces[0]?.template.ranges.get(OS_LABEL)?.values?.length === 2 &&
    !requirementsOf(pool).some(({ key }) => canonicalKey(key) === OS_LABEL);
  if (!needsWindows || !undecided) return undefined;
  const { name } = pool.metadata;
  return {
    message: `NodePool ${name} has no requirement on ${OS_LABEL}, so it launches Windows nodes only if its node class has a Windows image.`,
  };
}

function fitPool(pool: NodePool, prepared: PreparedPod, view: ClusterView): TemplateFit {
  const template = templateOf(pool, view);
  let fit = fitTemplate(template, prepared);
  if (fit.failures.length === 0) {
    fit = failing(
      { ...fit, unknown: fit.unknown ?? unknownOs(pool, fit) },
      ...whyIgnored(prepared, view.cluster, karpenterProviderOf(pool)),
      ...whyTooNarrow(pool, fit, prepared),
    );
  }
  const idle = whyIdle(pool, template, view.cluster);
  return idle.length > 0 ? failing(fit, ...idle) : withinLimits(pool, fit, prepared, view.cluster);
}

export function* karpenterOffering(prepared: PreparedPod, view: ClusterView): Steps<Offering> {
  const pools = view.list('NodePool').sort((a, b) => (b.spec?.weight ?? 0) - (a.spec?.weight ?? 0));
  return {
    fits: yield* mapInSteps(pools, (pool) => fitPool(pool, prepared, view)),
    unknowns: unseenPools(
      pools.map(({ metadata }) => metadata.name),
      prepared,
      view,
    ),
  };
}
