// Decides when checks are judged, and sends the diagnostics. Edits come first, and all else fits in between.
import type { Diagnostic } from 'vscode-languageserver';
import { isConfigFile } from '../engine';
import type { KnownConfigs } from './config-mistakes';
import {
  configDiagnostics,
  findingsByFile,
  internalErrorIn,
  mergedDiagnostics,
  stillRenderingIn,
  type ShownFinding,
} from './diagnostics';
import type { Documents } from './documents';
import type { EditorLink } from './editor-link';
import { STALL_MS, type LiveCheck } from './live-check';
import type { Typing } from './typing/typing';

/** The connection hands over one message in each turn of the event loop, so after this many quiet turns no edit is queued. */
const QUIET_TURNS = 3;
const MOST_TURNS = 300;
/** Work that no edit asked for rests at least this long, and takes at most a fifth of the time. */
const REST_MS = 200;
const REST_FACTOR = 4;
/** It also waits for a gap in the typing, but not for longer than `LONGEST_WAIT_MS`. */
const TYPING_GAP_MS = 250;
const LONGEST_WAIT_MS = 600;
/** Hints can change while every verdict stays the same. */
const HINT_REFRESH_MS = 3000;

/** A file's first new finding is not held back for more checks than this. */
const MOST_AWAITED = 3;

interface PublishedOutcome {
  findings: Map<string, ShownFinding[]>;
  headlines: string;
}

export class Publisher {
  private readonly outcomes = new Map<LiveCheck, PublishedOutcome>();
  /** Their outcome is out of date. Urgent ones are judged next, and the others when there is time. */
  private readonly urgent = new Set<LiveCheck>();
  private readonly stale = new Set<LiveCheck>();
  /** They could not be judged yet, and their files wait for them. */
  private readonly waiting = new Set<LiveCheck>();
  private readonly dueFiles = new Set<string>();
  private readonly sent = new Map<string, string>();
  /** The files with a finding that they did not have, and whether it has been sent ahead of the other checks. */
  private readonly news = new Map<string, 'due' | 'sent'>();
  private stallTimer: NodeJS.Timeout | undefined;
  private isStopped = false;
  private quietTurns: number | undefined;
  private lastEdit = 0;
  private annotationsAreStale = false;
  private backgroundTimer: NodeJS.Timeout | undefined;
  private hintTimer: NodeJS.Timeout | undefined;
  private restUntil = 0;
  private staleSince = 0;

  constructor(
    private readonly editor: EditorLink,
    private readonly documents: Documents,
    private readonly configs: KnownConfigs,
    private readonly typing: Typing,
    private readonly isResolved: (file: string) => boolean,
  ) {}

  /** The file gets diagnostics for its new version even if they are the same. */
  edited(file: string, checks: readonly LiveCheck[]): void {
    this.lastEdit = performance.now();
    this.sent.delete(file);
    this.news.delete(file);
    this.dueFiles.add(file);
    for (const check of checks) this.urgent.add(check);
    this.flushSoon();
  }

  /** For a change that is not an edit, and that the person is waiting for. */
  update(checks: readonly LiveCheck[], file?: string): void {
    if (file !== undefined) this.dueFiles.add(file);
    for (const check of checks) this.urgent.add(check);
    this.annotationsAreStale = true;
    this.flushSoon();
  }

  /** For when what these files are to show has changed, and no verdict has. */
  sendAgain(files: readonly string[]): void {
    for (const file of files) this.dueFiles.add(file);
    this.update([]);
  }

  updateInBackground(checks: readonly LiveCheck[]): void {
    if (this.stale.size === 0) this.staleSince = performance.now();
    for (const check of checks) this.stale.add(check);
    this.continueInBackground();
  }

  remove(check: LiveCheck): void {
    this.replaceOutcome(check, undefined);
    for (const set of [this.urgent, this.stale, this.waiting]) set.delete(check);
    this.flushSoon();
  }

  stop(): void {
    this.isStopped = true;
  }

  private flushSoon(): void {
    const isScheduled = this.quietTurns !== undefined;
    this.quietTurns = 0;
    if (isScheduled) return;
    let turns = 0;
    const turn = (): void => {
      this.quietTurns = (this.quietTurns ?? 0) + 1;
      turns += 1;
      if (this.quietTurns < QUIET_TURNS && turns < MOST_TURNS) return void setImmediate(turn);
      this.quietTurns = undefined;
      for (const check of this.urgent) this.judge(check);
      this.send();
    };
    setImmediate(turn);
  }

  private continueInBackground(): void {
    if (this.backgroundTimer || this.stale.size === 0) return;
    const due = () =>
      Math.max(
        this.restUntil,
        Math.min(this.lastEdit + TYPING_GAP_MS, this.staleSince + LONGEST_WAIT_MS),
      );
    this.backgroundTimer = setTimeout(
      () => {
        if (performance.now() < due() - 1) {
          this.backgroundTimer = undefined;
          return this.continueInBackground();
        }
        void this.runBackgroundPass()
          .catch((error) => this.editor.logInternalError('judging again', error))
          .then(() => {
            this.backgroundTimer = undefined;
            this.continueInBackground();
          });
      },
      Math.max(0, due() - performance.now()),
    );
  }

