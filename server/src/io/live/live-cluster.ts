// A cluster read through a kubeconfig context. This module loads only when one is asked for.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../cluster/cluster';
import { KINDS, type ClusterKind } from '../../cluster/kinds';
import { groupOf } from '../../model/api-group';
import { ALL_KINDS, type Origin } from '../snapshot/saved-format';
import { messageOf, InputError } from '../input-error';
import { Api } from './api';
import type { Hooks } from './credentials';
import { discover, isKnownToBeServed, servedVersion, type ServedApis } from './discovery';
import { AuthError, hasStatus, HttpError } from './errors';
import { KindFeed } from './feed';
import { Heartbeat } from './heartbeat';
import { loadKubeconfig, selectContext, type SelectedContext } from './kubeconfig';
import { backOffMs } from './retries';

export interface LiveOptions extends Hooks {
  context?: string;
  kubeconfig?: string;
  namespace?: string;
  watch?: boolean;
  /** Called whenever the cluster or the status may have changed. */
  onChange: () => void;
}

type ErrorSource = KindFeed | Heartbeat | 'login';

/** A watch that lasted this long was sound, so the back-off starts afresh. */
const STEADY_MS = 10_000;
/** Where Cluster Autoscaler keeps its status, unless it is installed elsewhere. */
const USUAL_AUTOSCALER_NAMESPACE = 'kube-system';

function isCustom(kind: ClusterKind): boolean {
  const group = groupOf(KINDS[kind].apiVersion);
  return group.includes('.') && !group.endsWith('.k8s.io');
}

export class LiveCluster {
  /** While an error lasts, when the server last answered before it. */
  staleSince: string | undefined;
  /** Whether the server forbade listing some kind in all namespaces. */
  readsOneNamespace = false;
  private readonly errors = new Map<ErrorSource, string>();
  private readonly feeds: KindFeed[] = [];
  private readonly forbidden = new Set<ClusterKind>();
  private readonly stopping = new AbortController();
  private readonly api: Api;
  private readonly heartbeat: Heartbeat;
  private discovery: ServedApis = {};
  private readonly readAt = new Date().toISOString();

  constructor(
    private cluster: Cluster,
    private readonly selection: SelectedContext,
    private readonly options: LiveOptions,
  ) {
    const { signal, onProgress, onPluginOutput } = options;
    signal.throwIfAborted();
    signal.addEventListener('abort', () => this.stopping.abort(signal.reason));
    setMaxListeners(0, this.stopping.signal);
    this.api = new Api(selection, { signal: this.stopping.signal, onProgress, onPluginOutput });
    this.heartbeat = new Heartbeat(this.api, (error) => this.takeHeartbeat(error));
  }

  get context(): string {
    return this.selection.context;
  }

  get lastingError(): string | undefined {
    return this.errors.get('login') ?? [...this.errors.values()][0];
  }

  private get lastAnswer(): string {
    return new Date(this.api.lastAnswerAt).toISOString();
  }

  origin(): Origin {
    const takenAt = this.staleSince ?? (this.options.watch ? this.lastAnswer : this.readAt);
    return {
      takenAt,
      context: this.context,
      namespace: this.selection.namespace,
      ...this.discovery,
    };
  }

  async start(): Promise<void> {
    this.options.onProgress?.(`Connecting to ${this.context}`);
    this.discovery = await discover(this.api);
    await Promise.all(ALL_KINDS.map((kind) => this.read(kind)));
    this.markCoverage();
    if (!this.options.watch) return;
    for (const feed of this.feeds) void this.follow(feed);
    void this.heartbeat.keepUp(this.stopping.signal);
  }

  /** Finds out now whether the server still answers, unless it is known not to. */
  async checkConnection(): Promise<void> {
    if (this.options.watch && this.errors.size === 0) await this.heartbeat.ask();
  }

  /** Adds what is known to another cluster, and keeps that one up to date from now on. */
  moveTo(cluster: Cluster): void {
    for (const feed of this.feeds) feed.moveTo(cluster);
    this.cluster = cluster;
    this.markCoverage();
  }

  private markCoverage(): void {
    const { coverage } = this.cluster;
    for (const { kind, namespace, isEmpty } of this.feeds)
      // Once the autoscaler's status is found, the other namespaces hide nothing.
      coverage.markRead(kind, kind === 'ConfigMap' && !isEmpty ? undefined : namespace);
    for (const kind of this.forbidden) coverage.markUnread(kind, 'forbidden');
  }

