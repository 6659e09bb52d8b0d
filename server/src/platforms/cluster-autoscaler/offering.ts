// Cluster Autoscaler's status names its groups and their sizes. What their nodes are like has to come from elsewhere.
import type { Cluster } from '../../cluster/cluster';
import { AUTOSCALER_STATUS } from '../../cluster/kinds';
import { NO_LABEL, oneOf, type LabelRange } from '../../cluster/new-nodes/label-range';
import type { NodeTemplate } from '../../cluster/new-nodes/node-template';
import type { NodeInfo } from '../../cluster/nodes';
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { poolFailure } from '../../constraints/beyond-nodes';
import type { Unknown } from '../../constraints/unknown';
import { groupBy } from '../../model/collections';
import type { NodeGroup } from '../../model/platform-objects';
import { mapInSteps, type Steps } from '../../model/steps';
import { isTemporaryTaint } from '../../model/taints';
import { INSTANCE_TYPE_LABEL, isPlatformLabel } from '../../model/well-known-labels';
import { shell } from '../../model/words';
import { couldTake, fitTemplate, type TemplateFit } from '../../scheduler/new-nodes';
import type { PreparedPod } from '../../scheduler/supply';
import { statusesIn, type AutoscaledGroup } from './status';
import { openTemplate } from '../cloud-nodes';
import { exportHint, statusCommand } from '../export-hint';
import { NODE_POOL_LABEL } from '../karpenter/labels';
import { fitNodeGroup, nodesOfGroup, withinSize } from '../eks/node-groups';
import { failing, type Offering } from '../offering';
import { providerOf } from '../provider';
import { templateLike } from '../siblings';

/** The default of `--expendable-pods-priority-cutoff`. */
const LOWEST_PRIORITY = -10;
const AUTOSCALER_NAMES = ['', 'aws-', 'azure-', 'gce-', 'clusterapi-'].map(
  (cloud) => `${cloud}cluster-autoscaler`,
);
const AKS_NAME = /^aks-(\w+)-\d+-vmss$/;
const EKS_NAME = /^eks-(.+)-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const EKSCTL_NAME = /^eksctl-.+?-nodegroup-(.+)-NodeGroup-/;
const TROUBLES = {
  backoff: 'is backing off after a failed scale-up',
  unhealthy: 'is unhealthy, so it is not scaled up',
};
const MOST_NAMED = 3;

interface Survey {
  /** The groups whose shape is known, from their nodes or from their description. */
  shaped: { group: AutoscaledGroup; template: NodeTemplate }[];
  described: Map<NodeGroup, AutoscaledGroup>;
  empty: AutoscaledGroup[];
  /** Groups whose nodes are somewhere among the `unassigned`. */
  unmatched: AutoscaledGroup[];
  unassigned: NodeTemplate[];
  status: 'absent' | 'incomplete' | 'complete';
}

/** GKE names a group by its URL, and Cluster API by kind and namespace too. */
const shortName = ({ name }: AutoscaledGroup): string => name.slice(name.lastIndexOf('/') + 1);

/** The longest of `names` that is a whole part of the group's name, as `gpu` is of `eks-gpu-4ac2`. */
function namedIn(group: AutoscaledGroup, names: Iterable<string>): string | undefined {
  const whole = shortName(group);
  const exact = [AKS_NAME, EKS_NAME, EKSCTL_NAME]
    .map((pattern) => pattern.exec(whole)?.[1])
    .find(Boolean);
  const dashed = (name: string): string => `-${name.replace(/[._]/g, '-')}-`;
  const isPart = (name: string): boolean =>
    exact === undefined ? dashed(whole).includes(dashed(name)) : name === exact;
  return [...names].filter(isPart).sort((a, b) => b.length - a.length)[0];
}

const canBeAutoscaled = ({ labels, forOnePod }: NodeInfo): boolean =>
  !(NODE_POOL_LABEL in labels) &&
  labels.type !== 'virtual-kubelet' &&
  !forOnePod &&
  !('node-role.kubernetes.io/control-plane' in labels) &&
  !('node-role.kubernetes.io/master' in labels);

