import type { InlayHint, InlayHintParams } from 'vscode-languageserver';
import { distinctAnswers, MOST_ANSWERS } from './answers';
import { fileOf } from './documents';
import type { LiveCheck } from './live-check';
import { inert } from './protocol';
import type { Workspace } from './workspace';

export async function hints(
  workspace: Workspace,
  { textDocument: { uri }, range }: InlayHintParams,
): Promise<InlayHint[]> {
  const file = fileOf(uri);
  if (!(await workspace.folders.settingsFor(file)).inlayHints) return [];
  const all = await workspace.judgedSoFar(file);
  const document = workspace.documents.get(file);
  if (!document) return [];
  const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
  const byOffset = new Map<number, { check: LiveCheck; text: string; tooltip: string }[]>();
  for (const { check, analysis } of all) {
    for (const { offset, label, tooltip } of analysis.hints({ file, start, end }))
      byOffset.set(offset, [...(byOffset.get(offset) ?? []), { check, text: label, tooltip }]);
  }
  return [...byOffset].map(([offset, answers]) => {
    const distinct = distinctAnswers(answers).slice(0, MOST_ANSWERS);
    const label = distinct
      .map((answer) =>
        distinct.length > 1 && all.length > 1 ? `${answer.label}: ${answer.text}` : answer.text,
      )
      .join('; ');
    return {
      position: document.positionAt(offset),
      label: inert(label),
      tooltip: answers[0]?.tooltip,
      paddingLeft: true,
    };
  });
}
