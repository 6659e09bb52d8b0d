// What is declared far from a file may or may not be applied. It must neither hide a finding nor be called missing.
import type { StoredKind } from '../cluster/kinds';
import type { ClusterContext } from '../diagnosis/context';
import { HEADER } from '../diagnosis/places';
import type { Assessment } from '../features/judge-workload';
import { draftKey, fallsShort, isLoud, VERDICT_RANK } from '../features/outcomes';
import { clusterContextOf, type RuleDraft, type Target } from '../features/report';
import { relativeName } from '../io/files';
import { requiredPodTerms } from '../model/pod-terms';
import type { Steps } from '../model/steps';
import { listOf, sentences } from '../model/words';
import type { Workload } from '../model/workload';
import { fargateProfile } from '../rules/fargate-profile';
import { fargateUnsupported } from '../rules/fargate-unsupported';
import { missingScheduler } from '../rules/missing-scheduler';
import { notChecked } from '../rules/not-checked';
import type { Verdict } from '../scheduler/judgement';
import { outcomesOf, type JudgeWith } from './alternatives';
import { Borrowed, isWorkload, Lacking } from './declared/borrowed';
import type { Declaration } from './declared/declarations';
import type { DeclaredWithAlternatives } from './declared/layers';
import type { DistantDeclarations } from './declared/scope';

/** A judgement with some distant declarations counted as applied. */
interface Supposition {
  assessment: Assessment;
  borrowed: Borrowed;
}

/** Nothing asks for these by name. They are tried apart first, as a profile may claim a pod that a pool would take. */
const POOL_KINDS: readonly StoredKind[] = [
  'NodePool',
  'NodeOverlay',
  'NodeGroup',
  'NodeSource',
  'ComputeClass',
];
const PROFILE_KINDS: readonly StoredKind[] = ['FargateProfile'];
const STORAGE_KINDS: readonly StoredKind[] = ['PersistentVolume', 'StorageClass'];

const MOST_NARROWINGS = 32;

const loudKeys = ({ drafts }: Assessment): string[] => drafts.filter(isLoud).map(draftKey);

/** How the pods fare once they are admitted. */
const outlookOf = (assessment: Assessment): Verdict =>
  clusterContextOf(assessment)?.judgement.outlook ?? 'pending';

/** Whether it has an error or a warning that some further object could end. */
export function mayNeedDistant(assessment: Assessment): boolean {
  const judgement = clusterContextOf(assessment)?.judgement;
  const loud = assessment.drafts.filter(isLoud);
  if (!judgement || loud.length === 0) return false;
  return (
    fallsShort(judgement.verdict) ||
    loud.some(({ rule, draft }) => draft.blocking === true || rule === fargateProfile.id) ||
    loud.some(({ rule }) => rule === missingScheduler.id)
  );
}

/** An unsuitable pool moves the blame and mends nothing, so fewer findings count only if the pods then run, or for storage. */
function isBetter({ assessment: after, borrowed }: Supposition, before: Assessment): boolean {
  // A profile takes any pod of its namespace, also one that was plainly meant for other nodes.
  const isMisfit = ({ drafts }: Assessment) =>
    drafts.some(({ rule }) => rule === fargateUnsupported.id);
  if (isMisfit(after) && !isMisfit(before)) return false;
  const outlook = outlookOf(after);
  if (fallsShort(outlookOf(before)) && VERDICT_RANK[outlook] > VERDICT_RANK[outlookOf(before)])
    return true;
  const isStorage = borrowed.offered.every(({ kind }) =>
    STORAGE_KINDS.some((each) => each === kind),
  );
  if (fallsShort(outlook) && !isStorage) return false;
  const [was, is] = [loudKeys(before), loudKeys(after)];
  return is.length < was.length && is.every((key) => was.includes(key));
}

/** Leaves out ever smaller parts of what was offered, for as long as the rest still helps as much. */
function* narrowed(
  helpful: Supposition,
  suppose: (offered: Declaration[]) => Steps<Supposition>,
): Steps<Supposition> {
  const rank = VERDICT_RANK[outlookOf(helpful.assessment)];
  const isAsGood = ({ assessment }: Supposition): boolean =>
    VERDICT_RANK[outlookOf(assessment)] >= rank &&
    loudKeys(assessment).length <= loudKeys(helpful.assessment).length;
  let best = helpful;
  let tries = 0;
  let size = helpful.borrowed.offered.length;
  while (size > 1) {
    size = Math.ceil(size / 2);
    // From the end, so that the first of several that would do is the one that is named.
    for (let end = best.borrowed.offered.length; end > 0 && tries < MOST_NARROWINGS; end -= size) {
      const { offered } = best.borrowed;
      const rest = [...offered.slice(0, Math.max(0, end - size)), ...offered.slice(end)];
      if (rest.length === 0) continue;
      tries += 1;
      const smaller = yield* suppose(rest);
      if (isAsGood(smaller)) best = smaller;
    }
  }
  return best;
}

