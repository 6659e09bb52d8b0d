// How much of each thing that makes pods was judged, and an info for what no other finding accounts for.
import { clusterContextOf, type JudgedWorkload, type Target } from '../features/report';
import { gapsIn } from '../manifest/gaps';
import type { Gap } from '../manifest/gaps/gap';
import { defaultsGap } from '../manifest/gaps/operators';
import { VALUES_WRAPPER } from '../manifest/workloads';
import { groupBy } from '../model/collections';
import { textAt } from '../model/values';
import { notChecked } from '../rules/not-checked';
import type { Rendering, SourcedObject, Span, TextFinding } from '../yaml/source';

/** One object, release or text that makes pods. */
export interface CoverageEntry {
  /** An object's kind, or a noun such as `document`. */
  kind: string;
  extent: 'judged' | 'partly' | 'skipped';
  /** In a few words. Absent when it was judged. */
  reason?: string;
}

interface ObjectCoverage {
  entry: CoverageEntry;
  info?: TextFinding;
}

const UNREAD_TEXT: Partial<Record<TextFinding['rule'], CoverageEntry>> = {
  'yaml-syntax': { kind: 'document', extent: 'skipped', reason: 'not valid YAML' },
  'render-failed': { kind: 'chart or kustomization', extent: 'skipped', reason: 'not rendered' },
  'not-checked': { kind: 'document', extent: 'skipped', reason: 'not readable as a manifest' },
};

export const NOT_DOWNLOADED = 'not downloaded';

const PARTLY_RENDERED: CoverageEntry = {
  kind: 'chart or kustomization',
  extent: 'partly',
  reason: 'not all of it was rendered',
};

export const notCheckedInfo = (message: string, { file, start, end }: Span): TextFinding => ({
  rule: 'not-checked',
  severity: 'info',
  message,
  span: { file, start, end },
});

const saysNotChecked = ({ drafts }: JudgedWorkload): boolean =>
  drafts.some(({ rule }) => rule === notChecked.id);

/** The scheduler has an answer for the pods as they are written, and it is not the verdict. */
function restsOnDefaults(workload: JudgedWorkload): boolean {
  const asWritten = clusterContextOf(workload)?.judgement.verdict ?? 'unknown';
  return workload.context.reading.operator !== undefined && asWritten !== 'unknown';
}

function whatIsUnseen(workloads: readonly JudgedWorkload[]): string {
  if (workloads.some(({ context }) => context.reading.templated.length > 0))
    return 'values are filled in later';
  if (workloads.some((each) => clusterContextOf(each)?.judgement.unread.length))
    return "some of the cluster's objects were not read";
  return 'placement depends on something that cannot be seen';
}

function accountOf(
  object: SourcedObject,
  workloads: readonly JudgedWorkload[],
  target: Target,
): ObjectCoverage | undefined {
  const kind = textAt(object.value, 'kind') ?? 'document';
  const readings = workloads.map(({ context }) => context.reading);
  const { unread, additions } = gapsIn(object.value, readings, target.kinds);
  const withGap = (
    extent: CoverageEntry['extent'],
    { path, reason, message }: Gap,
  ): ObjectCoverage => ({
    entry: { kind, extent, reason },
    info: notCheckedInfo(message, object.locate(path, 'entry')),
  });
  if (unread) return withGap(workloads.length > 0 && target.cluster ? 'partly' : 'skipped', unread);
  if (workloads.length === 0) return undefined;
  if (workloads.every(({ verdict }) => verdict === 'rejected'))
    return { entry: { kind, extent: 'judged' } };
  // Each front says so in its own way, once.
  if (!target.cluster) return { entry: { kind, extent: 'skipped', reason: 'no cluster' } };
  if (workloads.some(saysNotChecked)) {
    const reason = additions?.reason ?? whatIsUnseen(workloads);
    return { entry: { kind, extent: 'partly', reason } };
  }
  if (additions) return withGap('partly', additions);
  const unknown = workloads.find(({ verdict }) => verdict === 'unknown');
  if (!unknown) return { entry: { kind, extent: 'judged' } };
  if (restsOnDefaults(unknown)) return withGap('partly', defaultsGap(kind));
  return { entry: { kind, extent: 'partly', reason: whatIsUnseen(workloads) } };
}

/** Without a placement block in them, they may be any program's settings. */
function accountOfValues(
  [first]: readonly JudgedWorkload[],
  target: Target,
): ObjectCoverage | undefined {
  if (!first) return undefined;
  const kind = 'values or patch file';
  if (!target.cluster) return { entry: { kind, extent: 'skipped', reason: 'no cluster' } };
  const message =
    'Only node selectors, node affinity and requests are checked here, because the chart or kustomization that uses this file was not found. ' +
    'Check it with its chart by --values or a target in .schedlint.yaml, or list it in a kustomization.';
  return {
    entry: { kind, extent: 'partly', reason: 'the chart or kustomization was not found' },
    info: notCheckedInfo(message, first.location),
  };
}

const isValues = ({ value }: SourcedObject): boolean =>
  textAt(value, 'apiVersion') === VALUES_WRAPPER.apiVersion;

/** However many findings a failed render has, it is one release. */
function unreadTextsIn({ findings }: Rendering, isRestJudged: boolean): CoverageEntry[] {
  const gaps = findings.filter(({ isRemark }) => !isRemark);
  const failed = gaps.find(({ rule }) => rule === 'render-failed');
  const isPartly = failed?.severity === 'info' && isRestJudged;
  if (failed?.missing?.length)
    return [
      { ...PARTLY_RENDERED, extent: isPartly ? 'partly' : 'skipped', reason: NOT_DOWNLOADED },
    ];
  if (isPartly) return [PARTLY_RENDERED];
  return (failed ? [failed] : gaps).flatMap(({ rule }) => UNREAD_TEXT[rule] ?? []);
}

export function coverageOf(
  rendering: Rendering,
  workloads: readonly JudgedWorkload[],
  target: Target,
): { entries: CoverageEntry[]; infos: TextFinding[] } {
  const unread = unreadTextsIn(rendering, workloads.length > 0 && target.cluster !== undefined);
  const byObject = groupBy(workloads, ({ object }) => object);
  const accounts = rendering.objects.flatMap((object) => {
    const own = byObject.get(object) ?? [];
    if (!isValues(object)) return accountOf(object, own, target) ?? [];
    // They stand in for a release that was not rendered, which has its own finding.
    if (unread.length > 0) return [];
    return accountOfValues(own, target) ?? [];
  });
  return {
    entries: [...unread, ...accounts.map(({ entry }) => entry)],
    infos: accounts.flatMap(({ info }) => info ?? []),
  };
}
