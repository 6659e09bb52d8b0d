// Quick fixes on a line with a finding and, on a workload's `kind` line, its commands.
import {
  CodeActionKind,
  type CodeAction,
  type CodeActionParams,
  type Command,
} from 'vscode-languageserver';
import { fileOf } from './documents';
import { downloadActions } from './downloads';
import { asksForFixAll, fixAllActions } from './fix-all';
import { COMMANDS } from './protocol';
import { quickFixes } from './quick-fixes';
import type { WorkloadReference } from './workload-protocol';
import { subjectsAt, subjectsOf } from './workloads';
import type { Workspace } from './workspace';

export async function codeActions(
  workspace: Workspace,
  params: CodeActionParams,
  signal: AbortSignal,
): Promise<(CodeAction | Command)[]> {
  const {
    textDocument: { uri },
    range,
    context,
  } = params;
  const file = fileOf(uri);
  const all = await workspace.judged(file);
  const document = workspace.documents.get(file);
  if (!document) return [];
  const wants = (kind: string) =>
    !context.only || context.only.some((prefix) => `${kind}.`.startsWith(`${prefix}.`));
  // Whole lines, since a cursor is seldom on the squiggle itself.
  const start = document.offsetAt({ line: range.start.line, character: 0 });
  const end = document.offsetAt({ line: range.end.line, character: Number.MAX_SAFE_INTEGER });
  const isHere = (span: { file: string; start: number; end: number }) =>
    span.file === file && span.start <= end && span.end >= start;

  const found = all.flatMap((result) =>
    result.analysis.findings
      .filter(({ location }) => isHere(location))
      .map((finding) => ({ ...result, finding })),
  );
  const subjects = subjectsOf(all);
  const onWorkload = context.only
    ? subjectsAt(subjects, file, end)
    : subjects.filter(({ analysis, workload }) =>
        analysis.anchors(workload, file).slice(0, 1).some(isHere),
      );
  const subject = onWorkload.find(({ analysis }) => analysis.hasCluster);
  const commands =
    subject && (context.only || found.length === 0)
      ? workloadCommands(workspace, { uri, id: subject.id })
      : [];

  const toFix = wants(CodeActionKind.QuickFix) ? found : [];
  const fixes = await quickFixes(workspace, toFix, all, signal);
  const downloads = downloadActions(workspace, uri, toFix, all);
  const inBulk = asksForFixAll(params) ? await fixAllActions(workspace, params, signal) : [];
  const actions = [
    ...downloads,
    ...fixes,
    ...inBulk,
    ...commands.filter(({ kind = '' }) => wants(kind)),
  ];
  const { codeAction } = workspace.editor.capabilities.textDocument ?? {};
  return codeAction?.codeActionLiteralSupport ? actions : actions.map(asCommand);
}

const asCommand = ({ title, command, edit }: CodeAction): Command =>
  command ?? { title, command: COMMANDS.applyEdit, arguments: [{ title, edit }] };

function workloadCommands({ editor }: Workspace, reference: WorkloadReference): CodeAction[] {
  const action = (title: string, kind: string, command: string): CodeAction => ({
    title,
    kind,
    command: { title, command, arguments: [reference] },
  });
  const runOn = action('Run on…', CodeActionKind.RefactorRewrite, COMMANDS.runOn);
  // For most editors, a code action is the only way to a server's command.
  return editor.hasCommands
    ? [runOn]
    : [
        runOn,
        action('Show placement', CodeActionKind.Source, COMMANDS.showPlacement),
        action('Explain Pending pods', CodeActionKind.Source, COMMANDS.explainPendingPods),
        action('Show what was not checked', CodeActionKind.Source, COMMANDS.showNotChecked),
        action('Read the cluster again', CodeActionKind.Source, COMMANDS.refresh),
      ];
}
