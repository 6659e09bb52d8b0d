// What an edit does to the other workloads, targets and overlays that the edited files feed.
import { listOf } from '../model/words';
import type { Renderer, Rendering, TextEdit } from '../yaml/source';
import { draftKey, fallsShort, VERDICT_RANK } from './outcomes';
import type { JudgedWorkload, Report, RuleDraft } from './report';

/** Another unit, or the same one under another target. */
export interface OtherUser {
  /** For titles, such as `staging`. */
  name: string;
  report: Report;
  renderer: Renderer;
}

export interface FileUsers {
  others: readonly OtherUser[];
  /** False when the files may have users that were not found, as outside the repository. */
  areAllKnown: boolean;
}

export type FindUsers = (files: readonly string[]) => Promise<FileUsers>;

export interface SideEffect {
  /** The target, overlay or workload that the edit changes. */
  name: string;
  /** It is `mended` if it had the same finding, and `untried` if it has no cluster to be judged against. */
  result: 'harmed' | 'mended' | 'untried' | 'changed';
}

/** An edit that was made for one workload. */
export interface MadeEdit {
  report: Report;
  workload: JudgedWorkload;
  /** What it is to mend, if it is a fix. */
  finding?: RuleDraft;
  edits: readonly TextEdit[];
  edited: Rendering;
  /** It changes a claim or a class, and so may bear on workloads whose own text stays. */
  declaresAnew: boolean;
}

const errorsOf = ({ drafts }: JudgedWorkload): Set<string> =>
  new Set(drafts.filter(({ draft }) => draft.severity === 'error').map(draftKey));

function isWorse(after: JudgedWorkload, before: JudgedWorkload): boolean {
  const loss = VERDICT_RANK[before.verdict] - VERDICT_RANK[after.verdict];
  if (loss < 0) return false;
  const placesFewer = loss > 0 || after.replicas.placed < before.replicas.placed;
  if (fallsShort(after.verdict) && placesFewer) return true;
  return errorsOf(after).size > errorsOf(before).size;
}

function resultFor(
  before: JudgedWorkload,
  after: JudgedWorkload | undefined,
  made: MadeEdit,
): SideEffect['result'] {
  if (!after || isWorse(after, before)) return 'harmed';
  const hasFinding = ({ drafts }: JudgedWorkload): boolean =>
    drafts.some((each) => made.finding && draftKey(each) === draftKey(made.finding));
  if (hasFinding(before) && !hasFinding(after)) return 'mended';
  const lacksCluster = !('judgement' in after.context) && made.report.target.cluster !== undefined;
  return lacksCluster ? 'untried' : 'changed';
}

export function changedWorkloads(
  workloads: readonly JudgedWorkload[],
  { objects }: Rendering,
): JudgedWorkload[] {
  // An unchanged document keeps its instance, and only a tool's output has to be compared.
  const instances = new Set(objects.map(({ value }) => value));
  const doubtful = workloads.filter(({ object }) => !instances.has(object.value));
  if (doubtful.length === 0) return doubtful;
  const known = new Set(workloads.map(({ object }) => object.value));
  const fresh = [...instances].filter((value) => !known.has(value));
  const texts = new Set(fresh.map((value) => JSON.stringify(value)));
  return doubtful.filter(({ object }) => !texts.has(JSON.stringify(object.value)));
}

async function effectsIn(
  report: Report,
  edited: Rendering,
  made: MadeEdit,
  nameOf: (workload: JudgedWorkload) => string,
): Promise<SideEffect[]> {
  const others = report.workloads.filter((each) => each !== made.workload);
  const touched = made.declaresAnew ? others : changedWorkloads(others, edited);
  const effects: SideEffect[] = [];
  for (const before of touched) {
    const after = await report.judgeAgain(before, edited, made.declaresAnew);
    effects.push({ name: nameOf(before), result: resultFor(before, after, made) });
  }
  return effects;
}

export async function sideEffectsOf(
  made: MadeEdit,
  others: readonly OtherUser[],
  signal?: AbortSignal,
): Promise<SideEffect[]> {
  const elsewhere = await Promise.all(
    others.map(async ({ name, report, renderer }) => {
      const edited = await renderer.render(made.edits, signal);
      return effectsIn(report, edited, made, () => name);
    }),
  );
  const here = await effectsIn(
    made.report,
    made.edited,
    made,
    ({ kind, name }) => `${kind} ${name}`,
  );
  return [...here, ...elsewhere.flat()];
}

export function namesWith(result: SideEffect['result'], effects: readonly SideEffect[]): string[] {
  return [...new Set(effects.filter((each) => each.result === result).map(({ name }) => name))];
}

const MOST_NAMED = 2;

/** Such as "breaks staging", for the end of a title. */
export function caveatsOf(effects: readonly SideEffect[]): string[] {
  const harmed = namesWith('harmed', effects);
  const untried = namesWith('untried', effects);
  return [
    ...(harmed.length > 0 ? [`breaks ${listOf(harmed, MOST_NAMED)}`] : []),
    ...(untried.length > 0 ? [`not tried on ${listOf(untried, MOST_NAMED)}`] : []),
  ];
}
