import { layoutOf } from '../manifest/read/kinds';
import type { CustomKind } from '../manifest/reading';
import { groupOf } from '../model/api-group';
import { isCollection, isRecord, sameValue, textAt, valueAt } from '../model/values';
import type { FieldPath } from '../model/workload';

/** By API group. These kinds are most of what charts render, and placement reads none of them. */
const IRRELEVANT = new Map([
  ['', ['ConfigMap', 'Secret', 'Service']],
  ['apiextensions.k8s.io', ['CustomResourceDefinition']],
  ['rbac.authorization.k8s.io', ['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding']],
  ['networking.k8s.io', ['Ingress', 'NetworkPolicy']],
  [
    'admissionregistration.k8s.io',
    ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'],
  ],
  ['monitoring.coreos.com', ['PrometheusRule', 'ServiceMonitor']],
]);

const topLevelWord = (key: string): RegExp =>
  new RegExp(String.raw`^${key}: *["']?([\w./-]+)["']? *(?: #.*)?\r?$`, 'm');
const API_VERSION = topLevelWord('apiVersion');
const KIND = topLevelWord('kind');

/** Whether a document is plainly not worth parsing. Other groups reuse kind names, as Knative does with Service. */
export function isIrrelevant(document: string, kinds: readonly CustomKind[] | undefined): boolean {
  const apiVersion = API_VERSION.exec(document)?.[1];
  const kind = KIND.exec(document)?.[1];
  if (!apiVersion || !kind) return false;
  if (!IRRELEVANT.get(groupOf(apiVersion))?.includes(kind)) return false;
  return layoutOf(apiVersion, kind, kinds).rows.length === 0;
}

/** The group and kind, such as `apps/Deployment`. */
export function groupKindOf(object: unknown): string {
  const group = groupOf(textAt(object, 'apiVersion') ?? '');
  return `${group}/${textAt(object, 'kind') ?? ''}`;
}

/** Equal, but for the quotes that a tool may add to a scalar or take from it. */
export const sameText = (a: unknown, b: unknown): boolean =>
  sameValue(a, b) || (!isCollection(a) && !isCollection(b) && String(a) === String(b));

/** Every scalar and empty collection in a value. */
export function* leavesOf(value: unknown, path: FieldPath = []): Generator<[FieldPath, unknown]> {
  let entries: [string | number, unknown][] = [];
  if (Array.isArray(value)) entries = [...value.entries()];
  else if (isRecord(value)) entries = Object.entries(value);
  if (entries.length === 0) yield [path, value];
  for (const [step, child] of entries) yield* leavesOf(child, [...path, step]);
}

/** The longest start of `path` that `value` has. */
export function presentPart(value: unknown, path: FieldPath): FieldPath {
  let length = path.length;
  while (length > 0 && valueAt(value, path.slice(0, length)) === undefined) length -= 1;
  return path.slice(0, length);
}
