// Rules only propose. Here their proposals are tried, and the best few are kept.
import { combine } from '../diagnosis/combine';
import { firstOfEach } from '../model/collections';
import type { FieldEdit, Proposal, Renderer, Rendering, TextEdit } from '../yaml/source';
import { detours } from './detours';
import { outcomeOf } from './fix-outcome';
import { isRefusal, tryProposal, type FixSubject, type TriedFix } from './fix-trial';
import { isLoud, VERDICT_RANK } from './outcomes';
import {
  clusterContextOf,
  type Finding,
  type Fix,
  type JudgedWorkload,
  type Report,
  type RuleDraft,
} from './report';
import { textFixesFor } from './text-fixes';

export interface Trial {
  edits: TextEdit[];
  edited: Rendering;
  after: JudgedWorkload;
  /** Such as "then fits 1 of 4 nodes". */
  outcome: string;
}

export type FixMeans = Pick<FixSubject, 'renderer' | 'findUsers' | 'signal'>;

export const MOST_FIXES = 4;
const MOST_WORKING = 6;
const MOST_JOINED = 8;

/** Every way of making these edits that still renders the workload, with what it would then be judged. */
export async function tryEdits(
  report: Report,
  workload: JudgedWorkload,
  edits: readonly FieldEdit[],
  renderer: Renderer,
  signal?: AbortSignal,
): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const textEdits of workload.object.edit(edits)) {
    signal?.throwIfAborted();
    const edited = await renderer.render(textEdits, signal);
    const after = await report.judgeAgain(workload, edited, false);
    if (after)
      trials.push({ edits: textEdits, edited, after, outcome: outcomeOf(workload, after) });
  }
  return trials;
}

/** Where several causes block together, the first proposals mend them all. */
function proposalsFor({ rule, draft }: RuleDraft, { drafts }: JudgedWorkload): Proposal[] {
  const blocks = (each: RuleDraft): boolean => each.draft.blocking === true || isRefusal(each);
  const own = draft.proposals?.() ?? [];
  if (!blocks({ rule, draft })) return own;
  const others = drafts
    .filter((each) => each.draft !== draft && blocks(each))
    .map((each) => each.draft.proposals?.() ?? []);
  const firsts = others.flatMap((proposals) => proposals.slice(0, 1));
  if (firsts.length === 0 || firsts.length > MOST_JOINED) return own;
  const fallbacks = others.flatMap((proposals) =>
    proposals.filter(({ changesIntent }) => changesIntent).slice(0, 1),
  );
  const joint = [firsts, fallbacks].flatMap((rest) =>
    own.map((proposal) => combine([proposal, ...rest])),
  );
  return [...new Map([...joint, ...own].map((proposal) => [proposal.title, proposal])).values()];
}

const letsPodsRun = ({ after }: TriedFix): boolean =>
  VERDICT_RANK[after.verdict] > VERDICT_RANK.pending && !after.willNotStart;

/** Lower is better, and each entry only breaks the ties of those before it. */
function costsOf({ fix, after }: TriedFix): number[] {
  return [
    fix.harmsOthers ? 1 : 0,
    fix.changesIntent ? 1 : 0,
    -VERDICT_RANK[after.verdict],
    after.drafts.filter(isLoud).length,
  ];
}

function bestFirst(a: TriedFix, b: TriedFix): number {
  const others = costsOf(b);
  const differences = costsOf(a).map((cost, index) => cost - (others[index] ?? 0));
  return differences.find((difference) => difference !== 0) ?? 0;
}

async function firstDetour(subject: FixSubject): Promise<TriedFix | undefined> {
  const context = clusterContextOf(subject.workload);
  for (const proposal of context ? detours(context) : []) {
    const tried = await tryProposal(subject, proposal);
    if (tried && letsPodsRun(tried)) return tried;
  }
  return undefined;
}

/** The fixes for a finding, each of them tried, best first. None leaves the pods stuck beside one that does not. */
export async function fixesFor(
  report: Report,
  { rule, origin, location, proposals: inText = [] }: Finding,
  means: FixMeans,
): Promise<Fix[]> {
  if (!origin) return textFixesFor(report, inText, means);
  const { workload, draft, other } = origin;
  const finding = { rule, draft };
  const object = other ?? workload.object;
  const subject = { ...means, report, workload, finding, object, file: location.file };

  const proposals = other ? draft.elsewhere?.proposals?.() : proposalsFor(finding, workload);
  const working: TriedFix[] = [];
  for (const proposal of proposals ?? []) {
    if (working.length === MOST_WORKING) break;
    const tried = await tryProposal(subject, proposal);
    if (tried) working.push(tried);
  }
  const mayDetour = draft.blocking && !other && workload.verdict === 'pending';
  if (mayDetour && !working.some(letsPodsRun)) {
    const detour = await firstDetour(subject);
    if (detour) working.push(detour);
  }

  const offered = working.some(letsPodsRun) ? working.filter(letsPodsRun) : working;
  const fixes = offered.sort(bestFirst).map(({ fix }) => fix);
  return firstOfEach(fixes, ({ title }) => title).slice(0, MOST_FIXES);
}
