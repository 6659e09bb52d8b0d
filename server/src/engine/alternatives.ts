// Files such as `class-dev.yaml` and `class-prod.yaml` declare one object in several ways, and only one gets applied.
import type { StoredKind } from '../cluster/kinds';
import type { Declared } from '../cluster/view';
import type { Assessment } from '../features/judge-workload';
import { draftKey, fallsShort, isLoud, VERDICT_RANK } from '../features/outcomes';
import type { RuleDraft } from '../features/report';
import type { KubeObject, LabelSelector } from '../model/objects';
import type { Steps } from '../model/steps';
import type { Workload } from '../model/workload';
import type { DeclaredWithAlternatives } from './declared/layers';

export type JudgeWith = (declared: Declared) => Steps<Assessment>;

/** The version taken for each object that does not get its first. */
type Picks = ReadonlyMap<string, KubeObject>;

/** The best first. */
type Outcomes = [Assessment, ...Assessment[]];

const MOST_COMBINATIONS = 64;

/** Notes which objects that have namesakes a judgement looks at. */
class Combination implements Declared {
  readonly consulted = new Map<string, { kind: StoredKind; name: string }>();

  constructor(
    private readonly declared: Declared,
    readonly picks: Picks,
  ) {}

  objects(kind: StoredKind): readonly KubeObject[] {
    return this.declared.objects(kind);
  }

  workloads(selector: LabelSelector): readonly Workload[] {
    return this.declared.workloads(selector);
  }

  named(kind: StoredKind, name: string): readonly KubeObject[] {
    const namesakes = this.declared.named(kind, name);
    if (namesakes.length < 2) return namesakes;
    const key = `${kind}/${name}`;
    const picked = this.picks.get(key);
    if (picked) return [picked];
    this.consulted.set(key, { kind, name });
    return namesakes;
  }
}

const loudCount = ({ drafts }: Assessment): number => drafts.filter(isLoud).length;

const bestFirst = (a: Assessment, b: Assessment): number =>
  VERDICT_RANK[b.verdict] - VERDICT_RANK[a.verdict] || loudCount(a) - loudCount(b);

/** Each combination with one more of the consulted objects in another version. */
function* variationsOf(
  { consulted, picks }: Combination,
  declared: DeclaredWithAlternatives,
  namespace: string,
): Iterable<Picks> {
  for (const [key, { kind, name }] of consulted)
    for (const version of declared.alternatives(kind, name, namespace).slice(1))
      yield new Map([...picks, [key, version]]);
}

const isSamePicks = (a: Picks, b: Picks): boolean =>
  a.size === b.size && [...a].every(([key, version]) => b.get(key) === version);

/** The best outcome, with only the findings that all have. If each fails in a way of its own, the best one's stay. */
function whatHoldsForEach(all: Outcomes): Assessment {
  const [best] = all;
  const holdsForEach = (draft: RuleDraft): boolean =>
    all.every(({ drafts }) => drafts.some((each) => draftKey(each) === draftKey(draft)));
  const common = best.drafts.filter((draft) => !isLoud(draft) || holdsForEach(draft));
  const explainsVerdict = !fallsShort(best.verdict) || common.some(isLoud);
  return explainsVerdict ? { ...best, drafts: common } : best;
}

/** Judges once, and with other versions of the objects that it looked at only if that finds something. */
export function* outcomesOf(
  judgeWith: JudgeWith,
  declared: DeclaredWithAlternatives,
): Steps<Outcomes> {
  const usual = new Combination(declared, new Map());
  const first = yield* judgeWith(usual);
  if (usual.consulted.size === 0 || loudCount(first) === 0) return [first];

  const outcomes: Outcomes = [first];
  const queue: Picks[] = [];
  const enqueueVariationsOf = (combination: Combination): void => {
    for (const picks of variationsOf(combination, declared, first.namespace)) {
      if (queue.length >= MOST_COMBINATIONS) return;
      if (!queue.some((queued) => isSamePicks(queued, picks))) queue.push(picks);
    }
  };
  enqueueVariationsOf(usual);
  for (const picks of queue) {
    const combination = new Combination(declared, picks);
    const assessment = yield* judgeWith(combination);
    outcomes.push(assessment);
    if (loudCount(assessment) === 0) break;
    enqueueVariationsOf(combination);
  }
  return outcomes.sort(bestFirst);
}

export function* judgeAlternatives(
  judgeWith: JudgeWith,
  declared: DeclaredWithAlternatives,
): Steps<Assessment> {
  const outcomes = yield* outcomesOf(judgeWith, declared);
  return outcomes.length > 1 ? whatHoldsForEach(outcomes) : outcomes[0];
}
