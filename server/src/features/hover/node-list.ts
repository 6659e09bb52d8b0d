// Nodes by pool: each by name when they are few, and summed up when they are many.
import type { NodeInfo } from '../../cluster/nodes';
import type { ConstraintId } from '../../constraints/failure';
import { byPool, type PoolOfNodes } from '../../diagnosis/by-pool';
import { roomOn, valuesOn } from '../../diagnosis/candidate-facts';
import type { ClusterContext } from '../../diagnosis/context';
import { seesLoad } from '../../diagnosis/demand-fields';
import { meets, reasonsOf, standingsOf, type Standings } from '../../diagnosis/standings';
import { mostOf, sumOf } from '../../model/collections';
import { labelOf } from '../../model/selectors';
import { distinctTaints, formatTaint } from '../../model/taints';
import { ZONE_LABEL } from '../../model/well-known-labels';
import { listOf, plural, withUnit } from '../../model/words';
import { countNodes, nodesOf, takesPod, type Candidate } from '../../scheduler/candidate';
import { bullets, code, prose, type Blocks } from './markdown';

const MOST_NAMED = 12;
const SHORT_NAME = 24;
const MOST_POOLS = 6;
const MOST_POOLS_IN_DETAIL = 2;
const MOST_LINES_IN_POOL = 3;
const MOST_REASONS = 3;

export const codes = (texts: readonly string[], most = 3, conjunction = 'and'): string =>
  listOf(
    texts.map((text, index) => (index <= most ? code(text) : '')),
    most,
    conjunction,
  );

/** "3 of 12 nodes". */
export const share = (candidates: readonly Candidate[], context: ClusterContext): string =>
  `${countNodes(candidates)} of ${plural(countNodes(standingsOf(context).nodes), 'node')}`;

function standing(candidate: Candidate, context: ClusterContext, extent = ''): string {
  const reasons = reasonsOf(candidate, context);
  const more = reasons.length > MOST_REASONS ? `; and ${reasons.length - MOST_REASONS} more` : '';
  const labels = candidate.failures.flatMap((failure) =>
    failure.kind === 'label'
      ? [failure.requirement.key, ...valuesOn(candidate, failure.requirement.key).slice(0, 3)]
      : [],
  );
  if (reasons.length > 0)
    return `**kept off${extent}:** ${reasons
      .slice(0, MOST_REASONS)
      .map((reason) => prose(reason, labels))
      .join('; ')}${more}`;
  return context.reading.fragment ? '' : '**fits**';
}

function room(nodes: readonly NodeInfo[], context: ClusterContext): string {
  const most = (resource: string): string =>
    withUnit(
      resource,
      mostOf(nodes, (node) => roomOn(node, resource, context)),
    );
  return `${nodes.length > 1 ? 'up to ' : ''}${most('cpu')} and ${most('memory')} memory ${seesLoad(context.view.cluster) ? 'free' : 'allocatable'}`;
}

const line = (
  subject: string,
  facts: readonly (string | false | undefined)[],
  verdict: string,
): string =>
  [
    subject,
    facts.some(Boolean) && ` (${facts.filter(Boolean).join(', ')})`,
    verdict && ` — ${verdict}`,
  ]
    .filter(Boolean)
    .join('');

const zonesOf = (nodes: readonly NodeInfo[]): string[] =>
  [...new Set(nodes.map(({ labels }) => labelOf(labels, ZONE_LABEL)))]
    .filter((zone) => zone !== undefined)
    .sort();
const zones = (names: readonly string[], most = 3): string =>
  names.length > most ? plural(names.length, 'zone') : names.map(code).join(', ');

function namesOf(nodes: readonly NodeInfo[]): string {
  const first = nodes[0]?.name ?? '';
  if (nodes.length > 1 && first.length > SHORT_NAME) return plural(nodes.length, 'node');
  if (nodes.length > 2) return `${code(first)} and ${nodes.length - 1} more`;
  return codes(nodes.map(({ name }) => name));
}

function nodesLine(
  candidate: Candidate,
  shared: ReadonlySet<string>,
  context: ClusterContext,
): string {
  const { nodes } = candidate;
  const blamed = new Set(
    candidate.failures.map((failure) => failure.kind === 'taint' && formatTaint(failure.taint)),
  );
  const own = distinctTaints(nodes.map(({ taints }) => taints))
    .map(formatTaint)
    .filter((taint) => !shared.has(taint) && !blamed.has(taint));
  const tainted = own.length > 0 && `${nodes.length > 1 ? 'some ' : ''}tainted ${codes(own, 2)}`;
  return line(
    namesOf(nodes),
    [zones(zonesOf(nodes)), room(nodes, context), tainted],
    standing(candidate, context),
  );
}

function sharedTaints(nodes: readonly NodeInfo[]): string[] {
  const lists = [...new Set(nodes.map(({ taints }) => taints))].map((taints) =>
    taints.map(formatTaint),
  );
  return (lists[0] ?? []).filter((taint) => lists.every((list) => list.includes(taint)));
}

