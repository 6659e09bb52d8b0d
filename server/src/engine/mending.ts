// Applies fixes to copies of the texts, round by round. Each was tried alone, so a round takes only
// those that keep apart, and the texts are judged again before the next.
import type { Fix } from '../features/report';
import { FileError } from '../io/input-error';
import { bytesForRewrite } from '../io/rewrite';
import { writeAtomically } from '../io/write-file';
import { entryIn, groupBy, once } from '../model/collections';
import { workloadKey, type WorkloadId } from '../model/workload-id';
import { jobKey } from '../sources/unit';
import type { TextEdit } from '../yaml/source';
import { splitDocuments } from '../yaml/split';
import { applyEdits } from '../yaml/text';
import type { ReportedFinding } from './analysis';
import type { Audience } from './audience';
import type { AnalysedPart } from './check-all';

export interface MendingOptions {
  changesIntent?: boolean;
  /** Only the findings in this file count, and only the fixes that stay in it. */
  onlyIn?: string;
  signal?: AbortSignal;
}

export interface AppliedFix extends Pick<Fix, 'title' | 'changesIntent'> {
  rule: string;
  files: string[];
  target?: string;
  workload?: WorkloadId;
}

export interface ChangedText {
  file: string;
  before: string;
  after: string;
}

type Part = Pick<AnalysedPart, 'job' | 'analysis' | 'whole'>;

/** A file whose every round mends one more of its workloads still comes to an end. */
const MOST_ROUNDS = 200;

class Round {
  readonly edits: TextEdit[] = [];
  /** The documents and workloads that have a fix already. */
  readonly taken = new Set<string>();
  /** The keys of the jobs that may have more to mend. */
  readonly unsettled = new Set<string>();
  readonly documentStarts = once((text: string) => splitDocuments(text).map(({ start }) => start));
}

export class Mending {
  private fixes: AppliedFix[] = [];
  private readonly texts = new Map<string, ChangedText>();
  /** A fix that has to be made twice is undone by another. */
  private readonly made = new Set<string>();
  private round = new Round();
  private unsettled: ReadonlySet<string> | undefined;
  private rounds = 0;

  constructor(private readonly options: MendingOptions = {}) {}

  get applied(): readonly AppliedFix[] {
    return this.fixes;
  }

  get changes(): ChangedText[] {
    const changed = [...this.texts.values()].filter(({ before, after }) => before !== after);
    return changed.sort((a, b) => (a.file < b.file ? -1 : 1));
  }

  /** For an engine's `unsaved`. */
  readonly textOf = (file: string): string | undefined => this.texts.get(file)?.after;

  /** False for a job that the last round found nothing more to do for. */
  needsAnotherLook(job: Part['job']): boolean {
    return this.unsettled?.has(jobKey(job)) ?? true;
  }

  async consider(part: Part, audience: Audience): Promise<void> {
    const { job, analysis } = part;
    const { round } = this;
    const { onlyIn, signal } = this.options;
    for (const finding of analysis.findings) {
      if (onlyIn !== undefined && finding.location.file !== onlyIn) continue;
      if (!analysis.mayHaveFixes(finding)) continue;
      const subject = finding.workload && jobKey(job) + workloadKey(finding.workload);
      if (subject && round.taken.has(subject)) continue;
      const findUsers = audience.beside(job, analysis);
      const offered = await analysis.fixes(finding, { findUsers, signal });
      const fix = offered.find((each) => this.allows(each, finding, part));
      if (!fix) continue;
      round.unsettled.add(jobKey(job));
      if (this.take(fix, finding, part) && subject) round.taken.add(subject);
    }
  }

  /** Makes the round's edits. Returns the files that they change, which is none when the work is done. */
  endRound(): string[] {
    const { edits, unsettled } = this.round;
    this.round = new Round();
    this.unsettled = unsettled;
    this.rounds += 1;
    const byFile = groupBy(edits, ({ file }) => file);
    for (const text of this.texts.values())
      text.after = applyEdits(text.after, byFile.get(text.file) ?? []);
    return [...byFile.keys()];
  }