  private async runBackgroundPass(): Promise<void> {
    let spent = 0;
    for (const check of Array.from(this.stale)) {
      this.stale.delete(check);
      const before = this.outcomes.get(check)?.headlines;
      spent += await check.inEngine.catchUp().catch(() => 0);
      this.judge(check);
      if (this.outcomes.get(check)?.headlines !== before) this.annotationsAreStale = true;
      this.flushSoon();
      if (!check.inEngine.isReleaseDue) continue;
      spent += await check.inEngine.catchUpOnRelease().catch((error) => {
        this.editor.logInternalError(`judging the release of ${check.file}`, error);
        return 0;
      });
      this.judge(check);
      this.flushSoon();
    }
    this.staleSince = performance.now();
    this.restUntil = this.staleSince + Math.max(REST_MS, REST_FACTOR * spent);
    this.hintTimer ??= setTimeout(() => this.refreshAnnotations(), HINT_REFRESH_MS);
  }

  private judge(check: LiveCheck): void {
    this.urgent.delete(check);
    this.waiting.delete(check);
    if (check.users.size === 0) return;
    try {
      const result = check.judge();
      if (!result || (check.hasWorkloads && check.binding.loader?.isImminent)) {
        this.waiting.add(check);
        return;
      }
      const headlines = [
        check.binding.state().state,
        ...result.analysis.workloads.map(({ headline }) => headline),
      ].join('\n');
      this.replaceOutcome(check, { findings: findingsByFile(result, this.documents), headlines });
      if (check.inEngine.isCatchUpDue) this.updateInBackground([check]);
    } catch (error) {
      this.editor.logInternalError(`judging ${check.file}`, error);
      const findings = new Map(
        [...check.users].map((file) => [file, [internalErrorIn(file, this.documents)]]),
      );
      this.replaceOutcome(check, { findings, headlines: '' });
    }
  }

  private replaceOutcome(check: LiveCheck, outcome: PublishedOutcome | undefined): void {
    for (const each of [this.outcomes.get(check), outcome])
      for (const file of each?.findings.keys() ?? []) this.dueFiles.add(file);
    const before = this.outcomes.get(check)?.findings;
    for (const [file, findings] of outcome?.findings ?? []) {
      const known = new Set(before?.get(file)?.map(({ finding }) => finding.message));
      const hasNews = findings.some(({ finding }) => !known.has(finding.message));
      if (hasNews && !this.news.has(file)) this.news.set(file, 'due');
    }
    clearTimeout(this.stallTimer);
    this.stallTimer = undefined;
    if (outcome) this.outcomes.set(check, outcome);
    else this.outcomes.delete(check);
  }

  private concerns(check: LiveCheck, file: string): boolean {
    return check.users.has(file) || (this.outcomes.get(check)?.findings.has(file) ?? false);
  }

  /** What the checks that are still `awaited` found earlier is left out, since its places are those of another text. */
  private diagnosticsOf(
    file: string,
    awaited: readonly LiveCheck[],
    isStalled: boolean,
  ): Diagnostic[] {
    if (isConfigFile(file)) {
      const found = configDiagnostics(file, this.configs, this.documents);
      return this.typing.toShow(file, found, () => false);
    }
    const outcomes = [...this.outcomes].filter(([check]) => this.concerns(check, file));
    const ready = outcomes.filter(([check]) => !awaited.includes(check));
    const notice = isStalled ? [stillRenderingIn(file, this.documents)] : [];
    const found = mergedDiagnostics([
      ...ready.map(([{ label }, { findings }]) => ({ label, findings: findings.get(file) ?? [] })),
      ...awaited.map(({ label }) => ({ label, findings: notice })),
    ]);
    const feedsOn = (other: string) => outcomes.some(([check]) => check.users.has(other));
    return this.typing.toShow(file, found, feedsOn);
  }

  /** Whether to show what some checks of a file have found while others are `awaited`. */
  private goesAhead(file: string, awaited: readonly LiveCheck[], isStalled: boolean): boolean {
    const isReady = (check: LiveCheck) => this.concerns(check, file) && !awaited.includes(check);
    if (![...this.outcomes.keys()].some(isReady)) return false;
    if (isStalled) return true;
    this.stallTimer ??= setTimeout(() => this.send(true), STALL_MS);
    return awaited.length > MOST_AWAITED && this.news.get(file) === 'due';
  }

  private send(isStalled = false): void {
    if (this.isStopped) return;
    for (const file of this.dueFiles) {
      if (!this.isResolved(file)) continue;
      const awaited = [...this.waiting].filter((check) => this.concerns(check, file));
      if (awaited.length === 0) {
        this.dueFiles.delete(file);
        this.news.delete(file);
      } else if (this.goesAhead(file, awaited, isStalled)) this.news.set(file, 'sent');
      else continue;
      const document = this.documents.get(file);
      const diagnostics = this.diagnosticsOf(file, awaited, isStalled);
      const text = JSON.stringify(diagnostics);
      if (this.sent.get(file) === text) continue;
      if (document || diagnostics.length > 0) this.sent.set(file, text);
      else this.sent.delete(file);
      this.editor.connection
        .sendDiagnostics({
          uri: this.documents.uriOf(file),
          version: document?.version,
          diagnostics,
        })
        .catch(() => {});
    }
    if (this.annotationsAreStale) this.refreshAnnotations();
    this.editor.announceChange();
  }

  private refreshAnnotations(): void {
    clearTimeout(this.hintTimer);
    this.hintTimer = undefined;
    this.annotationsAreStale = false;
    this.editor.refreshAnnotations();
  }
}
