import { ClusterView } from '../cluster/view';
import { readWorkloads } from '../manifest/workloads';
import { finish } from '../model/steps';
import { childOf, isRecord, samePath, valueAt, type Fields } from '../model/values';
import type { FieldPath } from '../model/workload';
import { Unreadable } from '../yaml/compose';
import { parseTree } from '../yaml/document';
import type { Span } from '../yaml/source';
import { withoutStartMarker } from '../yaml/split';
import { cursorIn } from './cursor/excerpt';
import {
  isContainerResources,
  namespaceIn,
  throughPatch,
  type TextRequest,
} from './cursor/typed-field';
import { topicsOf, type Topic } from './hover/describe';
import { describeDeviceRequest } from './hover/devices';
import { bullets, code, prose, type Blocks } from './hover/markdown';
import { judgeWorkload } from './judge-workload';
import { clusterContextOf, type JudgedWorkload, type Report } from './report';

export interface Hover {
  span: Span;
  markdown: string;
}

interface HoveredTopic {
  workload: JudgedWorkload;
  topic: Topic;
  span: Span;
}

const MOST_SHARERS = 4;
const PART_ONLY =
  'The rest of the pod is not seen here, so it may be kept off these nodes for other reasons.';
const POD_FIELDS = [
  'nodeSelector',
  'affinity',
  'tolerations',
  'topologySpreadConstraints',
  'nodeName',
  'runtimeClassName',
  'priorityClassName',
];

const holds = (span: Span, file: string, offset: number): boolean =>
  span.file === file && span.start <= offset && offset <= span.end;

function toHover({ file, start, end }: Span, blocks: Blocks, footer: Blocks): Hover | undefined {
  return blocks.some(Boolean)
    ? { span: { file, start, end }, markdown: [...blocks, ...footer].filter(Boolean).join('\n\n') }
    : undefined;
}

/** The narrowest field whose source is under the cursor. An absent field is located at its parent's key, so there the parent wins. */
function hitIn(
  { findings }: Report,
  workload: JudgedWorkload,
  file: string,
  offset: number,
): HoveredTopic | undefined {
  const context = clusterContextOf(workload);
  const messages = (): string[] =>
    findings
      .filter(({ origin, severity }) => origin?.workload === workload && severity !== 'info')
      .map(({ message }) => message);
  let best: HoveredTopic | undefined;
  for (const topic of context ? topicsOf(workload, context, workload.object.value, messages) : []) {
    const location = workload.object.locate(topic.path, 'entry');
    const span = location.caveat
      ? undefined
      : [location, ...(location.related ?? [])].find((each) => holds(each, file, offset));
    if (span && (!best || span.end - span.start < best.span.end - best.span.start))
      best = { workload, topic, span };
  }
  return best;
}

/** On a placement field of a judged workload, in whichever file the field's source is. */
export function hoverAt(report: Report, file: string, offset: number): Hover | undefined {
  const around = report.workloads.filter(({ object }) => holds(object.span, file, offset));
  const hitsIn = (workloads: readonly JudgedWorkload[]): HoveredTopic[] =>
    workloads.flatMap((workload) => hitIn(report, workload, file, offset) ?? []);
  const near = hitsIn(around);
  const [first, ...others] =
    near.length > 0
      ? near
      : hitsIn(report.workloads.filter((workload) => !around.includes(workload)));
  if (!first) return undefined;
  const nameOf = ({ workload: { kind, name } }: HoveredTopic): string =>
    `${prose(kind)} ${code(name)}`;
  const sharers = others.filter(({ workload }) => !workload.context.reading.fragment);
  const listed = sharers
    .slice(0, MOST_SHARERS)
    .map((hit) => `${nameOf(hit)}: ${prose(hit.workload.headline)}`);
  return toHover(first.span, first.topic.describe(), [
    first.workload.context.reading.fragment && PART_ONLY,
    sharers.length > 0 &&
      `This is for ${nameOf(first)}. The line also applies to:\n${bullets(listed, sharers.length, 'workload')}`,
  ]);
}

function parsed(text: string): unknown {
  const tree = parseTree(withoutStartMarker(text));
  return tree instanceof Unreadable ? undefined : tree.root?.value;
}

/** A copy in which the YAML text that `path` leads through has been read. */
function expanded(value: unknown, [step, ...rest]: FieldPath): unknown {
  if (step === undefined) return value;
  const owner = typeof value === 'string' ? parsed(value) : value;
  const child = expanded(childOf(owner, step), rest);
  if (Array.isArray(owner))
    return owner.map((item: unknown, index) => (index === step ? child : item));
  return isRecord(owner) ? { ...owner, [step]: child } : owner;
}

/** A pod with one of the map's fields, and those beside it that tell which nodes it is meant for. */
function podAround(owner: Fields, field: string, namespace: string): Fields {
  const spec = {
    nodeSelector: owner.nodeSelector,
    tolerations: owner.tolerations,
    affinity: { nodeAffinity: childOf(owner.affinity, 'nodeAffinity') },
    containers: [{ name: 'main', image: 'main', resources: owner.resources }],
    ...(field !== 'resources' && { [field]: owner[field] }),
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'main', namespace }, spec };
}

/** On a placement field that no judged workload has: in a patch, in values that are not used, or in an unknown kind. */
export function hoverInText(request: TextRequest): Hover | undefined {
  const { file, target, declarations } = request;
  const found = target.cluster && cursorIn(request);
  if (!found?.cursor.word.text) return undefined;
  const { cursor, document } = found;
  const { root, path } = throughPatch({
    root: expanded(parsed(document), cursor.path),
    path: cursor.path,
  });
  if (target.cluster && path.includes('devices') && path.includes('requests')) {
    const view = new ClusterView(target.cluster, namespaceIn(root, target), declarations);
    return toHover({ file, ...cursor.word }, describeDeviceRequest(root, path, view), []);
  }
  const depth = path.findIndex(
    (step, index) =>
      POD_FIELDS.includes(String(step)) ||
      (step === 'resources' &&
        typeof path[index + 1] !== 'number' &&
        isContainerResources({ root, path: path.slice(0, index + 1) })),
  );
  const owner = valueAt(root, path.slice(0, depth));
  if (depth < 0 || !isRecord(owner)) return undefined;

  const pod = podAround(owner, String(path[depth]), namespaceIn(cursor.object, target));
  const [reading] = readWorkloads(pod);
  const assessment =
    reading &&
    finish(judgeWorkload({ ...reading, fragment: true, refusals: [] }, target, declarations));
  const context = assessment && clusterContextOf(assessment);
  if (!assessment || !context) return undefined;
  const inPod = [
    'spec',
    ...(path[depth] === 'resources' ? ['containers', 0] : []),
    ...path.slice(depth),
  ];
  const topic = topicsOf(assessment, context, pod).find((each) => samePath(each.path, inPod));
  return topic && toHover({ file, ...cursor.word }, topic.describe(), [PART_ONLY]);
}
