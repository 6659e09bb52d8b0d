// Keeps each open document paired with its checks as documents, settings and files change.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DidChangeTextDocumentParams, TextDocumentItem } from 'vscode-languageserver';
import { Engine, isConfigFile, looseUnit, unitKey, type Job } from '../engine';
import type { ClusterLoader } from './cluster-loader';
import { Clusters, type Binding } from './clusters';
import { KnownConfigs } from './config-mistakes';
import { Documents, fileOf, isOnDisk } from './documents';
import type { EditorLink } from './editor-link';
import { LiveCheck, STALL_MS, type CheckResult } from './live-check';
import { parseAside } from './parse-aside';
import { Publisher } from './publisher';
import type { Folders } from './settings';
import { KeptLenses } from './typing/kept-lenses';
import { Typing } from './typing/typing';

/** What an edit means for other files is worked out once the typing pauses. */
const RIPPLE_DELAY_MS = 300;

interface OpenFile {
  checks: LiveCheck[];
  /** Its checks are being worked out. */
  resolving?: Promise<void>;
  /** Its diagnostics wait for that, since it has no checks yet or they rest on old settings. */
  held: boolean;
}

export class Workspace {
  readonly documents = new Documents();
  readonly clusters: Clusters;
  readonly engine: Engine;
  readonly typing = new Typing(this.documents, (files) => this.publisher.sendAgain(files));
  readonly keptLenses = new KeptLenses();
  private readonly configs: KnownConfigs;
  private readonly files = new Map<string, OpenFile>();
  private readonly checks = new Map<string, LiveCheck>();
  private readonly publisher: Publisher;
  private readonly loaded = new WeakMap<ClusterLoader, unknown>();
  /** The files whose change the other files have not been told of yet. */
  private readonly rippling = new Set<string>();
  private rippleTimer: NodeJS.Timeout | undefined;
  private searchTimer: NodeJS.Timeout | undefined;
  private configuring: Promise<void> = Promise.resolve();

  constructor(
    readonly editor: EditorLink,
    readonly folders: Folders,
  ) {
    this.clusters = new Clusters(editor, (loader) => this.clusterChanged(loader));
    this.engine = this.newEngine();
    this.configs = new KnownConfigs(this.engine, (file) => this.publisher.sendAgain([file]));
    this.publisher = new Publisher(
      editor,
      this.documents,
      this.configs,
      this.typing,
      (file) => !this.files.get(file)?.held,
    );
  }

  /** One that sees the open documents, and before those the texts that `edited` gives. */
  newEngine(edited?: (file: string) => string | undefined): Engine {
    // A configuration counts once it is saved, or every half-typed path in it would be opened.
    const typed = (file: string) =>
      isConfigFile(file) ? undefined : this.documents.get(file)?.getText();
    return new Engine({
      roots: this.folders.paths,
      unsaved: (file) => edited?.(file) ?? typed(file),
      isSnapshot: (file) => this.clusters.isSnapshot(file),
      toolPolicy: () => this.folders.settingsFor(),
    });
  }

  open(item: TextDocumentItem): void {
    const file = fileOf(item.uri);
    this.documents.open(item);
    const open = this.files.get(file) ?? { checks: [], held: true };
    this.files.set(file, open);
    void this.resolve(file, open);
    if (isOnDisk(file)) this.includeConfigOf(file);
    this.textChanged(file);
  }

  change(params: DidChangeTextDocumentParams): void {
    const file = fileOf(params.textDocument.uri);
    const changes = this.documents.change(params);
    this.typing.changed(file, changes);
    this.keptLenses.changed(file, changes);
    this.textChanged(file);
  }

  saved(uri: string): void {
    this.typing.stop();
    this.changedOnDisk(fileOf(uri), false);
  }

  close(uri: string): void {
    const file = fileOf(uri);
    const open = this.files.get(file);
    this.files.delete(file);
    this.documents.close(uri);
    this.typing.closed(file);
    this.keptLenses.closed(file);
    if (open) this.assign(file, open, []);
    // Unsaved text no longer counts.
    this.textChanged(file);
  }

  changedOnDisk(file: string, cameOrWent: boolean): void {
    if (isConfigFile(file)) {
      this.reconfigure();
      return this.includeConfigOf(file);
    }
    this.searchForSettingsSoon();
    if (this.clusters.isSnapshot(file) || (this.files.has(file) && !cameOrWent)) return;
    this.engine.textChanged(file);
    const affected = this.files.has(file)
      ? []
      : [...this.checks.values()].filter((check) => check.textChanged(file));
    if (affected.length > 0) this.publisher.update(affected);
    this.rippleFrom(file);
  }