/** Nodes of one group have the same size, taints and labels of their owner's. */
function shapeOf({ pool, labels, allocatable, taints }: NodeInfo): string {
  const own = Object.entries(labels).filter(([key]) => !isPlatformLabel(key));
  return JSON.stringify([
    pool,
    labels[INSTANCE_TYPE_LABEL] ?? allocatable.get('cpu'),
    own,
    taints.filter((taint) => !isTemporaryTaint(taint)),
  ]);
}

function survey(cluster: Cluster): Survey {
  const statuses = cluster.memo(statusesIn);
  const completeness = statuses.every(({ complete }) => complete) ? 'complete' : 'incomplete';
  const status = statuses.length === 0 ? 'absent' : completeness;
  const found: Survey = {
    shaped: [],
    described: new Map(),
    empty: [],
    unmatched: [],
    unassigned: [],
    status,
  };
  if (status === 'absent') return found;
  const descriptions = new Map(
    cluster.list('NodeGroup').map((group) => [group.metadata.name, group]),
  );
  const rest = new Set(cluster.nodes.filter(canBeAutoscaled));
  const pools = groupBy(
    [...rest].filter(({ pool }) => pool?.value),
    ({ pool }) => pool?.value ?? '',
  );
  const all = [...rest];
  for (const description of descriptions.values())
    for (const node of nodesOfGroup(description, cluster)) rest.delete(node);
  for (const group of statuses.flatMap(({ groups }) => groups)) {
    const description = descriptions.get(namedIn(group, descriptions.keys()) ?? '');
    const prefix = shortName(group).replace(/-grp$/, '');
    const byName = all.filter(
      ({ name }) =>
        name.startsWith(prefix) &&
        (prefix.endsWith('vmss') || /^-[a-z\d]+(-[a-z\d]{5})?$/.test(name.slice(prefix.length))),
    );
    if (description) found.described.set(description, group);
    else if (group.registered === 0) found.empty.push(group);
    else {
      const nodes = byName.length > 0 ? byName : pools.get(namedIn(group, pools.keys()) ?? '');
      if (nodes)
        found.shaped.push({
          group,
          template: templateLike(nodes, { kind: 'node group', name: shortName(group) }, cluster),
        });
      else found.unmatched.push(group);
      for (const node of nodes ?? []) rest.delete(node);
    }
  }
  const shapes = groupBy(rest, shapeOf);
  found.unassigned = [...shapes.values()].map((nodes) =>
    templateLike(nodes, { kind: 'node group', name: '' }, cluster),
  );
  return found;
}

const canGrow = ({ registered, maxSize }: AutoscaledGroup): boolean => registered < maxSize;

export const isExpendable = ({ pod }: PreparedPod): boolean =>
  (pod.spec.priority ?? 0) < LOWEST_PRIORITY;

function asAutoscaled(
  fit: TemplateFit,
  group: AutoscaledGroup,
  prepared: PreparedPod,
): TemplateFit {
  const command = shell`kubectl -n ${group.namespace} describe configmap ${AUTOSCALER_STATUS}`;
  const advice = `\`${command}\` says more.`;
  if (!canGrow(group)) return withinSize(fit, group.registered, group.maxSize);
  if (group.trouble) return failing(fit, poolFailure(TROUBLES[group.trouble], false, advice));
  if (!isExpendable(prepared)) return withinSize(fit, group.registered, group.maxSize);
  const why = `is not scaled up for pods whose priority is below ${LOWEST_PRIORITY}`;
  return failing(fit, { ...poolFailure(why, false), path: ['spec', 'priorityClassName'] });
}

/** What the name of an empty group gives away. */
function labelsFromName(group: AutoscaledGroup): Record<string, LabelRange> {
  const aksPool = AKS_NAME.exec(group.name)?.[1];
  const eksGroup = EKS_NAME.exec(group.name)?.[1];
  return {
    [NODE_POOL_LABEL]: NO_LABEL,
    ...(aksPool && { 'kubernetes.azure.com/agentpool': oneOf(aksPool), agentpool: oneOf(aksPool) }),
    ...(eksGroup && { 'eks.amazonaws.com/nodegroup': oneOf(eksGroup) }),
  };
}