/** One line, with the commonest reason that keeps the pod off. */
function poolLine(
  { name, label, candidates, nodes, fitCount }: PoolOfNodes,
  context: ClusterContext,
): string {
  const shared = sharedTaints(nodes);
  const [commonest, other] = candidates
    .filter((candidate) => !takesPod(candidate))
    .sort((a, b) => b.nodes.length - a.nodes.length);
  const fitting =
    context.reading.fragment || fitCount === 0 ? '' : `**fits ${commonest ? fitCount : 'all'}**`;
  const keptOff =
    commonest &&
    standing(
      commonest,
      context,
      `${fitCount > 0 ? ` ${nodes.length - fitCount}` : ''}${other ? ', most often' : ''}`,
    );
  const size = nodes.length > 1 ? plural(nodes.length, 'node') : code(nodes[0]?.name ?? '');
  const facts = [
    size,
    zones(zonesOf(nodes), 1),
    room(nodes, context),
    shared.length > 0 && `tainted ${codes(shared, 1)}`,
  ];
  return line(
    label ? `Pool ${code(name)}` : 'In no pool',
    facts,
    [fitting, keptOff].filter(Boolean).join('; '),
  );
}

function poolBlock(
  { name, label, candidates, nodes }: PoolOfNodes,
  isAlone: boolean,
  namesAll: boolean,
  context: ClusterContext,
): string {
  const shared = sharedTaints(nodes);
  const parts = namesAll
    ? candidates.flatMap(({ failures, nodes: alike }) =>
        alike.map((node) => ({ failures, nodes: [node] })),
      )
    : candidates.slice(0, MOST_LINES_IN_POOL);
  const rest = nodes.length - countNodes(parts);
  const withoutPool = isAlone ? '' : 'In no pool';
  const title = label ? `Pool ${code(name)}` : withoutPool;
  const heading = [
    title && `**${title}**`,
    plural(nodes.length, 'node'),
    shared.length > 0 && `tainted ${codes(shared)}`,
  ]
    .filter(Boolean)
    .join(', ');
  const lines = [
    ...parts.map((part) => nodesLine(part, new Set(shared), context)),
    ...(rest > 0 ? [`${plural(rest, 'more node')}, kept off in other ways`] : []),
  ];
  return `${title || shared.length > 0 ? `${heading}\n` : ''}${bullets(lines)}`;
}

const nameLengthOf = (candidates: readonly Candidate[]): number =>
  sumOf(nodesOf(candidates), ({ name }) => name.length);

export function nodeList(candidates: readonly Candidate[], context: ClusterContext): Blocks {
  const pools = byPool(candidates);
  const namesAll =
    countNodes(candidates) <= MOST_NAMED && nameLengthOf(candidates) <= MOST_NAMED * SHORT_NAME;
  const shown = namesAll ? pools : pools.slice(0, MOST_POOLS);
  const rest = pools.slice(shown.length);
  const sum = (count: (pool: PoolOfNodes) => number): number =>
    rest.reduce((total, pool) => total + count(pool), 0);
  const fitting = context.reading.fragment
    ? ''
    : `, of which the pod fits ${sum(({ fitCount }) => fitCount) || 'none'}`;
  return [
    ...(namesAll || pools.length <= MOST_POOLS_IN_DETAIL
      ? shown.map((pool) => poolBlock(pool, pools.length === 1, namesAll, context))
      : [bullets(shown.map((pool) => poolLine(pool, context)))]),
    rest.length > 0 &&
      `And ${plural(rest.length, 'more pool')} with ${plural(
        sum(({ nodes }) => nodes.length),
        'node',
      )}${fitting}.`,
  ];
}

export function onDemandList(candidates: Standings['pools'], context: ClusterContext): Blocks {
  const lines = candidates.slice(0, MOST_POOLS).map((candidate) => {
    const { kind, name, labels, taints, note } = candidate.pool;
    const verdict =
      takesPod(candidate) && !context.reading.fragment
        ? '**would add a node**'
        : standing(candidate, context);
    const facts = [
      zones(labels.get(ZONE_LABEL) ?? []),
      taints.length > 0 && `tainted ${codes(taints.map(formatTaint))}`,
    ];
    return line(
      `${prose(kind)} ${code(name)}`,
      facts,
      [verdict, note && prose(note)].filter(Boolean).join('; '),
    );
  });
  return [lines.length > 0 && `**On demand**\n${bullets(lines, candidates.length, 'pool')}`];
}

/** The nodes and pools that meet one constraint. */
export function meeting(
  id: ConstraintId,
  context: ClusterContext,
): { nodes: Candidate[]; lists: Blocks } {
  const { nodes: all, pools } = standingsOf(context);
  const nodes = all.filter((candidate) => meets(candidate, id));
  return {
    nodes,
    lists: [
      ...nodeList(nodes, context),
      ...onDemandList(
        pools.filter((candidate) => meets(candidate, id)),
        context,
      ),
    ],
  };
}
