// Makes one proposal in a copy of the text, which is rendered and judged again for all who use it.
import type { Severity } from '../diagnosis/draft-finding';
import { valueAt } from '../model/values';
import { invalidValue } from '../rules/invalid-value';
import { missingClass } from '../rules/missing-class';
import { missingVolume } from '../rules/missing-volume';
import { removedApiVersion } from '../rules/removed-api-version';
import { stalledRollout } from '../rules/stalled-rollout';
import { unknownField } from '../rules/unknown-field';
import type { Proposal, Renderer, SourcedObject, TextEdit } from '../yaml/source';
import { outcomeOf } from './fix-outcome';
import { sendsValuesToTaintedNodes } from './fragment-findings';
import { draftKey, isLoud, VERDICT_RANK } from './outcomes';
import type { Fix, JudgedWorkload, Report, RuleDraft } from './report';
import {
  caveatsOf,
  namesWith,
  sideEffectsOf,
  type FindUsers,
  type SideEffect,
} from './side-effects';

/** One finding, and all that trying its proposals takes. */
export interface FixSubject {
  report: Report;
  workload: JudgedWorkload;
  finding: RuleDraft;
  /** The workload's own object, or the claim or class that is to blame. */
  object: SourcedObject;
  /** The file that the finding is in. */
  file: string;
  renderer: Renderer;
  findUsers: FindUsers;
  signal?: AbortSignal;
}

export interface TriedFix {
  fix: Fix;
  after: JudgedWorkload;
}

interface WorkingEdit {
  edits: TextEdit[];
  after: JudgedWorkload;
  effects: SideEffect[];
}

const GRAVITY: Record<Severity, number> = { info: 0, warning: 1, error: 2 };

export const isRefusal = ({ rule }: RuleDraft): boolean =>
  [unknownField.id, invalidValue.id, removedApiVersion.id, missingVolume.id].includes(rule);

/** Whether the finding is gone and nothing is worse. One that only shows once the pod gets further is not the edit's doing. */
function mends(
  mended: RuleDraft,
  before: JudgedWorkload,
  after: JudgedWorkload,
  changesIntent: boolean,
): boolean {
  const count = ({ drafts }: JudgedWorkload, identity: string): number =>
    drafts.filter((each) => draftKey(each) === identity).length;
  const gain = VERDICT_RANK[after.verdict] - VERDICT_RANK[before.verdict];
  if (gain < 0 || count(after, draftKey(mended)) >= count(before, draftKey(mended))) return false;
  if (sendsValuesToTaintedNodes(before.context, after.context)) return false;
  const fresh = after.drafts.filter((each) => isLoud(each) && count(before, draftKey(each)) === 0);
  // A field that could not be read, or a class that was not found, was left out of the verdict, so putting it right may bring its own meaning to light.
  if ((isRefusal(mended) || mended.rule === missingClass.id) && !changesIntent)
    return !fresh.some(isRefusal);
  return fresh.every(
    ({ draft }) =>
      gain > 0 &&
      GRAVITY[draft.severity] <= Math.min(GRAVITY.warning, GRAVITY[mended.draft.severity]),
  );
}

/** The ways that mend the finding, one at a time. A way that edits a base is tried only when all its users are known. */
async function* workingEdits(
  subject: FixSubject,
  { changesIntent = false }: Proposal,
  ways: readonly TextEdit[][],
  editsBase: boolean,
): AsyncIterable<WorkingEdit> {
  const { report, workload, finding, object, renderer, signal } = subject;
  const declaresAnew = object !== workload.object;
  for (const edits of ways) {
    signal?.throwIfAborted();
    const edited = await renderer.render(edits, signal);
    const after = await report.judgeAgain(workload, edited, declaresAnew);
    if (!after || !mends(finding, workload, after, changesIntent)) continue;
    const { others, areAllKnown } = await subject.findUsers(edits.map(({ file }) => file));
    if (editsBase && !areAllKnown) continue;
    const made = { report, workload, finding, edits, edited, declaresAnew };
    yield { edits, after, effects: await sideEffectsOf(made, others, signal) };
  }
}

const isHarmless = ({ effects }: WorkingEdit): boolean => namesWith('harmed', effects).length === 0;

/** A slip is corrected for everyone. Any other change goes into a base only if all whom it reaches need it. */
function suitsAllUsers(
  working: WorkingEdit,
  proposal: Proposal,
  { value }: SourcedObject,
): boolean {
  const changesOnlyWrittenLines = proposal.edits.every(
    ({ op, path }) => op !== 'append' && valueAt(value, path) !== undefined,
  );
  if (changesOnlyWrittenLines && !proposal.changesIntent) return isHarmless(working);
  const isNeededByAll = working.effects.every(({ result }) => result === 'mended');
  return isNeededByAll && (changesOnlyWrittenLines || working.effects.length > 0);
}

async function editInBase(
  subject: FixSubject,
  proposal: Proposal,
): Promise<WorkingEdit | undefined> {
  const ways = subject.object.overlay?.editBases(proposal.edits) ?? [];
  for await (const working of workingEdits(subject, proposal, ways, true))
    if (suitsAllUsers(working, proposal, subject.object)) return working;
  return undefined;
}

/** The first way that harms nobody, or else the first that works. */
async function editInUnit(
  subject: FixSubject,
  proposal: Proposal,
): Promise<WorkingEdit | undefined> {
  let first: WorkingEdit | undefined;
  const ways = subject.object.edit(proposal.edits);
  for await (const working of workingEdits(subject, proposal, ways, false)) {
    if (isHarmless(working)) return working;
    first ??= working;
  }
  return first;
}

function endingOf({ workload, finding }: FixSubject, { after, effects }: WorkingEdit): string {
  const isRollout = finding.rule === stalledRollout.id || finding.draft.cause === 'rollout';
  const outcome = isRollout ? 'then the update completes' : outcomeOf(workload, after);
  return [outcome, ...caveatsOf(effects)].join('; ');
}

/** Nothing, if no way of making the proposal mends the finding. */
export async function tryProposal(
  subject: FixSubject,
  proposal: Proposal,
): Promise<TriedFix | undefined> {
  const inBase = await editInBase(subject, proposal);
  const working = inBase ?? (await editInUnit(subject, proposal));
  if (!working) return undefined;
  const { overlay } = subject.object;
  const patchesOver = !inBase && working.edits.some(({ file }) => file !== subject.file);
  const where = overlay && patchesOver ? `, only in overlay ${overlay.name}` : '';
  const fix = {
    title: `${proposal.title}${where} (${endingOf(subject, working)})`,
    edits: working.edits,
    changesIntent: proposal.changesIntent ?? false,
    harmsOthers: !isHarmless(working),
  };
  return { fix, after: working.after };
}
