// What a workload's running pods have and its manifest lacks was either added by admission or just deleted from the manifest.
import { ownerOf, templateBehind } from '../../cluster/owners';
import type { PodGroup } from '../../cluster/pod-group';
import type { ClusterView } from '../../cluster/view';
import { firstOfEach, once } from '../../model/collections';
import { containersOf } from '../../model/containers';
import type { Container, PodSpec, ResourceList, Toleration } from '../../model/objects';
import type { PodAdditions } from '../../model/pod-additions';
import { formatMillis } from '../../model/quantity';
import { containerTotals, isSidecar } from '../../model/requests';
import { formatToleration } from '../../model/taints';
import type { PodTemplate, Workload } from '../../model/workload';
import { ownGroups } from '../own-pods';

type AdditionOrigin = 'added' | 'written' | 'undecided';

/** One sort of thing that admission adds. */
interface Addable<T> {
  itemsOf(spec: PodSpec): readonly T[];
  nameOf(item: T): string;
  /** What the item's place in the pod suggests. */
  hint?(item: T, spec: PodSpec): AdditionOrigin;
}

export interface LearntAdditions {
  added: PodAdditions;
  undecided: PodAdditions;
}

const KUBERNETES_OWN = 'node.kubernetes.io/';

const TOLERATIONS: Addable<Toleration> = {
  itemsOf: ({ tolerations = [] }) => tolerations,
  nameOf: formatToleration,
  // The API server appends its default tolerations before it calls webhooks.
  hint(toleration, { tolerations = [] }) {
    const defaults = tolerations.findIndex(({ key }) => key === `${KUBERNETES_OWN}not-ready`);
    if (defaults < 0) return 'undecided';
    return tolerations.indexOf(toleration) > defaults ? 'added' : 'written';
  },
};

const SIDECARS: Addable<Container> = {
  itemsOf: ({ containers = [], initContainers = [] }) =>
    [...containers, ...initContainers.filter(isSidecar)].filter(({ name }) => name),
  nameOf: ({ name = '' }) => name,
};

/** The node labels and resources that a pod names, for which platforms add tolerations of the same name. */
function demandKeys(spec: PodSpec): string[] {
  const resources = containersOf(spec).flatMap(({ container }) =>
    Object.keys({ ...container.resources?.requests, ...container.resources?.limits }),
  );
  return [...Object.keys(spec.nodeSelector ?? {}), ...resources];
}

/** Whether the toleration came with something in the running pod that the manifest has dropped. */
function lostItsCause({ key = '' }: Toleration, running: PodSpec, edited: PodSpec): boolean {
  if (running.runtimeClassName !== edited.runtimeClassName) return true;
  return demandKeys(running).includes(key) && !demandKeys(edited).includes(key);
}

/** As with `sidecar.istio.io/inject: "false"` or `linkerd.io/inject: disabled`. */
function declinesSidecars({ metadata }: PodTemplate): boolean {
  return Object.entries({ ...metadata.labels, ...metadata.annotations }).some(
    ([key, value]) => key.includes('inject') && ['false', 'disabled'].includes(value),
  );
}

function requestsOf(containers: Container[]): ResourceList | undefined {
  const totals = [...containerTotals({ containers }, 'requests')];
  const entries = totals.map(([resource, millis]) => [resource, formatMillis(resource, millis)]);
  return entries.length > 0 ? (Object.fromEntries(entries) as ResourceList) : undefined;
}

class RunningPods {
  /** One for each owner, since a StatefulSet's pods are a group each. */
  readonly samples: PodGroup[];
  private neighbours: PodGroup[] | undefined;

  constructor(
    private readonly own: readonly PodGroup[],
    private readonly view: ClusterView,
  ) {
    const textOf = once((part: object | undefined) => JSON.stringify(part ?? []));
    this.samples = firstOfEach(
      own,
      ({ pattern: { metadata, spec } }) =>
        textOf(metadata.ownerReferences) + textOf(spec.tolerations),
    );
  }

