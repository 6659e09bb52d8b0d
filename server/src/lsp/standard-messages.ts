// The messages of standard LSP that the server takes. Its own are in `protocol.ts`.
import type * as lsp from 'vscode-languageserver';

export interface StandardRequests {
  'textDocument/hover': { params: lsp.HoverParams; result: lsp.Hover | undefined };
  'textDocument/completion': { params: lsp.CompletionParams; result: lsp.CompletionList };
  'textDocument/codeAction': {
    params: lsp.CodeActionParams;
    result: (lsp.CodeAction | lsp.Command)[];
  };
  'textDocument/codeLens': { params: lsp.CodeLensParams; result: lsp.CodeLens[] };
  'textDocument/inlayHint': { params: lsp.InlayHintParams; result: lsp.InlayHint[] };
  'workspace/executeCommand': { params: lsp.ExecuteCommandParams; result: unknown };
}

export interface ClientNotifications {
  initialized: lsp.InitializedParams;
  'textDocument/didOpen': lsp.DidOpenTextDocumentParams;
  'textDocument/didChange': lsp.DidChangeTextDocumentParams;
  'textDocument/didClose': lsp.DidCloseTextDocumentParams;
  'textDocument/didSave': lsp.DidSaveTextDocumentParams;
  'workspace/didChangeWatchedFiles': lsp.DidChangeWatchedFilesParams;
  'workspace/didChangeConfiguration': lsp.DidChangeConfigurationParams | undefined;
  'workspace/didChangeWorkspaceFolders': lsp.DidChangeWorkspaceFoldersParams;
}
