import { MarkupKind, type Hover, type HoverParams } from 'vscode-languageserver';
import { markdownCode, withoutMarkup } from '../engine';
import { distinctAnswers, MOST_ANSWERS } from './answers';
import { fileOf } from './documents';
import type { Workspace } from './workspace';

export async function hover(
  workspace: Workspace,
  { textDocument: { uri }, position }: HoverParams,
): Promise<Hover | undefined> {
  const file = fileOf(uri);
  const all = await workspace.judgedSoFar(file);
  const document = workspace.documents.get(file);
  if (!document) return undefined;
  const offset = document.offsetAt(position);
  const answers = all
    .filter(({ check }) => !check.binding.obstacle())
    .flatMap(({ check, analysis }) => {
      const found = analysis.hover(file, document.getText(), offset);
      return found ? [{ check, text: found.markdown, span: found.span }] : [];
    });
  const span = answers[0]?.span;
  if (!span) return undefined;
  const sections = distinctAnswers(answers).map(({ label, text }) =>
    all.length > 1 ? `**${markdownCode(label)}**\n\n${text}` : text,
  );
  const others = sections.length - MOST_ANSWERS;
  const value = [
    ...sections.slice(0, MOST_ANSWERS),
    ...(others > 0 ? [`And ${others} more.`] : []),
  ].join('\n\n---\n\n');
  const formats = workspace.editor.capabilities.textDocument?.hover?.contentFormat;
  return {
    contents: formats?.includes(MarkupKind.Markdown)
      ? { kind: MarkupKind.Markdown, value }
      : { kind: MarkupKind.PlainText, value: withoutMarkup(value) },
    range: { start: document.positionAt(span.start), end: document.positionAt(span.end) },
  };
}
