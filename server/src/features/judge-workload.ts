import { Cluster } from '../cluster/cluster';
import { onSameNodes } from '../cluster/same-nodes';
import { ClusterView, type Declared } from '../cluster/view';
import type { ClusterContext, ManifestContext } from '../diagnosis/context';
import { HEADER } from '../diagnosis/places';
import { readingOn } from '../manifest/on-cluster';
import { readingWithoutText, type WorkloadReading } from '../manifest/reading';
import type { Steps } from '../model/steps';
import { samePath } from '../model/values';
import type { FieldPath, Workload } from '../model/workload';
import { workloadIdOf } from '../model/workload-id';
import { platformsFor } from '../platforms';
import { RULES } from '../rules';
import type { Rule } from '../rules/rule';
import { internalError } from '../rules/text-rules';
import { alreadyAdmitted } from '../scheduler/admission/admit';
import type { Judgement, Verdict } from '../scheduler/judgement';
import { ownGroups } from '../scheduler/own-pods';
import { scheduleAdmitted } from '../scheduler/schedule';
import type { Platforms } from '../scheduler/supply';
import type { DuplicateKey } from '../yaml/source';
import { blameAutoscaler, Scaling } from './autoscaling';
import { allowForTemplate, speaksOfFragment } from './fragment-findings';
import { headlineOf } from './headline';
import { allowForOperator } from './operator-findings';
import type { JudgedWorkload, RuleDraft, Target } from './report';

export type Assessment = Omit<JudgedWorkload, 'location' | 'object'>;

const NO_CLUSTER = new Cluster();

function namespaceOf(workload: Workload, { cluster, namespace, contextNamespace }: Target): string {
  const given = workload.namespace ?? namespace;
  if (given) return given;
  const running = new Set(cluster && ownGroups(workload, cluster).map((group) => group.namespace));
  return (running.size === 1 ? [...running][0] : contextNamespace) ?? 'default';
}

export function reportCrash(what: string, error: unknown): Assessment['drafts'][number] {
  const message = `${what} failed, so its findings are missing: ${error instanceof Error ? error.message : String(error)}. This is a fault in Schedlint.`;
  return {
    rule: internalError.id,
    draft: { ...HEADER, cause: what, severity: 'warning', message },
  };
}

/** A rule that throws costs only its own findings. */
export function runRules(
  rules: readonly Rule[],
  context: ManifestContext | ClusterContext,
  checksPlacement: (rule: Rule) => boolean,
): Assessment['drafts'] {
  const found: RuleDraft[] = [];
  for (const rule of rules) {
    const before = found.length;
    try {
      for (const draft of rule.checkManifest?.(context) ?? []) found.push({ rule: rule.id, draft });
      if (!('judgement' in context) || !checksPlacement(rule)) continue;
      for (const draft of rule.checkPlacement?.(context) ?? [])
        found.push({ rule: rule.id, draft });
    } catch (error) {
      found.splice(before, Infinity, reportCrash(`The rule ${rule.id}`, error));
    }
  }
  return found;
}

/** `seesOnlyPart` is for a fragment, and for a workload whose namespace is filled in later. */
function verdictOf(
  context: ManifestContext | ClusterContext,
  drafts: Assessment['drafts'],
  seesOnlyPart: boolean,
): Verdict {
  const { refusals, cautions = [], templated, fragment } = context.reading;
  if (refusals.length > 0 && !fragment) return 'rejected';
  if (!('judgement' in context)) return 'unknown';
  const { verdict } = context.judgement;
  const severities = new Set(drafts.map(({ draft }) => draft.severity));
  if (seesOnlyPart) {
    const getsNoNode = verdict === 'pending' || verdict === 'rejected';
    return getsNoNode && severities.has('error') ? verdict : 'unknown';
  }
  const mayBeRefused = cautions.some(({ severity }) => severity === 'warning');
  if (templated.length === 0 && !mayBeRefused) return verdict;
  const allRun = verdict === 'fits' || verdict === 'on-demand';
  const isShownToFail = !allRun && (severities.has('error') || severities.has('warning'));
  return isShownToFail ? verdict : 'unknown';
}

function manifestContextOf(
  reading: WorkloadReading,
  duplicateKeys: readonly DuplicateKey[],
): ManifestContext {
  const inPod = (...podPath: FieldPath): FieldPath => reading.pathOf(podPath);
  return { reading, workload: reading.workload, duplicateKeys, inPod };
}

