// Answers `initialize` before loading anything else, then hands every message to the session.
import {
  CodeActionKind,
  createConnection,
  DidChangeWorkspaceFoldersNotification,
  ErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import { version } from '../../../package.json';
import { COMMANDS, FIX_ALL_KIND, type InitializationOptions } from './protocol';
import type { Session } from './session';
import { tuneV8 } from './v8-settings';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  // Not ':', or the Enter after a key would accept an item.
  completionProvider: { triggerCharacters: [' ', '/', '"', "'", '[', '.'] },
  codeActionProvider: {
    codeActionKinds: [
      CodeActionKind.QuickFix,
      CodeActionKind.RefactorRewrite,
      CodeActionKind.Source,
      FIX_ALL_KIND,
    ],
  },
  codeLensProvider: { resolveProvider: false },
  inlayHintProvider: true,
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Speaks LSP on stdin and stdout until the client leaves. */
export function startServer(): void {
  tuneV8();
  const connection = createConnection(process.stdin, process.stdout);
  let open: (() => Promise<Session>) | undefined;
  let opening: Promise<Session> | undefined;
  let refusal = new ResponseError(
    ErrorCodes.ServerNotInitialized,
    'The server has not been initialized.',
  );
  const session = () => {
    opening ??= open?.();
    return opening;
  };
  const logError = (error: unknown) =>
    connection.console.error(
      `Internal error: ${error instanceof Error ? error.stack : String(error)}`,
    );
  // Callbacks on one promise run in order, so messages reach the session as they came.
  const notify = (method: string, params: unknown) =>
    void session()
      ?.then((started) => started.notify(method, params))
      .catch(logError);

  connection.onInitialize((params) => {
    open = async () => new (await import('./session')).Session(connection, params);
    // The library has just claimed this one for itself.
    connection.onNotification(DidChangeWorkspaceFoldersNotification.method, (event) =>
      notify(DidChangeWorkspaceFoldersNotification.method, event),
    );
    const { clientCommands } = (params.initializationOptions ?? {}) as InitializationOptions;
    const executeCommandProvider = {
      commands: clientCommands ? [COMMANDS.download] : Object.values(COMMANDS),
    };
    return {
      capabilities: { ...CAPABILITIES, executeCommandProvider },
      serverInfo: { name: 'schedlint', version },
    };
  });
  connection.onShutdown(async () => {
    const started = opening;
    open = undefined;
    opening = undefined;
    refusal = new ResponseError(ErrorCodes.InvalidRequest, 'The server has been shut down.');
    (await started)?.close();
  });
  connection.onNotification(notify);
  connection.onRequest(
    (method, params, token) =>
      session()?.then((started) => started.answer(method, params, token)) ?? refusal,
  );

  process.on('uncaughtException', logError);
  process.stdout.on('error', () => process.exit(1));

  connection.listen();
}
