// Judges one unit's objects against one target, and remembers the verdicts for as long as they hold.
import { allowForDoubts } from '../features/doubts';
import { judgeWorkload, type Assessment } from '../features/judge-workload';
import type { JudgedWorkload, Target } from '../features/report';
import { readingsOf } from '../manifest/workloads';
import { finish, type Steps } from '../model/steps';
import { isRecord } from '../model/values';
import type { Rendering, SourcedObject, TextFinding } from '../yaml/source';
import { judgeAlternatives, type JudgeWith } from './alternatives';
import type { CoveredReport } from './analysis';
import { counterpartOf, type WorkloadInObject } from './counterpart';
import { coverageOf } from './coverage';
import { Declarations } from './declared/declarations';
import { Layers, OWN_DISTANCE } from './declared/layers';
import type { DeclarationScope, ReadDepth } from './declared/scope';
import { judgeWithDistant, mayNeedDistant } from './distant';
import { allowForDistantScheduler } from './distant-scheduler';
import { findingsOf } from './findings';
import { seeksPods } from './readings';
import { withoutPauses } from './slices';

interface ReportOptions {
  since?: number;
  /** For a rendering that is a part of another. */
  whole?: Rendering;
  /** Findings that stand for nothing that makes pods. */
  remarks?: readonly TextFinding[];
}

interface RememberedVerdicts {
  /** Of the cluster. */
  revision: number;
  inputs: unknown[];
  near: Assessment[];
  withDistant?: { inputs: unknown[]; assessments: Assessment[] };
}

export const isSameList = (a: readonly unknown[], b: readonly unknown[]): boolean =>
  a.length === b.length && a.every((item, index) => item === b[index]);

/** Differs when something in these layers has changed that a verdict could depend on. */
export const versionOf = (layers: Layers | undefined, pods = true): unknown[] => [
  layers,
  layers?.objectRevision,
  pods && layers?.workloadRevision,
];

function withPlace(assessment: Assessment, object: SourcedObject): JudgedWorkload {
  const { reading, inPod } = assessment.context;
  const location = reading.fragment
    ? object.locate(inPod('spec', 'nodeSelector'), 'key')
    : object.locate(['kind'], 'entry');
  return { object, location, ...allowForDoubts(assessment, object) };
}

export class Judge {
  /** Set when a workload of the latest report has a finding that the rest of the repository could bear on. */
  distantNeed: ReadDepth | undefined;
  /** By the object's value, which stays the same instance while its text does. */
  private readonly remembered = new Map<unknown, RememberedVerdicts>();

  /** `runTrial` judges the edits that are tried. */
  constructor(
    readonly target: Target,
    private readonly scope: DeclarationScope,
    private readonly runTrial = withoutPauses,
  ) {}

  /** A verdict made at the cluster's revision `since` or later still serves, which keeps typing quick while pods churn. */
  *assess(object: SourcedObject, since?: number): Steps<Assessment[]> {
    const { value } = object;
    const readings = readingsOf(value, this.target.kinds);
    if (readings.length === 0 || !isRecord(value)) return [];
    const pods = readings.some(seeksPods);
    const { near, distant } = this.scope;

    const revision = this.target.cluster?.revision ?? 0;
    const inputs = versionOf(near, pods);
    let verdicts = this.remembered.get(value);
    if (
      !verdicts ||
      verdicts.revision < (since ?? revision) ||
      !isSameList(verdicts.inputs, inputs)
    ) {
      const assessments: Assessment[] = [];
      for (const reading of readings)
        assessments.push(yield* judgeAlternatives(this.judgeOf({ object, reading }), near));
      verdicts = { revision, inputs, near: assessments };
      this.remembered.set(value, verdicts);
    }
    if (!verdicts.near.some(mayNeedDistant)) return verdicts.near;

    if (this.distantNeed !== 'pods') this.distantNeed = pods ? 'pods' : 'objects';
    const distantInputs = versionOf(distant?.layers, pods);
    if (!verdicts.withDistant || !isSameList(verdicts.withDistant.inputs, distantInputs)) {
      const assessments: Assessment[] = [];
      for (const first of verdicts.near)
        assessments.push(yield* this.lookAfar(first, object, near));
      verdicts.withDistant = { inputs: distantInputs, assessments };
    }
    return verdicts.withDistant.assessments;
  }

  /** The scope must hold the rendering's own objects already. */
  report(
    rendering: Rendering,
    { since, whole = rendering, remarks = [] }: ReportOptions = {},
  ): CoveredReport {
    this.distantNeed = undefined;
    this.forgetAllBut(rendering);
    const workloads = rendering.objects.flatMap((object) =>
      finish(this.assess(object, since)).map((assessment) => withPlace(assessment, object)),
    );
    const { entries, infos } = coverageOf(rendering, workloads, this.target);
    const withInfos: Rendering = {
      objects: rendering.objects,
      findings: [...rendering.findings, ...infos, ...remarks],
      textOf: (file) => rendering.textOf(file),
    };
    return {
      coverage: entries,
      target: this.target,
      declarations: this.scope.near,
      workloads,
      findings: findingsOf(withInfos, workloads, this.target.severities),
      textOf: (file) => rendering.textOf(file),
      judgeAgain: async ({ object, context: { reading } }, edited, declaresAnew) => {
        const again = counterpartOf({ object, reading }, whole, edited, this.target.kinds);
        return again && this.runTrial(this.judgeEdited(again, declaresAnew ? edited : undefined));
      },
    };
  }

  /** A WeakMap would hold each edit's verdicts, which are large, until the next full collection. */
  private forgetAllBut({ objects }: Rendering): void {
    const current = new Set(objects.map(({ value }) => value));
    for (const value of this.remembered.keys())
      if (!current.has(value)) this.remembered.delete(value);
  }

  private *judgeEdited(
    workload: WorkloadInObject,
    declaring: Rendering | undefined,
  ): Steps<JudgedWorkload> {
    let { near } = this.scope;
    if (declaring) {
      const declarations = new Declarations(this.target.kinds);
      declarations.set('', declaring.objects);
      near = new Layers([{ declarations, distance: OWN_DISTANCE }, ...near.layers]);
    }
    const first = yield* judgeAlternatives(this.judgeOf(workload), near);
    return withPlace(yield* this.lookAfar(first, workload.object, near), workload.object);
  }

  private *lookAfar(first: Assessment, object: SourcedObject, near: Layers): Steps<Assessment> {
    const {
      target,
      scope: { distant },
    } = this;
    if (!distant || !mayNeedDistant(first)) return first;
    const judgeWith = this.judgeOf({ object, reading: first.context.reading });
    const assessment = yield* judgeWithDistant(first, judgeWith, { near, distant, target });
    return allowForDistantScheduler(assessment, distant);
  }

  private judgeOf({ object, reading }: WorkloadInObject): JudgeWith {
    return (declared) => judgeWorkload(reading, this.target, declared, object.duplicateKeys);
  }
}
