import type { NodeInfo } from '../../cluster/nodes';
import { roomOn } from '../../diagnosis/candidate-facts';
import type { ClusterContext } from '../../diagnosis/context';
import { seesLoad } from '../../diagnosis/demand-fields';
import { requestOrigin } from '../../diagnosis/request-origin';
import { standingsOf } from '../../diagnosis/standings';
import { mostOf } from '../../model/collections';
import type { ResourceRequirements } from '../../model/objects';
import { plural, sentences, withUnit } from '../../model/words';
import type { FieldPath } from '../../model/workload';
import { isSelected, nodesOf, type Candidate } from '../../scheduler/candidate';
import { bullets, code, prose, type Blocks } from './markdown';
import { nodeList, onDemandList } from './node-list';

const MOST_RESOURCES = 8;

const isEligible = ({ failures }: Candidate): boolean =>
  failures.every(({ kind }) => kind === 'resource' || kind === 'unsupported');

/** The nodes whose room matters, and what to call them. */
function compared(all: readonly Candidate[]): { nodes: NodeInfo[]; among: string } {
  const nodesWhere = (test: (candidate: Candidate) => boolean): NodeInfo[] =>
    nodesOf(all.filter(test));
  const eligible = nodesWhere(isEligible);
  if (eligible.length > 0)
    return {
      nodes: eligible,
      among: `the ${plural(eligible.length, 'node')} that the pod's other constraints allow`,
    };
  const selected = nodesWhere(isSelected);
  const nodes = selected.length > 0 ? selected : nodesWhere(() => true);
  return {
    nodes,
    among: `${selected.length > 0 ? `the ${plural(nodes.length, 'node')} that the pod selects` : 'all nodes'}, though other constraints keep it off`,
  };
}

function mostRoom(resource: string, nodes: readonly NodeInfo[], context: ClusterContext): string {
  const wanted = context.judgement.pod.requests.get(resource) ?? 0;
  const { aside } = requestOrigin(resource, context);
  const asks = `${code(resource)}: ${context.reading.fragment ? 'this' : 'the pod'} requests **${prose(withUnit(resource, wanted))}**${aside && ` ${prose(aside)}`}.`;
  const most = mostOf(nodes, (node) => roomOn(node, resource, context));
  const roomiest = nodes.find((node) => roomOn(node, resource, context) === most);
  if (!roomiest) return asks;
  const largest = mostOf(nodes, ({ allocatable }) => allocatable.get(resource) ?? 0);
  if (largest === 0) return `${asks} None of these nodes has any.`;
  const enough = nodes.filter((node) => roomOn(node, resource, context) >= wanted).length;
  return sentences(
    asks,
    `The most room is **${prose(withUnit(resource, most))}**, on ${code(roomiest.name)}; ${enough > 0 ? plural(enough, 'node has', 'nodes have') : 'none has'} enough.`,
    enough === 0 &&
      largest > most &&
      `The largest has ${prose(withUnit(resource, largest))} when empty.`,
  );
}

/** `path` starts in `resources`. */
export function describeResources(
  written: ResourceRequirements,
  [side, one]: FieldPath,
  context: ClusterContext,
): Blocks {
  if (side !== undefined && side !== 'requests' && side !== 'limits') return [];
  const names = Object.keys(
    side ? (written[side] ?? {}) : { ...written.requests, ...written.limits },
  ).filter((name) => one === undefined || name === one);
  if (names.length === 0) return [];
  const { nodes: all, pools } = standingsOf(context);
  const eligible = all.filter(isEligible);
  const { claimed } = context.judgement.supply;
  const { nodes, among } = compared(claimed ? [] : all);
  const lines = names.slice(0, MOST_RESOURCES).map((name) => mostRoom(name, nodes, context));
  return [
    lines.length > 1 ? bullets(lines) : lines[0],
    sentences(
      side === 'limits' &&
        names.some((name) => written.requests?.[name] !== undefined) &&
        'The scheduler counts requests, not limits.',
      nodes.length > 0 && `Room is compared on ${among}.`,
      nodes.length > 0 &&
        !seesLoad(context.view.cluster) &&
        'No pods were read, so what they hold is not counted.',
    ),
    ...nodeList(eligible, context),
    ...onDemandList(claimed ? pools : pools.filter(isEligible), context),
  ];
}
