// What a label requirement that no suitable node meets was probably meant to say.
import { nodesByLabel, nodesLabelled } from '../cluster/label-index';
import type { Requirement } from '../model/objects';
import { acceptsValue, labelOf } from '../model/selectors';
import { nearestSpellings } from '../model/spelling';
import { HOSTNAME_LABEL, OS_LABEL, ZONE_LABEL } from '../model/well-known-labels';
import { describesInstance } from '../platforms/karpenter/labels';
import type { ClusterContext } from './context';

export const RENAMED_LABELS: ReadonlyMap<string, string> = new Map([
  ['beta.kubernetes.io/os', OS_LABEL],
  ['beta.kubernetes.io/arch', 'kubernetes.io/arch'],
  ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type'],
  ['failure-domain.beta.kubernetes.io/zone', ZONE_LABEL],
  ['failure-domain.beta.kubernetes.io/region', 'topology.kubernetes.io/region'],
  ['node-role.kubernetes.io/master', 'node-role.kubernetes.io/control-plane'],
]);

export interface Correction {
  key: string;
  /** Absent when only the key changes. */
  value?: string;
  /** A sentence that names the slip. */
  hint: string;
}

const MOST_TYPED_VALUES = 4;
const MARKER_VALUES = ['', 'true', 'yes'];
const PLATFORM_KEY = /(kubernetes\.io|k8s\.aws|karpenter\.sh|(amazonaws|azure|google)\.com)\//;
const lastPart = (key: string): string => key.slice(key.indexOf('/') + 1);

/** The values that nodes have for a label, and those that pools could give it. */
export function knownValues(key: string, { view, judgement }: ClusterContext): string[] {
  const onNodes = view.cluster.memo(nodesByLabel).get(key);
  const inPools = new Set(judgement.supply.pools.flatMap(({ pool }) => pool.labels.get(key) ?? []));
  return [...(onNodes?.keys() ?? []), ...[...inPools].filter((value) => !onNodes?.has(value))];
}

export function knownKeys({ view, judgement }: ClusterContext): Set<string> {
  return new Set([
    ...view.cluster.memo(nodesByLabel).keys(),
    ...judgement.supply.pools.flatMap(({ pool }) => [...pool.labels.keys()]),
  ]);
}

/** Keys that exist and that `key` may be a slip for: a rename, a misspelling, or another prefix. */
export function similarKeys(key: string, keys: ReadonlySet<string>): string[] {
  const renames = [...RENAMED_LABELS]
    .filter((pair) => pair.includes(key))
    .flat()
    .filter((other) => other !== key);
  const sameName = [...keys]
    .filter(
      (other) => other !== key && lastPart(other).toLowerCase() === lastPart(key).toLowerCase(),
    )
    .sort((a, b) => Number(RENAMED_LABELS.has(a)) - Number(RENAMED_LABELS.has(b)));
  return [
    ...new Set([
      ...renames.filter((other) => keys.has(other)),
      ...nearestSpellings(key, keys),
      ...sameName,
    ]),
  ];
}

/** `g5.large` is a letter away from `c5.large`, and is another machine altogether. */
function isOtherFamily(key: string, written: string, value: string): boolean {
  const familyOf = (type: string): string | undefined => /^[a-z]+\d[a-z]*/.exec(type)?.[0];
  const family = /\/instance-(type|family)$/.test(key) ? familyOf(written) : undefined;
  return family !== undefined && family !== familyOf(value);
}

/** So many values were not all mistyped, and one more would not be what their author wants. */
export const isLongList = ({ values = [] }: Requirement): boolean =>
  values.length > MOST_TYPED_VALUES;

function valueCorrections(
  key: string,
  written: string,
  values: readonly string[],
  { view }: ClusterContext,
): Correction[] {
  const hostname =
    key === HOSTNAME_LABEL ? labelOf(view.cluster.node(written)?.labels, key) : undefined;
  if (hostname)
    return [
      {
        key,
        value: hostname,
        hint: `${written} is a node's name, but its hostname label is ${hostname}.`,
      },
    ];
  const markers = MARKER_VALUES.includes(written.toLowerCase())
    ? values.filter((value) => MARKER_VALUES.includes(value))
    : [];
  const plainly = (value: string): string => value.toLowerCase().replaceAll('_', '-');
  const word = plainly(written);
  const sameWord = (value: string): boolean =>
    value.length === word.length && plainly(value) === word;
  return [
    ...values
      .filter(sameWord)
      .map((value) => ({
        key,
        value,
        hint: `Labels are matched letter for letter, and the value is ${value}.`,
      })),
    ...markers
      .filter((value) => !sameWord(value))
      .map((value) => ({
        key,
        value,
        hint: `A selector for "${written}" does not match "${value}".`,
      })),
    ...nearestSpellings(written, values)
      .filter((value) => !sameWord(value) && !isOtherFamily(key, written, value))
      .map((value) => ({ key, value, hint: `Did you mean ${value}?` })),
  ];
}

/** Likeliest first. Empty when some node or pool meets the requirement as it stands. */
export function correctionsFor(requirement: Requirement, context: ClusterContext): Correction[] {
  const { key, operator, values: [written = ''] = [] } = requirement;
  const values = knownValues(key, context);
  if (
    operator === 'NotIn' ||
    operator === 'DoesNotExist' ||
    values.some((value) => acceptsValue(requirement, value))
  )
    return [];
  const corrections =
    operator === 'In' && !isLongList(requirement)
      ? valueCorrections(key, written, values, context)
      : [];
  if (values.length > 0 && !RENAMED_LABELS.has(key)) return corrections;
  const keys = knownKeys(context);
  const accepts = (other: string): boolean =>
    knownValues(other, context).some((value) => acceptsValue(requirement, value));
  const similar = similarKeys(key, keys);
  for (const other of similar) {
    const hint =
      RENAMED_LABELS.get(key) === other
        ? `The label is now called ${other}.`
        : `Did you mean ${other}?`;
    if (accepts(other)) corrections.push({ key: other, hint });
    else if (operator === 'In')
      corrections.push(
        ...valueCorrections(other, written, knownValues(other, context), context).map((near) => ({
          ...near,
          hint,
        })),
      );
  }
  // A key that Kubernetes or a platform defines is no slip for an unrelated one, nor is a value that happens to name a node.
  const mayBeOtherKey =
    operator === 'In' && !MARKER_VALUES.includes(written) && !PLATFORM_KEY.test(key);
  // Among a pool's thousand instance types, most short values occur by chance.
  const isTelling = (other: string): boolean =>
    other !== HOSTNAME_LABEL &&
    (!describesInstance(other) ||
      written.length > 2 ||
      nodesLabelled(context.view.cluster, other, written).length > 0);
  const sameValue = mayBeOtherKey
    ? [...keys].filter((other) => isTelling(other) && !similar.includes(other) && accepts(other))
    : [];
  return [
    ...corrections,
    ...sameValue.map((other) => ({
      key: other,
      hint: `The label with the value ${written} is ${other}.`,
    })),
  ].slice(0, 3);
}
