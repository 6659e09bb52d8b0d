// The outcome of a run as the formats print it. It holds nothing of the parsed text or the cluster.
import {
  LineIndex,
  type CoverageEntry,
  type Fix,
  type ReportedFinding,
  type ReportedWorkload,
  type Severity,
  type Span,
} from '../engine';
import { relativeName } from '../engine/inputs';
import { STDIN } from './options';

/** Lines and columns start at 1, columns count UTF-16 units, and the end is exclusive. */
export interface Range {
  start: { line: number; column: number };
  end: { line: number; column: number };
}

export interface FileRange {
  file: string;
  range: Range;
}

type NamedWorkload = Pick<ReportedWorkload, 'kind' | 'namespace' | 'name' | 'role'>;

export interface FindingResult extends FileRange {
  rule: string;
  severity: Severity;
  message: string;
  target?: string;
  workload?: NamedWorkload;
  fingerprint: string;
  related: (FileRange & { message: string })[];
  fixes: { title: string; changesIntent: boolean; edits: (FileRange & { text: string })[] }[];
  /** The line on which the range starts. */
  sourceLine: string;
}

type WorkloadFacts = Pick<
  ReportedWorkload,
  | 'kind'
  | 'namespace'
  | 'name'
  | 'role'
  | 'verdict'
  | 'headline'
  | 'willNotStart'
  | 'replicas'
  | 'atMaximum'
  | 'evicts'
  | 'crowdedOut'
  | 'schedulerMessage'
  | 'rollout'
>;

export interface WorkloadResult extends FileRange, WorkloadFacts {
  target?: string;
  /** The chart or kustomization that rendered it. */
  renderedFrom?: string;
  feasibleNodes: readonly string[];
}

export interface ReleaseResult extends Pick<ReportedWorkload, 'verdict' | 'replicas'> {
  name: string;
  /** The file that stands for it, unless it is all the checked files. */
  file?: string;
  target?: string;
  /** The pods that pools would add nodes for. */
  onDemand: number;
  /** Some of its workloads lose pods to the others. */
  crowded?: true;
  /** It has too many workloads to be placed together. */
  tooLarge?: true;
}

export interface ClusterResult {
  target?: string;
  label: string;
  live: boolean;
  nodes: number;
  asOf?: string;
  unread: { kind: string; reason: string }[];
}

/** What one file, chart or overlay comes to under one target. */
export interface JobResults {
  workloads: WorkloadResult[];
  releases: ReleaseResult[];
  findings: FindingResult[];
  skipped: { file: string; reason: string }[];
  /** One for each object, release or file that makes pods. */
  coverage: CoverageEntry[];
  /** Workloads that were judged with no cluster. */
  withoutCluster: number;
}

export interface Results extends JobResults {
  clusters: ClusterResult[];
  /** How many files, charts and kustomizations were read, by their noun. */
  checked: Map<string, number>;
  /** How many findings were left out because the baseline has them. */
  inBaseline?: number;
}

/** Relative to the working directory, with forward slashes. */
export const shownName = (file: string): string =>
  file === STDIN ? file : relativeName('', file) || '.';

/** Turns the offsets of one rendering into lines and columns. */
export class Placer {
  private readonly indexes = new Map<string, LineIndex>();

  /** `linesBefore` is for a text that is only a part of its file. */
  constructor(
    private readonly textOf: (file: string) => string,
    private readonly linesBefore = 0,
  ) {}

  place({ file, start, end }: Span): FileRange {
    const position = (offset: number) => {
      const { line, character } = this.index(file).positionAt(offset);
      return { line: line + 1 + this.linesBefore, column: character + 1 };
    };
    return { file: shownName(file), range: { start: position(start), end: position(end) } };
  }

  finding(
    { rule, severity, message, location, workload }: ReportedFinding,
    fingerprint: string,
    fixes: readonly Fix[],
    target?: string,
  ): FindingResult {
    const { file, range } = this.place(location);
    return {
      file,
      rule,
      severity,
      message,
      range,
      target,
      workload: workload && namedWorkload(workload),
      fingerprint,
      related: (location.related ?? []).map((span) => ({
        ...this.place(span),
        message: span.message,
      })),
      fixes: fixes.map(({ title, changesIntent, edits }) => ({
        title,
        changesIntent,
        edits: edits.map((edit) => ({ ...this.place(edit), text: edit.text })),
      })),
      sourceLine: this.index(location.file).lineText(range.start.line - 1 - this.linesBefore),
    };
  }

  private index(file: string): LineIndex {
    const index = this.indexes.get(file) ?? new LineIndex(this.textOf(file));
    this.indexes.set(file, index);
    return index;
  }
}

export function inFileOrder(a: FileRange, b: FileRange): number {
  if (a.file !== b.file) return a.file < b.file ? -1 : 1;
  return a.range.start.line - b.range.start.line || a.range.start.column - b.range.start.column;
}

/** Such as `Deployment shop/web`. */
export function workloadName({ kind, namespace, name, role }: NamedWorkload): string {
  return `${kind} ${namespace}/${name}${role ? ` (${role})` : ''}`;
}

/** Such as `[prod] Deployment shop/web: ` and then the text. */
export function withSubject(
  { target, workload }: Pick<FindingResult, 'target' | 'workload'>,
  text: string,
): string {
  const parts = [target && `[${target}]`, workload && `${workloadName(workload)}:`, text];
  return parts.filter(Boolean).join(' ');
}

export function namedWorkload({ kind, namespace, name, role }: NamedWorkload): NamedWorkload {
  return { kind, namespace, name, role };
}