  /** The items that the running pods have and `edited` lacks, by where they come from. */
  sort<T>(addable: Addable<T>, edited: PodSpec, counts: (item: T, running: PodSpec) => boolean) {
    const missing = this.samples.flatMap(({ pattern: { spec } }) =>
      addable.itemsOf(spec).filter((item) => counts(item, spec) && !find(addable, item, edited)),
    );
    const sorted: Record<AdditionOrigin, T[]> = { added: [], written: [], undecided: [] };
    for (const item of firstOfEach(missing, (each) => addable.nameOf(each)))
      sorted[this.provenanceOf(addable, item)].push(item);
    return sorted;
  }

  private provenanceOf<T>(addable: Addable<T>, item: T): AdditionOrigin {
    const answers = this.samples.map((group) => this.provenanceIn(group, addable, item));
    if (answers.every((answer) => answer === 'added')) return 'added';
    return answers.every((answer) => !answer || answer === 'written') ? 'written' : 'undecided';
  }

  /** Undefined if these pods lack the item. */
  private provenanceIn<T>(
    group: PodGroup,
    addable: Addable<T>,
    like: T,
  ): AdditionOrigin | undefined {
    const { spec } = group.pattern;
    const item = find(addable, like, spec);
    if (!item) return undefined;
    const template = templateBehind(group, this.view.cluster);
    if (template) return find(addable, item, template) ? 'written' : 'added';

    const others = this.otherPods();
    if (others.length === 0) return 'undecided';
    const allHaveIt = others.every(({ pattern }) => find(addable, item, pattern.spec));
    const answer = allHaveIt ? 'added' : 'written';
    const hint = addable.hint?.(item, spec) ?? 'undecided';
    return hint === 'undecided' || hint === answer ? answer : 'undecided';
  }

  private otherPods(): PodGroup[] {
    if (this.neighbours) return this.neighbours;
    const own = new Set(this.own);
    const ownOwners = new Set(this.samples.map((group) => ownerOf(group)?.name));
    ownOwners.delete(undefined);
    this.neighbours = this.view.cluster.pods
      .matching({}, this.view.namespace)
      .filter((group) => !own.has(group) && !ownOwners.has(ownerOf(group)?.name));
    return this.neighbours;
  }
}

function find<T>(addable: Addable<T>, like: T, spec: PodSpec): T | undefined {
  const name = addable.nameOf(like);
  return addable.itemsOf(spec).find((item) => addable.nameOf(item) === name);
}

export function runningGroups(workload: Workload, { cluster, namespace }: ClusterView): PodGroup[] {
  if (workload.controller !== 'Pod') return ownGroups(workload, cluster, namespace);
  const group = cluster.pods.groupOf(workload.name, namespace);
  return group ? [group] : [];
}

/** `admitted` is the manifest's pod with all that is known to be added to it already. */
export function learnAdditions(
  workload: Workload,
  admitted: PodSpec,
  view: ClusterView,
): LearntAdditions {
  const evidence = new RunningPods(runningGroups(workload, view), view);
  const tolerations = evidence.sort(
    TOLERATIONS,
    admitted,
    (toleration, running) =>
      !toleration.key?.startsWith(KUBERNETES_OWN) && !lostItsCause(toleration, running, admitted),
  );
  const takesSidecars = !declinesSidecars(workload.template);
  // A pod's only container is its author's, under whatever name it has now.
  const sidecars = evidence.sort(
    SIDECARS,
    admitted,
    (container, { containers = [] }) =>
      takesSidecars && !(containers.length === 1 && containers[0] === container),
  );
  return {
    added: { tolerations: tolerations.added, requests: requestsOf(sidecars.added) },
    undecided: { tolerations: tolerations.undecided, requests: requestsOf(sidecars.undecided) },
  };
}