  /** Writes the files, and returns why some were left alone. Those count as unchanged from then on. */
  async write(): Promise<FileError[]> {
    const errors: FileError[] = [];
    const leaveAlone = (error: unknown): undefined => {
      if (!(error instanceof FileError)) throw error;
      errors.push(error, ...this.giveUp(error.file));
      return undefined;
    };
    const contents = new Map<string, Buffer | undefined>();
    for (const { file, before, after } of this.changes)
      contents.set(file, await bytesForRewrite(file, before, after).catch(leaveAlone));
    const written: ChangedText[] = [];
    for (const change of this.changes) {
      const bytes = contents.get(change.file);
      if (!bytes || !this.texts.has(change.file)) continue;
      await writeAtomically(change.file, bytes).then(() => written.push(change), leaveAlone);
    }
    for (const { file, before, after } of written)
      if (!this.texts.has(file))
        await writeAtomically(file, await bytesForRewrite(file, after, before));
    return errors;
  }

  /** A fix that spans several files is made in all of them or in none. */
  private giveUp(file: string): FileError[] {
    this.texts.delete(file);
    const dropped = this.fixes.filter(({ files }) => files.includes(file));
    this.fixes = this.fixes.filter((fix) => !dropped.includes(fix));
    return dropped
      .flatMap(({ files }) => files)
      .flatMap((other) =>
        this.texts.has(other)
          ? [new FileError('write', other, 'its fix needs another file too'), ...this.giveUp(other)]
          : [],
      );
  }

  private allows(fix: Fix, finding: ReportedFinding, { job }: Part): boolean {
    const { changesIntent, onlyIn } = this.options;
    // An info is no fault, so it is no reason to ask for something else.
    const mayChangeIntent = changesIntent && finding.severity !== 'info';
    if (fix.harmsOthers || (fix.changesIntent && !mayChangeIntent)) return false;
    if (this.rounds >= MOST_ROUNDS || this.made.has(identityOf(fix, finding, job))) return false;
    return fix.edits.every(({ file }) => (onlyIn ? file === onlyIn : !job.config?.excludes(file)));
  }

  /** False if it has to wait for another round. */
  private take(fix: Fix, finding: ReportedFinding, { job, analysis, whole }: Part): boolean {
    const { round } = this;
    const textOf = (file: string): string =>
      whole && file === job.unit.file ? whole.text : analysis.textOf(file);
    const edits = fix.edits.map((edit) => {
      const offset = whole && edit.file === job.unit.file ? whole.offset : 0;
      return { ...edit, start: edit.start + offset, end: edit.end + offset };
    });
    // What is inserted where a document starts belongs to the end of the one before.
    const documents = edits.flatMap(({ file, start, end }) => {
      const starts = round.documentStarts(textOf(file));
      const documentAt = (at: number): number => starts.findLastIndex((each) => each < at);
      return [start, end].map((at) => `${file}\0${Math.max(0, documentAt(at))}`);
    });
    if (documents.some((document) => round.taken.has(document))) return false;
    for (const document of documents) round.taken.add(document);
    const files = [...new Set(edits.map(({ file }) => file))];
    for (const file of files)
      entryIn(this.texts, file, () => ({ file, before: textOf(file), after: textOf(file) }));
    round.edits.push(...edits);
    this.made.add(identityOf(fix, finding, job));
    const { title, changesIntent } = fix;
    const { rule, workload } = finding;
    this.fixes.push({ rule, title, changesIntent, files, target: analysis.targetName, workload });
    return true;
  }
}

function identityOf({ title }: Fix, finding: ReportedFinding, job: Part['job']): string {
  const { workload, rule, cause, message } = finding;
  return JSON.stringify([
    jobKey(job),
    workload && workloadKey(workload),
    rule,
    cause ?? message,
    title,
  ]);
}