/** Runs the rules, and sums up. `crashes` are those that came before any rule. */
function assess(
  context: ManifestContext | ClusterContext,
  namespace: string,
  crashes: Assessment['drafts'] = [],
): Assessment {
  const { workload } = context;
  const { fragment = false, templated } = context.reading;
  const namespaceIsUnseen = templated.some((path) => samePath(path, ['metadata', 'namespace']));
  const checksPlacement = (rule: Rule): boolean => {
    if (fragment) return speaksOfFragment(rule, context);
    return !namespaceIsUnseen || rule.anyNamespace === true;
  };
  const found = runRules(RULES, context, checksPlacement);
  const blamed = 'judgement' in context ? blameAutoscaler(found, context) : found;
  const drafts = [...crashes, ...(fragment ? blamed.map(allowForTemplate) : blamed)];
  const verdict = verdictOf(context, drafts, fragment || namespaceIsUnseen);
  const judgement = 'judgement' in context ? context.judgement : undefined;
  const { wanted, placed } = judgement?.replicas ?? { wanted: workload.replicas, placed: 0 };
  const evicts = verdict === 'rejected' ? [] : (judgement?.evicts ?? []);
  const atMaximum = judgement?.autoscaling?.atMaximum?.replicas;
  return {
    verdict,
    feasibleNodes: judgement?.feasibleNodes ?? [],
    replicas: { wanted, placed: verdict === 'rejected' ? 0 : placed },
    atMaximum: atMaximum && { ...atMaximum, placed: verdict === 'rejected' ? 0 : atMaximum.placed },
    evicts:
      evicts.length > 0
        ? evicts.map(({ group, name, node }) => ({
            namespace: group.namespace,
            name,
            node: node.name,
          }))
        : undefined,
    schedulerMessage: judgement?.schedulerMessage,
    rollout: judgement?.rollout?.outcome,
    drafts,
    context,
    ...workloadIdOf(workload, namespace),
    ...headlineOf(verdict, context, drafts),
  };
}

function* assessOnCluster(
  manifest: ManifestContext,
  view: ClusterView,
  judge: (platforms: Platforms) => Steps<Judgement>,
): Steps<Assessment> {
  let judgement: Judgement;
  try {
    judgement = yield* onSameNodes(view.cluster, () => judge(platformsFor(view)));
  } catch (error) {
    return assess(manifest, view.namespace, [reportCrash('The placement check', error)]);
  }
  const namespaceAssumed = !manifest.workload.namespace;
  return assess({ view, judgement, namespaceAssumed, ...manifest }, view.namespace);
}

function* judgeAsWritten(
  reading: WorkloadReading,
  target: Target,
  declared: Declared,
  duplicateKeys: readonly DuplicateKey[],
): Steps<Assessment> {
  const namespace = namespaceOf(reading.workload, target);
  const view = new ClusterView(target.cluster ?? NO_CLUSTER, namespace, declared, target.additions);
  const scaling = new Scaling(reading, view);
  const manifest = { ...manifestContextOf(reading, duplicateKeys), workload: scaling.workload };
  if (!target.cluster) return assess(manifest, namespace);
  return yield* assessOnCluster(manifest, view, (platforms) => scaling.schedule(platforms));
}

/** Judges one workload, which need not have any text. */
export function* judgeWorkload(
  asRead: WorkloadReading,
  target: Target,
  declared: Declared,
  duplicateKeys: readonly DuplicateKey[] = [],
): Steps<Assessment> {
  const reading = readingOn(target.cluster, asRead);
  const judge = (each: WorkloadReading): Steps<Assessment> =>
    judgeAsWritten(each, target, declared, duplicateKeys);
  const asWritten = yield* judge(reading);
  if (!reading.operator) return asWritten;
  const { verdict, drafts } = yield* allowForOperator(asWritten, reading, judge);
  return { ...asWritten, verdict, drafts, ...headlineOf(verdict, asWritten.context, drafts) };
}

/** Judges a pod that the cluster has already, against the cluster as it is. */
export function judgeAdmittedPod(workload: Workload, cluster: Cluster): Steps<Assessment> {
  const reading = readingWithoutText(workload);
  const view = new ClusterView(cluster, workload.namespace);
  const admission = alreadyAdmitted(workload, view.namespace);
  return assessOnCluster(manifestContextOf(reading, []), view, (platforms) =>
    scheduleAdmitted(workload, admission, view, platforms),
  );
}
