// A small LSP client that drives a built server over stdio.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

const PATIENCE_MS = 60_000;

export const FULL_CAPABILITIES = {
  workspace: {
    applyEdit: true,
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    didChangeWatchedFiles: { dynamicRegistration: true },
    codeLens: { refreshSupport: true },
    inlayHint: { refreshSupport: true },
  },
  textDocument: {
    publishDiagnostics: {
      versionSupport: true,
      relatedInformation: true,
      codeDescriptionSupport: true,
    },
    hover: { contentFormat: ['markdown'] },
    codeAction: {
      isPreferredSupport: true,
      codeActionLiteralSupport: {
        codeActionKind: { valueSet: ['quickfix', 'refactor', 'source'] },
      },
    },
    completion: { completionItem: { insertTextModeSupport: { valueSet: [1, 2] } } },
  },
  window: { workDoneProgress: true, showDocument: { support: true } },
};

export class LspClient {
  readonly process;
  readonly connection;
  /** The answer to `workspace/configuration`, or a function from the scope's URI to it. */
  settings;
  /** Everything that the server has sent but diagnostics, as `{ method, params }`. */
  readonly received = [];
  /** Picks an action of `window/showMessageRequest`. */
  choose = (actions) => actions[0];
  initializeResult;
  stderr = '';
  private readonly documents = new Map<string, TextDocument>();
  private readonly published = new Map();
  private readonly events = new EventEmitter().setMaxListeners(0);

  /** `args` are Node's. A file is named by its path from `root`. */
  constructor(
    readonly root: string,
    { args = ['dist/server.mjs', '--stdio'], env = process.env } = {},
  ) {
    this.process = spawn(process.execPath, args, { env });
    this.process.stderr.on('data', (chunk) => (this.stderr += chunk));
    this.process.on('exit', () => this.connection.dispose());
    this.connection = createMessageConnection(
      new StreamMessageReader(this.process.stdout),
      new StreamMessageWriter(this.process.stdin),
    );
    this.connection.onNotification((method, params) => this.receive(method, params));
    this.connection.onRequest((method, params) => {
      const answer = this.answer(method, params);
      this.receive(method, params);
      return answer;
    });
    this.connection.listen();
  }

  /** Starts a server and initializes it, with the options of both steps. */
  static async start(root: string, options = {}) {
    const client = new LspClient(root, options);
    await client.initialize(options);
    return client;
  }

  async initialize(options = {}) {
    const {
      settings,
      initializationOptions,
      capabilities = FULL_CAPABILITIES,
      folders = ['.'],
      processId = process.pid,
    } = options;
    this.settings = settings;
    const workspaceFolders = folders.map((name) => ({ name, uri: this.uri(name) }));
    this.initializeResult = await this.request('initialize', {
      processId,
      rootUri: this.uri('.'),
      workspaceFolders,
      capabilities,
      initializationOptions,
    });
    await this.notify('initialized', {});
  }

  uri(file: string): string {
    return /^\w{2,}:/.test(file) ? file : pathToFileURL(path.resolve(this.root, file)).href;
  }

  document(file: string): TextDocument {
    return this.documents.get(this.uri(file));
  }

  /** The position of the first `needle` in an open file, moved on by `shift`. */
  positionOf(file: string, needle: string, shift = 0) {
    const offset = this.document(file).getText().indexOf(needle);
    if (offset < 0) throw new Error(`${file} does not contain ${needle}`);
    return this.document(file).positionAt(offset + shift);
  }

  request(method: string, ...paramsAndToken) {
    return this.connection.sendRequest(method, ...paramsAndToken);
  }

  /** A `textDocument/` request about an open file. */
  ask(request: string, file: string, params = {}) {
    return this.request(`textDocument/${request}`, {
      textDocument: { uri: this.uri(file) },
      ...params,
    });
  }

  notify(method: string, params) {
    return this.connection.sendNotification(method, params);
  }

  /** Resolves with the first diagnostics for this text, as does `change`. */
  open(file: string, text: string, languageId = 'yaml') {
    const uri = this.uri(file);
    this.published.delete(uri);
    this.documents.set(uri, TextDocument.create(uri, languageId, 1, text));
    void this.notify('textDocument/didOpen', {
      textDocument: { uri, languageId, version: 1, text },
    });
    return this.diagnostics(file);
  }

