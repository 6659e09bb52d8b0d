import type { CodeLens, CodeLensParams } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { MOST_ANSWERS } from './answers';
import { configNoticeFor } from './config-mistakes';
import { fileOf } from './documents';
import type { CheckResult } from './live-check';
import { COMMANDS, inert } from './protocol';
import type { PlacedLens } from './typing/kept-lenses';
import { rangeIn } from './typing/typing';
import { isAboutUnreadableText } from './typing/unfinished';
import type { WorkloadReference } from './workload-protocol';
import { subjectsOf, type Subject } from './workloads';
import type { Workspace } from './workspace';

const UNREADABLE_TITLE = 'Not checked until the error is corrected';

function titleOf({ check, workload }: Subject, file: string, hasOtherChecks: boolean): string {
  const { binding } = check;
  const names = [
    hasOtherChecks && check.label,
    workload.location.file !== file && workload.name,
    workload.role,
  ]
    .filter(Boolean)
    .join(', ');
  const obstacle = workload.verdict === 'rejected' ? undefined : binding.obstacle();
  const doubts = [
    binding.loader?.open?.status().problem && 'last known state',
    configNoticeFor(check)?.brief,
  ]
    .filter(Boolean)
    .join('; ');
  const verdict = (obstacle?.brief ?? workload.headline) + (doubts && ` (${doubts})`);
  return inert(names ? `${names}: ${verdict}` : verdict);
}

function verdictLenses(
  { editor }: Workspace,
  document: TextDocument,
  all: readonly CheckResult[],
): PlacedLens[] {
  const { uri } = document;
  const file = fileOf(uri);
  const onLine = new Map<number, number>();
  return subjectsOf(all).flatMap((subject) => {
    const { check, analysis, workload, id } = subject;
    const anchor = analysis.mainAnchor(workload, file);
    if (!anchor) return [];
    const { line } = document.positionAt(anchor.start);
    const place = (onLine.get(line) ?? 0) + 1;
    onLine.set(line, place);
    if (place > MOST_ANSWERS) return [];
    const canShowPlacement = check.binding.loader?.open || !editor.hasCommands;
    const command = {
      title: titleOf(subject, file, all.length > 1),
      command: canShowPlacement ? COMMANDS.showPlacement : 'schedlint.showMenu',
      arguments: [{ uri, id } satisfies WorkloadReference],
    };
    return [{ start: anchor.start, end: anchor.end, id, command }];
  });
}

function currentLenses(
  workspace: Workspace,
  document: TextDocument,
  all: readonly CheckResult[],
): readonly PlacedLens[] {
  const { uri } = document;
  const file = fileOf(uri);
  const findings = all.flatMap(({ analysis }) => analysis.findings);
  const kept = workspace.keptLenses.of(file);
  const verdicts = verdictLenses(workspace, document, all);
  const hasSuccessor = ({ id, start }: PlacedLens): boolean =>
    verdicts.some((lens) => lens.id === id || lens.start === start);
  const lost = kept.filter((lens) => lens.id !== undefined && !hasSuccessor(lens));

  const unfinished = workspace.typing.unfinishedIn(file);
  if (unfinished && kept.length > 0) {
    const isPassing = findings.some(({ rule, location }) =>
      location.file === file ? unfinished.mayCure(rule, location) : isAboutUnreadableText(rule),
    );
    if (isPassing || lost.length > 0) return kept;
  }

  const notChecked = (title: string) => ({
    title,
    command: COMMANDS.showNotChecked,
    arguments: [{ uri }],
  });
  const isUnreadable = findings.some(({ rule }) => isAboutUnreadableText(rule));
  const standIns = isUnreadable
    ? lost.map((lens) => ({ ...lens, command: notChecked(UNREADABLE_TITLE) }))
    : [];
  // A failed render is reported once, perhaps on another file, and this one must not look clean.
  const failsElsewhere = findings.some(({ cause, location }) => !cause && location.file !== file);
  const notices =
    failsElsewhere && standIns.length === 0
      ? [{ start: 0, end: 0, command: notChecked('Not fully checked') }]
      : [];
  return [...notices, ...verdicts, ...standIns];
}

export async function codeLenses(
  workspace: Workspace,
  { textDocument: { uri } }: CodeLensParams,
): Promise<CodeLens[]> {
  const file = fileOf(uri);
  if (!(await workspace.folders.settingsFor(file)).codeLens) return [];
  const all = await workspace.judgedSoFar(file);
  const document = workspace.documents.get(file);
  if (!document) return [];
  const lenses = currentLenses(workspace, document, all);
  workspace.keptLenses.keep(file, lenses);
  // Stand-ins for several targets say the same thing on one line.
  const distinct = new Map(
    lenses.map((lens) => [`${lens.start} ${JSON.stringify(lens.command)}`, lens]),
  );
  return [...distinct.values()].map((lens) => ({
    range: rangeIn(document, lens),
    command: lens.command,
  }));
}
