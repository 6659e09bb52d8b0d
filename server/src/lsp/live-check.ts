// Decides when one of the engine's checks renders, and how long it is waited for, while a document of it is open.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { needsTool, type Analysis, type Check, type Delay } from '../engine';
import type { Binding } from './clusters';
import type { EditorLink, Progress } from './editor-link';

export interface CheckResult {
  check: LiveCheck;
  analysis: Analysis;
}

/** After this long a file is judged with what is known of the files around it, and again once the rest is. */
const READ_WAIT_MS = 2000;
/** Once a file has diagnostics, an edit waits only this long for a search of the repository. */
const SEARCH_WAIT_MS = 100;
/** How long an edit may keep the server to itself before the rest of its file is judged in slices. */
const AT_ONCE_MS = 40;
/** When no check of a file has finished for this long, the others are no longer waited for. */
export const STALL_MS = 3000;
/** Each render is a process, so one waits for a gap in the typing. */
const RENDER_DELAY_MS = 100;

export class LiveCheck {
  /** The open documents that need it. */
  readonly users = new Set<string>();
  hasWorkloads = false;
  private wasJudged = false;
  /** What has to finish before it can be judged. */
  private awaited: Promise<unknown> | undefined;
  private rendering: AbortController | undefined;
  /** Which files a render reads is known only once it has finished. */
  private readonly changedMeanwhile = new Set<string>();

  /** `onReady` is called when something that it was waiting for has come. */
  constructor(
    readonly inEngine: Check,
    readonly binding: Binding,
    private readonly editor: EditorLink,
    private readonly onReady: (check: LiveCheck) => void,
  ) {}

  get label(): string {
    return this.inEngine.label;
  }

  /** The file that stands for its unit. */
  get file(): string {
    return this.inEngine.job.unit.file;
  }

  /** Undefined while it waits for a render, the files around it or the verdicts of a long file. */
  judge(): CheckResult | undefined {
    if (this.awaited) return undefined;
    const answer = this.inEngine.poll(AT_ONCE_MS);
    if ('until' in answer) {
      this.sitOut(answer);
      return undefined;
    }
    this.wasJudged = true;
    this.hasWorkloads = answer.workloads.length > 0 || this.inEngine.hasPools;
    if (this.hasWorkloads) this.binding.loader?.ensureLoading();
    return { check: this, analysis: answer };
  }

  /** Undefined only once it is closed. */
  async judgeWhenReady(): Promise<CheckResult | undefined> {
    while (this.users.size > 0) {
      const result = this.judge();
      const briefLoad = this.hasWorkloads ? this.binding.loader?.briefLoad : undefined;
      if (result && !briefLoad) return result;
      await (this.awaited ?? briefLoad);
    }
    return undefined;
  }

  /** Returns whether the file goes into its unit. */
  textChanged(file: string): boolean {
    const isInput = this.users.has(file) || this.inEngine.dependsOn(file);
    const { unit } = this.inEngine.job;
    if (!needsTool(unit)) return isInput;
    if (isInput) this.render(unit.runsNoTool ? 0 : RENDER_DELAY_MS);
    else if (this.rendering) this.changedMeanwhile.add(file);
    return isInput;
  }

  close(): void {
    this.users.clear();
    this.rendering?.abort();
    this.inEngine.close();
  }

  private sitOut(delay: Delay): void {
    if (delay.until === 'render') return this.render(0);
    if (delay.until === 'verdicts' || delay.until === 'syntax') return this.waitFor(delay.done);
    const holdsUpEdit = delay.until === 'repository' && this.wasJudged;
    this.waitFor(this.notForLong(delay.done, holdsUpEdit ? SEARCH_WAIT_MS : READ_WAIT_MS));
  }

  private waitFor(work: Promise<unknown>): void {
    const awaited: Promise<unknown> = work
      .catch((error) => this.editor.logInternalError(this.file, error))
      .then(() => {
        if (this.awaited !== awaited) return;
        this.awaited = undefined;
        this.onReady(this);
      });
    this.awaited = awaited;
  }

  private async notForLong(reading: Promise<unknown>, mostMs: number): Promise<void> {
    const isLate = await Promise.race([reading.then(() => false), sleep(mostMs, true)]);
    if (!isLate) return;
    reading.then(
      () => this.onReady(this),
      (error) => this.editor.logInternalError('reading neighbours', error),
    );
  }

  private render(delay: number): void {
    this.rendering?.abort();
    const rendering = new AbortController();
    this.rendering = rendering;
    this.waitFor(sleep(delay).then(() => this.renderNow(rendering.signal)));
  }

  private async renderNow(signal: AbortSignal): Promise<void> {
    let progress: Progress | undefined;
    const onStart = (): void => {
      this.changedMeanwhile.clear();
      if (this.inEngine.job.unit.runsNoTool) return;
      progress = this.editor.progress(
        `Schedlint: rendering ${path.basename(path.dirname(this.file))}`,
      );
    };
    await this.inEngine.render({ signal, onStart });
    progress?.done();
    if (signal.aborted) return;
    this.rendering = undefined;
    if ([...this.changedMeanwhile].some((file) => this.inEngine.dependsOn(file))) this.render(0);
  }
}