  /** `change` is the whole new text, or LSP's content changes. */
  change(file: string, change) {
    this.type(file, change);
    return this.diagnostics(file);
  }

  /** Like `change`, without waiting. */
  type(file: string, change): void {
    const document = this.document(file);
    const contentChanges = typeof change === 'string' ? [{ text: change }] : change;
    TextDocument.update(document, contentChanges, document.version + 1);
    void this.notify('textDocument/didChange', {
      textDocument: { uri: document.uri, version: document.version },
      contentChanges,
    });
  }

  close(file: string) {
    this.documents.delete(this.uri(file));
    return this.notify('textDocument/didClose', { textDocument: { uri: this.uri(file) } });
  }

  configure(settings) {
    this.settings = settings;
    return this.notify('workspace/didChangeConfiguration', { settings: null });
  }

  /** Applies a workspace edit to open files, refusing one that was made for another version. */
  applyEdit({
    changes = {},
    documentChanges = Object.entries(changes).map(([uri, edits]) => ({
      textDocument: { uri, version: null },
      edits,
    })),
  }): void {
    for (const {
      textDocument: { uri, version },
      edits,
    } of documentChanges) {
      const document = this.document(uri);
      if (version !== null && version !== document.version)
        throw new Error(`The edit is for another version of ${uri}.`);
      this.type(uri, TextDocument.applyEdits(document, edits));
    }
  }

  /** Waits for diagnostics of the file's current version that satisfy `wanted`. */
  async diagnostics(file: string, wanted = (_diagnostics) => true) {
    const uri = this.uri(file);
    const latest = () => this.published.get(uri);
    await this.until(
      () =>
        latest() &&
        latest().version === this.documents.get(uri)?.version &&
        wanted(latest().diagnostics),
      () => `diagnostics of ${file}; the last were ${JSON.stringify(latest())}`,
    );
    return latest().diagnostics;
  }

  /** The parameters of what the server has sent with this method. */
  sent(method: string) {
    return this.received.filter((message) => message.method === method).map(({ params }) => params);
  }

  /** What the server has logged as errors. */
  get faults(): string[] {
    return this.sent('window/logMessage')
      .filter(({ type }) => type === 1)
      .map(({ message }) => message);
  }

  /** Tests `condition` now and after each message from the server. */
  async until(condition: () => unknown, describe = () => String(condition)) {
    if (condition()) return;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), PATIENCE_MS);
    try {
      while (!condition()) await once(this.events, 'message', { signal: deadline.signal });
    } catch (error) {
      throw deadline.signal.aborted
        ? new Error(`Gave up waiting for ${describe()}\n${this.faults.join('\n')}${this.stderr}`)
        : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Resolves with the exit status. */
  async stop(): Promise<number> {
    if (this.process.exitCode !== null || this.process.signalCode !== null)
      return this.process.exitCode;
    const exited = once(this.process, 'exit');
    const timer = setTimeout(() => this.process.kill('SIGKILL'), 10_000);
    // It may have been shut down already.
    await this.request('shutdown').catch(() => {});
    await Promise.resolve()
      .then(() => this.connection.sendNotification('exit'))
      .catch(() => {});
    const [status] = await exited;
    clearTimeout(timer);
    return status;
  }

  private receive(method, params): void {
    if (method === 'textDocument/publishDiagnostics') this.published.set(params.uri, params);
    else this.received.push({ method, params });
    this.events.emit('message');
  }

  private answer(method, params) {
    if (method === 'workspace/configuration')
      return params.items.map(
        ({ scopeUri }) =>
          (typeof this.settings === 'function' ? this.settings(scopeUri) : this.settings) ?? null,
      );
    if (method === 'window/showMessageRequest') return this.choose(params.actions) ?? null;
    if (method === 'window/showDocument') return { success: true };
    if (method !== 'workspace/applyEdit') return null;
    this.applyEdit(params.edit);
    return { applied: true };
  }
}