  private async read(kind: ClusterKind): Promise<void> {
    const apiVersion = servedVersion(kind, this.discovery);
    if (!apiVersion) return;
    const refusal = await this.tryList(kind, apiVersion, undefined);
    if (!refusal) return;
    if (kind === 'Node' && this.cluster.nodes.length === 0)
      throw new InputError(
        `${refusal.message} Schedlint needs the right to list nodes, or a snapshot that has them.`,
      );
    this.forbidden.add(kind);
    if (kind === 'ConfigMap') {
      await this.tryList(kind, apiVersion, USUAL_AUTOSCALER_NAMESPACE);
    } else if (KINDS[kind].namespaced) {
      this.readsOneNamespace = true;
      const namespace = this.options.namespace || this.selection.namespace || 'default';
      await this.tryList(kind, apiVersion, namespace);
    }
  }

  /** Returns the server's refusal, if any. Every other failure fails the read, unless the kind is not installed. */
  private async tryList(
    kind: ClusterKind,
    apiVersion: string,
    namespace: string | undefined,
  ): Promise<HttpError | undefined> {
    const feed = new KindFeed(this.api, this.cluster, kind, apiVersion, namespace);
    try {
      await feed.list(
        (count) =>
          count > 0 &&
          this.options.onProgress?.(`Reading ${KINDS[kind].plural} of ${this.context}: ${count}`),
      );
    } catch (error) {
      feed.keepOnly(new Set());
      if (error instanceof HttpError && error.status === 403) return error;
      if (hasStatus(error, 404) && !isKnownToBeServed(kind, apiVersion, this.discovery))
        return undefined;
      throw error;
    }
    this.feeds.push(feed);
    return undefined;
  }

  private async follow(feed: KindFeed): Promise<void> {
    const { signal } = this.stopping;
    for (let retries = 0; !signal.aborted; retries += 1) {
      const startedAt = Date.now();
      let openedAt = Infinity;
      const startsWithList = feed.resourceVersion === undefined;
      let isListing = startsWithList;
      let leastWaitMs = 0;
      try {
        if (isListing) await feed.list().then(() => this.report(feed, undefined));
        isListing = false;
        await feed.watch(() => {
          openedAt = Date.now();
          this.report(feed, undefined);
        }, this.options.onChange);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof AuthError) return this.stopForLogin(error);
        leastWaitMs = error instanceof HttpError ? error.retryAfterMs : 0;
        if (isListing && hasStatus(error, 404) && isCustom(feed.kind)) {
          // The kind was uninstalled.
          feed.keepOnly(new Set());
          this.report(feed, undefined);
        } else if (!isListing && hasStatus(error, 403, 404, 405, 410, 504)) {
          // The watch expired or is not allowed. Lists stand in for it, and take up at most a tenth of the time.
          feed.resourceVersion = undefined;
          if (!startsWithList) continue;
          if (hasStatus(error, 403, 405)) leastWaitMs = 9 * (Date.now() - startedAt);
        } else {
          this.report(feed, messageOf(error));
        }
      }
      if (Date.now() - openedAt > STEADY_MS) retries = 0;
      await sleep(Math.max(leastWaitMs, backOffMs(retries)), undefined, { signal }).catch(
        () => undefined,
      );
    }
  }

  private takeHeartbeat(error: unknown): void {
    if (this.stopping.signal.aborted) return;
    if (error instanceof AuthError) this.stopForLogin(error);
    else this.report(this.heartbeat, error === undefined ? undefined : messageOf(error));
  }

  private stopForLogin(error: AuthError): void {
    this.report('login', error.message);
    this.stopping.abort();
  }

  private report(source: ErrorSource, error: string | undefined): void {
    if (error === undefined) this.errors.delete(source);
    else this.errors.set(source, error);
    this.staleSince = this.errors.size === 0 ? undefined : (this.staleSince ?? this.lastAnswer);
    this.options.onChange();
  }
}

/** Resolves once every kind that may be read is in the cluster. Aborting the signal ends all requests and watches. */
export async function connect(cluster: Cluster, options: LiveOptions): Promise<LiveCluster> {
  const live = new LiveCluster(
    cluster,
    selectContext(await loadKubeconfig(options.kubeconfig), options.context),
    options,
  );
  await live.start();
  return live;
}