function soughtWorkloads(
  { workload }: ClusterContext,
  { layers }: DistantDeclarations,
): Workload[] {
  const [term] = requiredPodTerms(workload.template.spec, 'podAffinity');
  return term?.labelSelector ? [...layers.workloads(term.labelSelector)] : [];
}

/** The distant declarations that the judgement rests on. */
function usedBy({ assessment, borrowed }: Supposition): Declaration[] {
  const view = clusterContextOf(assessment)?.view;
  const askedFor = [...borrowed.askedFor.values()].flatMap(
    ({ kind, name }) => view?.get(kind, name) ?? [],
  );
  return [...askedFor, ...borrowed.offered];
}

function describe(declaration: Declaration): string {
  const name = isWorkload(declaration) ? declaration.name : declaration.metadata.name;
  return `${declaration.kind} ${name}`;
}

function notice(used: readonly Declaration[], distant: DistantDeclarations): string {
  const places = used.flatMap((each) => distant.placeOf(each)?.file ?? []);
  const files = [...new Set(places)].map((file) => relativeName(distant.top, file));
  const needs = [...new Set(used.map(describe))];
  const thoseFiles = files.length > 1 ? 'those files' : 'that file';
  return sentences(
    `This pod needs ${listOf(needs)}, which ${needs.length > 1 ? 'were' : 'was'} found only in ${listOf(files)}.`,
    `It is not known whether ${thoseFiles} will be applied to this cluster.`,
    `Apply ${thoseFiles} first, or put all that is applied together in one target of .schedlint.yaml.`,
  );
}

/** Keeps what is wrong even with the distant objects, and puts one info in place of what they would mend. */
function restingOn(
  used: readonly Declaration[],
  distant: DistantDeclarations,
  before: Assessment,
  after: Assessment,
): Assessment {
  const keysBefore = new Set(before.drafts.map(draftKey));
  const keysAfter = new Set(loudKeys(after));
  const loudBefore = before.drafts.filter(isLoud);
  const mended = loudBefore.find((each) => !keysAfter.has(draftKey(each))) ?? loudBefore[0];
  const { path: field, part } = mended?.draft ?? HEADER;
  const info: RuleDraft = {
    rule: notChecked.id,
    draft: {
      path: field,
      part,
      cause: 'distant',
      severity: 'info',
      message: notice(used, distant),
    },
  };
  // A fresh info, such as that a pool would supply the node, would take the distant object for granted.
  const kept = after.drafts.filter((each) => isLoud(each) || keysBefore.has(draftKey(each)));
  const drafts = [...kept, info];
  if (VERDICT_RANK[after.verdict] <= VERDICT_RANK.pending) return { ...after, drafts };
  const headline = `Not known: needs ${listOf([...new Set(used.map(describe))], 1)} from elsewhere`;
  return { ...after, drafts, verdict: 'unknown', headline };
}

/** Judges again with what the rest of the repository declares. `first` stands unless that makes a difference. */
export function* judgeWithDistant(
  first: Assessment,
  judgeWith: JudgeWith,
  {
    near,
    distant,
    target,
  }: { near: DeclaredWithAlternatives; distant: DistantDeclarations; target: Target },
): Steps<Assessment> {
  const context = clusterContextOf(first);
  if (!context) return first;
  const isInstalled = (declaration: Declaration): boolean =>
    distant.placeOf(declaration)?.targets?.some((name) => name === target.name) ?? false;
  const lacking = new Lacking(context.view, distant.layers, isInstalled);
  function* suppose(offered: Declaration[]): Steps<Supposition> {
    const borrowed = new Borrowed(near, lacking, offered);
    const [assessment] = yield* outcomesOf(judgeWith, borrowed);
    return { assessment, borrowed };
  }

  const unchanged = { assessment: first, borrowed: new Borrowed(near, lacking, []) };
  let best = lacking.hasAnyToAskFor() ? yield* suppose([]) : unchanged;
  const offers = [POOL_KINDS, PROFILE_KINDS, STORAGE_KINDS]
    .map((kinds): Declaration[] => kinds.flatMap((kind) => lacking.ofKind(kind)))
    .concat([soughtWorkloads(context, distant)])
    .filter((offer) => offer.length > 0);
  if (offers.length > 1) offers.push(offers.flat());
  for (const offer of offers) {
    if (!mayNeedDistant(best.assessment)) break;
    const supposition = yield* suppose([...new Set([...best.borrowed.offered, ...offer])]);
    if (isBetter(supposition, best.assessment)) best = yield* narrowed(supposition, suppose);
  }

  const used = usedBy(best);
  if (used.length === 0) return first;
  const uncertain = used.filter((each) => !isInstalled(each));
  return uncertain.length > 0
    ? restingOn(uncertain, distant, first, best.assessment)
    : best.assessment;
}