  /** Works out every document's checks afresh, and closes the clusters that are no longer wanted. */
  reconfigure(): void {
    this.resetEngine();
    for (const [file, open] of this.files) {
      open.held = true;
      void this.resolve(file, open);
    }
    const resolved = Promise.all([
      this.defaultBindings(),
      ...this.documents.files.map((file) => this.checksOf(file)),
    ]);
    const configuring: Promise<void> = resolved
      .then(([defaults]) => {
        if (this.configuring !== configuring) return;
        this.clusters.keepOnly([
          ...defaults,
          ...[...this.checks.values()].map(({ binding }) => binding),
        ]);
        // A live cluster waits for the first workload, so that no sign-in starts for a file that is not Kubernetes.
        for (const { loader } of defaults) if (!loader?.choice.live) loader?.ensureLoading();
        this.publisher.update([]);
        this.rereadNeighbours();
      })
      .catch((error) => this.editor.logInternalError('applying the settings', error));
    this.configuring = configuring;
  }

  /** Reads these clusters again, and whatever else may have changed unseen. */
  refresh(bindings: readonly Binding[]): void {
    for (const loader of new Set(bindings.map((binding) => binding.loader))) void loader?.refresh();
    for (const check of this.checks.values()) check.textChanged(check.file);
    this.publisher.update([...this.checks.values()]);
    this.resetEngine();
    const resolving = [...this.files].map(([file, open]) => this.resolve(file, open));
    void Promise.all(resolving).then(() => this.rereadNeighbours());
  }

  /** A document's checks, which may not be ready to judge. */
  async checksOf(file: string): Promise<LiveCheck[]> {
    const open = this.files.get(file);
    while (open?.held) await open.resolving;
    return open?.checks ?? [];
  }

  /** Waits for a render, but not for a cluster that takes time to read. */
  async judged(file: string): Promise<CheckResult[]> {
    for (;;) {
      const checks = await this.checksOf(file);
      const version = this.documents.get(file)?.version;
      const results = await Promise.all(checks.map((check) => check.judgeWhenReady()));
      if (version === this.documents.get(file)?.version)
        return results.filter((result) => result !== undefined);
    }
  }

  /** For what an editor asks unbidden, which is not worth the wait for a tool that hangs. */
  async judgedSoFar(file: string): Promise<CheckResult[]> {
    const checks = await this.checksOf(file);
    const all = this.judged(file);
    if (checks.length < 2) return all;
    await Promise.race(checks.map((check) => check.judgeWhenReady()));
    const inTime = await Promise.race([all, sleep(STALL_MS, undefined, { ref: false })]);
    const ready = () => checks.flatMap((check) => (check.users.has(file) && check.judge()) || []);
    return inTime ?? ready();
  }

  /** What a document is judged against. Without one: the settings' cluster, or else the first folder's targets. */
  async bindingsOf(uri: string | undefined): Promise<Binding[]> {
    await this.configuring;
    const file = uri === undefined ? undefined : fileOf(uri);
    const checks = file === undefined ? [] : await this.checksOf(file);
    if (checks.length > 0) return [...new Set(checks.map(({ binding }) => binding))];
    const settings = await this.folders.settingsFor(file);
    const own = this.clusters.bind(settings);
    const [root] = this.folders.paths;
    const config = own.loader || root === undefined ? undefined : await this.engine.configIn(root);
    return config?.targets.length
      ? config.targets.map((target) => this.clusters.bind(settings, { config, target }))
      : [own];
  }

  shutDown(): void {
    clearTimeout(this.searchTimer);
    clearTimeout(this.rippleTimer);
    this.publisher.stop();
    this.typing.stop();
    this.engine.close();
    for (const check of this.checks.values()) check.close();
    this.clusters.keepOnly([]);
  }

  private resetEngine(): void {
    this.engine.reset(this.folders.paths);
    this.configs
      .readAgain(this.folders.paths)
      .catch((error) => this.editor.logInternalError('reading the configuration', error));
  }

  private includeConfigOf(file: string): void {
    this.configs
      .include(path.dirname(file))
      .catch((error) => this.editor.logInternalError('reading the configuration', error));
  }

  private searchForSettingsSoon(): void {
    clearTimeout(this.searchTimer);
    this.searchTimer = setTimeout(() => {
      this.configs
        .searchAgain()
        .catch((error) => this.editor.logInternalError('matching the configuration', error));
    }, RIPPLE_DELAY_MS);
  }

