// Which pods a term of pod affinity or anti-affinity picks.
import type { PodGroup } from '../../cluster/pod-group';
import type { PodQuery } from '../../cluster/pod-tallies';
import { behavesSo } from '../../cluster/version';
import type { ClusterView } from '../../cluster/view';
import type { Labels, PodAffinityTerm } from '../../model/objects';
import { staysInNamespace } from '../../model/pod-terms';
import { formatSelector, matchesSelector, requirementsOf } from '../../model/selectors';

export interface LabelledPod {
  namespace: string;
  labels: Labels;
}

/** Whether a term that a running pod in namespace `home` carries matches another pod. */
export function runningTermMatches(
  term: PodAffinityTerm,
  home: string,
  other: LabelledPod,
  view: ClusterView,
): boolean {
  if (!matchesSelector(term.labelSelector, other.labels)) return false;
  if (staysInNamespace(term)) return other.namespace === home;
  if (term.namespaces?.includes(other.namespace)) return true;
  return matchesSelector(term.namespaceSelector, view.namespaceLabels(other.namespace));
}

/**
 * kube-scheduler 1.34.3 also tries the namespace selector of the pod that it is scheduling on no
 * labels at all, so one made only of `NotIn` and `DoesNotExist` takes in every namespace.
 */
function takesEveryNamespace({ namespaceSelector }: PodAffinityTerm, view: ClusterView): boolean {
  if (!namespaceSelector || !matchesSelector(namespaceSelector, undefined)) return false;
  const isEmpty = requirementsOf(namespaceSelector).length === 0;
  return isEmpty || behavesSo(view.cluster, 'widensNamespaceSelectors');
}

/** As `runningTermMatches`, for a term of the pod that is being scheduled. */
export function termMatches(term: PodAffinityTerm, other: LabelledPod, view: ClusterView): boolean {
  if (takesEveryNamespace(term, view)) return matchesSelector(term.labelSelector, other.labels);
  return runningTermMatches(term, view.namespace, other, view);
}

/** The namespaces with pods in which such a term looks. Nothing for all. */
function namespacesOf(term: PodAffinityTerm, view: ClusterView): string[] | undefined {
  if (takesEveryNamespace(term, view)) return undefined;
  if (!term.namespaceSelector) return term.namespaces?.length ? term.namespaces : [view.namespace];
  const anyPod = { ...term, labelSelector: {} };
  return view.cluster.pods.namespaces.filter((namespace) =>
    termMatches(anyPod, { namespace, labels: {} }, view),
  );
}

/** The pods that all of these terms pick. Nothing if one has no selector. */
export function queryFor(
  terms: readonly PodAffinityTerm[],
  view: ClusterView,
): PodQuery | undefined {
  if (terms.some(({ labelSelector }) => !labelSelector)) return undefined;
  const matchExpressions = terms.flatMap(({ labelSelector = {} }) => requirementsOf(labelSelector));
  const [first, ...others] = terms
    .map((term) => namespacesOf(term, view))
    .filter((list) => list !== undefined);
  const namespaces = first?.filter((name) => others.every((list) => list.includes(name)));
  return { selector: { matchExpressions }, namespaces };
}

/** The running and waiting pods that a term of the pod that is being scheduled picks. */
export function groupsPickedBy(term: PodAffinityTerm, view: ClusterView): PodGroup[] {
  const namespace = staysInNamespace(term) ? view.namespace : undefined;
  const labelled = view.cluster.pods.matching(term.labelSelector, namespace);
  return labelled.filter((group) => termMatches(term, group, view));
}

/** `app=web`, `any pod` or `no pod`. */
export function describePods({ labelSelector }: PodAffinityTerm): string {
  if (!labelSelector) return 'no pod';
  return formatSelector(labelSelector) || 'any pod';
}

/** `pod with app=web`, or just `pod`. */
export function podsMatching({ labelSelector = {} }: PodAffinityTerm): string {
  const selector = formatSelector(labelSelector);
  return selector ? `pod with ${selector}` : 'pod';
}