function unknownShape(groups: readonly AutoscaledGroup[], cluster: Cluster): Unknown[] {
  if (groups.length === 0) return [];
  const more = groups.length > MOST_NAMED ? ` or ${groups.length - MOST_NAMED} more` : '';
  const names = groups.slice(0, MOST_NAMED).map(shortName).join(' or ') + more;
  const cure =
    providerOf(cluster) === 'eks'
      ? ` ${exportHint('aws eks describe-nodegroup --cluster-name CLUSTER --nodegroup-name NAME', 'nodegroup.json')}`
      : '';
  const unsaid = 'its status does not say what labels, taints and size that node would have';
  return [
    { message: `Cluster Autoscaler may add a node to group ${names}, but ${unsaid}.${cure}` },
  ];
}

function unseenStatus({ status }: Survey, prepared: PreparedPod, view: ClusterView): Unknown[] {
  const { cluster } = view;
  const podsBy = (key: string): readonly PodGroup[] =>
    cluster.pods.matching({
      matchExpressions: [{ key, operator: 'In', values: AUTOSCALER_NAMES }],
    });
  const isUntold = status === 'absent' && cluster.list('NodeGroup').length === 0;
  const [running] = isUntold ? ['app', 'k8s-app', 'app.kubernetes.io/name'].flatMap(podsBy) : [];
  // The autoscaler writes its status where it runs.
  const namespace = (running ?? cluster.memo(statusesIn).find(({ complete }) => !complete))
    ?.namespace;
  if (namespace === undefined || !couldTake(openTemplate(cluster), prepared)) return [];
  const state = status === 'absent' ? 'is not known' : 'does not list all its groups';
  const hint = exportHint(statusCommand(namespace), 'autoscaler.yaml');
  return [
    { message: `Cluster Autoscaler may add a node for this pod, but its status ${state}. ${hint}` },
  ];
}

/** The described node groups, and the groups in Cluster Autoscaler's status. */
export function* nodeGroupOffering(prepared: PreparedPod, view: ClusterView): Steps<Offering> {
  const { cluster } = view;
  const found = cluster.memo(survey);
  const described = yield* mapInSteps(view.list('NodeGroup'), (group) => {
    const fit = fitNodeGroup(group, prepared, view);
    const status = found.described.get(group);
    return status
      ? asAutoscaled(fit, status, prepared)
      : withinSize(fit, nodesOfGroup(group, cluster).length, group.spec?.maxSize ?? Infinity);
  });
  const shaped = yield* mapInSteps(found.shaped, ({ group, template }) =>
    asAutoscaled(fitTemplate(template, prepared), group, prepared),
  );
  const empty = found.empty.filter(
    (group) => canGrow(group) && couldTake(openTemplate(cluster, labelsFromName(group)), prepared),
  );
  // A group whose nodes cannot be told from the rest takes the pod for certain if all the rest would.
  const guesses =
    found.unmatched.length > 0
      ? found.unassigned.map((template) => fitTemplate(template, prepared))
      : [];
  const taking = guesses
    .filter(({ failures }) => failures.length === 0)
    .sort((a, b) => a.perNode - b.perNode);
  const allAgree = taking.length === guesses.length || guesses.length === 1;
  const sure = allAgree ? (taking[0] ?? guesses[0]) : undefined;
  const spaces = taking.flatMap((fit) => fit.spaces);
  const guessed = found.unmatched.flatMap((group) =>
    sure
      ? asAutoscaled(
          { ...sure, spaces, pool: { ...sure.pool, name: shortName(group) } },
          group,
          prepared,
        )
      : [],
  );
  const unsure =
    !sure && (guesses.length === 0 || taking.length > 0) ? found.unmatched.filter(canGrow) : [];
  const unknown = isExpendable(prepared) ? [] : [...empty, ...unsure];
  return {
    fits: [...described, ...shaped, ...guessed],
    unknowns: [...unknownShape(unknown, cluster), ...unseenStatus(found, prepared, view)],
  };
}
