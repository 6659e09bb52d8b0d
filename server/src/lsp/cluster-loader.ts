// One cluster as the editor sees it: loading, loaded or failed.
import path from 'node:path';
import { MessageType } from 'vscode-languageserver';
import { openCluster, type ClusterChoice, type OpenCluster } from '../engine';
import {
  InputError,
  mayPass,
  messageOf,
  stateOfFiles,
  statOf,
  watchFiles,
  type FilesState,
} from '../engine/inputs';
import type { EditorLink } from './editor-link';
import type { ClusterState } from './protocol';
import { withGrowingHeap } from './v8-settings';

/** Diagnostics wait this long for a cluster, so that a notice that it is loading does not flash by. */
const QUICK_LOAD_MS = 1000;
/** The pause before a failed read is tried again doubles from the first to the longest. */
const RETRY_PAUSE_MS = { first: 1000, longest: 60_000 };
const SMALL_SNAPSHOT_BYTES = 1 << 20;

export class ClusterLoader {
  open: OpenCluster | undefined;
  /** A small snapshot is being read. That takes milliseconds, so it is the one load that requests wait for. */
  briefLoad: Promise<void> | undefined;
  private error: string | undefined;
  private loading: AbortController | undefined;
  private finished: Promise<void> = Promise.resolve();
  private quickLoad: NodeJS.Timeout | undefined;
  private shownMessage: string | undefined;
  private closed = false;
  private retry: NodeJS.Timeout | undefined;
  private retryPauseMs = RETRY_PAUSE_MS.first;
  /** Ends the watch on snapshots that have never loaded, which have no watcher of their own. */
  private watching: AbortController | undefined;

  constructor(
    readonly choice: ClusterChoice,
    private readonly editor: EditorLink,
    private readonly onChange: () => void,
  ) {}

  /** It has only just begun to load, so it is worth waiting for. */
  get isImminent(): boolean {
    return (this.quickLoad !== undefined || this.briefLoad !== undefined) && !this.open;
  }

  get label(): string {
    const { live, snapshots } = this.choice;
    const names = snapshots.map((file) => path.basename(file));
    return (live?.context ? [live.context, ...names] : names).join(' + ');
  }

  state(): ClusterState {
    const common = { label: this.label, live: this.choice.live !== undefined };
    if (!this.open && this.error !== undefined)
      return { ...common, state: 'failed', problem: this.error };
    if (!this.open) return { ...common, state: this.loading ? 'loading' : 'idle' };
    const { asOf, problem } = this.open.status();
    return {
      ...common,
      state: problem === undefined ? 'ready' : 'stale',
      asOf,
      problem,
      nodeCount: this.open.cluster.nodes.length,
    };
  }

  /** Loads, unless that has been tried. Only `refresh` tries a failed login again, so no sign-in starts by itself. */
  ensureLoading(): void {
    if (!this.open && this.error === undefined) void this.reload();
  }

  /** For a command that cannot do without the cluster. */
  async loaded(): Promise<OpenCluster> {
    this.ensureLoading();
    if (!this.open) await this.finished;
    if (!this.open) throw new InputError(this.error ?? 'The cluster is no longer chosen.');
    return this.open;
  }

  /** What is loaded stays in use meanwhile, and also if this fails. */
  private reload({ isRetry = false } = {}): Promise<void> {
    if (this.loading || this.closed) return this.finished;
    clearTimeout(this.retry);
    const loading = new AbortController();
    this.loading = loading;
    this.finished = withGrowingHeap(() => this.load(loading, isRetry));
    this.briefLoad = this.isSmall() ? this.finished : undefined;
    return this.finished;
  }

  /** A retry shows nothing new until it has worked, or has failed for good. */
  private async load(loading: AbortController, isRetry: boolean): Promise<void> {
    const progress = isRetry
      ? undefined
      : this.editor.progress(`Schedlint: reading ${this.label}`, () => this.cancel());
    this.watching?.abort();
    if (!isRetry) {
      this.error = undefined;
      this.retryPauseMs = RETRY_PAUSE_MS.first;
      this.quickLoad = setTimeout(() => this.settle(), QUICK_LOAD_MS);
    }
    const beforeReading = await stateOfFiles(this.choice.snapshots);
    try {
      const opened = await openCluster({
        ...this.choice,
        watch: true,
        signal: loading.signal,
        onProgress: (message) => progress?.report(message),
        onChange: () => this.changed(),
        onPluginOutput: (text) =>
          this.editor.showPluginOutput(this.choice.live?.context ?? '', text),
      });
      this.open?.close();
      this.open = opened;
      this.error = undefined;
      this.shownMessage = undefined;
    } catch (error) {
      this.error = loading.signal.aborted
        ? `Reading ${this.label} was cancelled.`
        : messageOf(error);
      if (!loading.signal.aborted) this.handleFailure(error, isRetry, beforeReading);
    }
    progress?.done();
    this.loading = undefined;
    this.briefLoad = undefined;
    this.settle();
  }

  private handleFailure(error: unknown, isRetry: boolean, beforeReading: FilesState): void {
    if (mayPass(error)) {
      if (!isRetry) this.showOnce(MessageType.Error, `${messageOf(error)} Schedlint keeps trying.`);
      this.retry = setTimeout(() => void this.reload({ isRetry: true }), this.retryPauseMs);
      this.retryPauseMs = Math.min(2 * this.retryPauseMs, RETRY_PAUSE_MS.longest);
      return;
    }
    this.showOnce(MessageType.Error, messageOf(error));
    if (!this.open && !this.choice.live) this.reloadWhenFilesChange(beforeReading);
  }

  /** A reload that the person asked for, who is told again if it fails again. */
  refresh(): Promise<void> {
    this.shownMessage = undefined;
    return this.reload();
  }

  cancel(): void {
    clearTimeout(this.retry);
    this.loading?.abort();
  }

  close(): void {
    this.closed = true;
    this.cancel();
    this.watching?.abort();
    this.open?.close();
    this.open = undefined;
  }

  private settle(): void {
    clearTimeout(this.quickLoad);
    this.quickLoad = undefined;
    this.onChange();
  }

  private changed(): void {
    const { problem } = this.open?.status() ?? {};
    // One message for an outage, however its cause varies from one retry to the next.
    if (problem === undefined) this.shownMessage = undefined;
    else if (this.shownMessage === undefined)
      this.showOnce(MessageType.Warning, `${problem} The last good state stays in use.`);
    this.onChange();
  }

  private showOnce(type: MessageType, message: string): void {
    if (message !== this.shownMessage) this.editor.show(type, message);
    this.shownMessage = message;
  }

  private isSmall(): boolean {
    const stats = this.choice.snapshots.map((file) => statOf(file));
    return (
      !this.choice.live &&
      stats.every((each) => !each || (each.isFile() && each.size < SMALL_SNAPSHOT_BYTES))
    );
  }

  private reloadWhenFilesChange(since: FilesState): void {
    this.watching = new AbortController();
    watchFiles(since, this.watching.signal, () => this.reload());
  }
}