  private async defaultBindings(): Promise<Binding[]> {
    const { paths } = this.folders;
    const roots = paths.length > 0 ? paths : [undefined];
    const settings = await Promise.all(roots.map((root) => this.folders.settingsFor(root)));
    return settings.map((each) => this.clusters.bind(each));
  }

  private textChanged(file: string): void {
    this.engine.textChanged(file);
    this.publisher.edited(
      file,
      [...this.checks.values()].filter((check) => check.textChanged(file)),
    );
    if (isOnDisk(file) && !isConfigFile(file)) this.rippleFrom(file);
  }

  private rippleFrom(file: string): void {
    this.rippling.add(file);
    clearTimeout(this.rippleTimer);
    this.rippleTimer = setTimeout(() => {
      this.ripple().catch((error) => this.editor.logInternalError('taking in a change', error));
    }, RIPPLE_DELAY_MS);
  }

  private async ripple(): Promise<void> {
    const files = [...this.rippling];
    this.rippling.clear();
    const regroups = await this.engine.filesChanged(files);
    // Whether a file is a patch, values or a manifest depends on its text.
    for (const [file, open] of this.files)
      if (regroups || files.includes(file)) void this.resolve(file, open);
    this.rereadNeighbours();
    if (regroups) await this.renderNewUsersOf(files);
  }

  /** A release may have been rendered without a ConfigMap or a source that one of these files now has. */
  private async renderNewUsersOf(files: readonly string[]): Promise<void> {
    for (const check of this.checks.values()) {
      for (const file of files.filter((each) => !check.inEngine.dependsOn(each))) {
        if (!(await this.engine.usesFile(check.inEngine.job, file))) continue;
        this.engine.textChanged(check.file);
        check.textChanged(check.file);
        this.publisher.update([check]);
      }
    }
  }

  private rereadNeighbours(): void {
    for (const check of this.checks.values()) {
      check.inEngine
        .rereadNeighbours()
        .then((changed) => changed && this.publisher.updateInBackground([check]))
        .catch((error) => this.editor.logInternalError('reading neighbours', error));
    }
  }

  private clusterChanged(loader: ClusterLoader): void {
    const checks = [...this.checks.values()].filter(({ binding }) => binding.loader === loader);
    const isSame = loader.open !== undefined && this.loaded.get(loader) === loader.open.cluster;
    this.loaded.set(loader, loader.open?.cluster);
    if (isSame && checks.length > 0) this.publisher.updateInBackground(checks);
    else this.publisher.update(checks);
  }

  private resolve(file: string, open: OpenFile): Promise<void> {
    const jobsOfFile = isOnDisk(file) ? this.engine.jobsFor(file) : [{ unit: looseUnit(file) }];
    const resolving: Promise<void> = Promise.all([this.folders.settingsFor(file), jobsOfFile])
      .then(([settings, jobs]) => {
        if (open.resolving !== resolving || this.files.get(file) !== open) return;
        const checks = jobs.map((job) => this.checkFor(job, this.clusters.bind(settings, job)));
        this.assign(file, open, checks);
      })
      .catch((error) => this.editor.logInternalError(`looking at ${file}`, error))
      .then(() => {
        if (open.resolving !== resolving || !open.held) return;
        open.held = false;
        this.publisher.update(open.checks, file);
      });
    open.resolving = resolving;
    return resolving;
  }

  private checkFor(job: Job, binding: Binding): LiveCheck {
    const key = `${unitKey(job.unit)}\0${binding.key}`;
    const known = this.checks.get(key);
    if (known) {
      known.inEngine.job = job;
      return known;
    }
    const inEngine = this.engine.check(job, {
      settings: binding.settings,
      trusted: binding.trusted,
      parseAside,
      cluster: () => binding.loader?.open,
      text: () => this.documents.get(job.unit.file)?.getText() ?? '',
    });
    const check = new LiveCheck(inEngine, binding, this.editor, (ready) =>
      this.publisher.update([ready]),
    );
    this.checks.set(key, check);
    return check;
  }

  private assign(file: string, open: OpenFile, checks: LiveCheck[]): void {
    const added = checks.filter((check) => !open.checks.includes(check));
    const dropped = open.checks.filter((check) => !checks.includes(check));
    open.checks = checks;
    for (const check of added) {
      check.users.add(file);
      // A render under way may have read the file from disk.
      if (check.users.size > 1) check.textChanged(file);
    }
    for (const check of dropped) check.users.delete(file);
    for (const [key, check] of this.checks) {
      if (check.users.size > 0) continue;
      check.close();
      this.checks.delete(key);
      this.publisher.remove(check);
    }
    if (added.length + dropped.length > 0) this.publisher.update([...added, ...dropped], file);
  }
}
