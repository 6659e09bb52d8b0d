// Shows a command's answer as text, in an editor that has no Schedlint client.
import fs from 'node:fs';
import path from 'node:path';
import { MessageType, type Location } from 'vscode-languageserver';
import { makeScratchFolder, removeAtEnd } from '../engine/inputs';
import { printable } from '../engine/text';
import { fileOf } from './documents';
import type { Workspace } from './workspace';

let scratchFolder: string | undefined;

/** Opens the text in the editor, or else shows it as a message. It is the command's result too. */
export async function present(
  { editor, documents }: Workspace,
  name: string,
  text: string,
): Promise<string> {
  if (!editor.capabilities.window?.showDocument?.support) {
    await editor.connection.sendNotification('window/showMessage', {
      type: MessageType.Info,
      message: text,
    });
    return text;
  }
  if (scratchFolder === undefined) {
    scratchFolder = makeScratchFolder();
    removeAtEnd(scratchFolder);
  }
  const file = path.join(scratchFolder, name);
  await fs.promises.writeFile(file, text);
  // An editor that is waiting for the command's result may not answer until it has it.
  editor.connection.window
    .showDocument({ uri: documents.uriOf(file), takeFocus: true })
    .catch(() => {});
  return text;
}

export function where({ folders }: Workspace, { uri, range }: Location): string {
  return printable(`${path.relative(folders.paths[0] ?? '', fileOf(uri))}:${range.start.line + 1}`);
}

export function listing(
  workspace: Workspace,
  items: readonly { heading: string; text: string; location?: Location }[],
): string {
  return items
    .map(({ heading, text, location }) => {
      const lines = [
        printable(heading),
        printable(text),
        ...(location ? [where(workspace, location)] : []),
      ];
      return `${lines.join('\n  ')}\n`;
    })
    .join('\n');
}
