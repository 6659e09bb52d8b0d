import { createConnection, TextDocumentSyncKind } from 'vscode-languageserver/node';

/** Speaks LSP on stdin and stdout until the client leaves. */
export function startServer(): void {
  const connection = createConnection(process.stdin, process.stdout);
  connection.onInitialize(() => ({ capabilities: { textDocumentSync: TextDocumentSyncKind.Incremental }, serverInfo: { name: 'schedlint' } }));
  connection.listen();
}
