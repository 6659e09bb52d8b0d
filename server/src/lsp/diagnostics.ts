// Turns analyses into the diagnostics of each file.
import { DiagnosticSeverity, type Diagnostic } from 'vscode-languageserver';
import {
  configFindings,
  FindingMerger,
  findingsInConfigText,
  type MergedFinding,
  type ReportedFinding,
} from '../engine';
import { configNoticeFor, type KnownConfigs } from './config-mistakes';
import type { Documents, Locator } from './documents';
import type { CheckResult } from './live-check';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export function toDiagnostic(
  { rule, severity, message, location }: ReportedFinding,
  locator: Locator,
): Diagnostic {
  return {
    range: locator.range(location),
    severity: SEVERITIES[severity],
    source: 'schedlint',
    code: rule,
    // Every bundle is in dist/, beside docs/.
    codeDescription: { href: new URL(`../docs/rules/${rule}.md`, import.meta.url).href },
    message,
    relatedInformation: location.related?.map((place) => ({
      location: locator.location(place),
      message: place.message,
    })),
  };
}

/** A finding, with its positions as they were when it was made. */
export interface ShownFinding {
  finding: ReportedFinding;
  diagnostic: Diagnostic;
}

/** A file with no finding must not look fine when its cluster or some of its settings are missing. */
function obstacleFindings({ check, analysis }: CheckResult): ReportedFinding[] {
  const configNotice = configNoticeFor(check);
  const obstacles = [
    check.binding.obstacle(),
    configNotice && { ...configNotice, severity: 'warning' as const },
  ].filter((obstacle) => obstacle !== undefined);
  if (obstacles.length === 0) return [];
  return [...check.users].flatMap((file) => {
    const location = analysis.workloads
      .map((workload) => analysis.mainAnchor(workload, file))
      .find(Boolean);
    if (!location) return [];
    return obstacles.map(({ severity, message }) => ({
      rule: 'not-checked',
      severity,
      message,
      location,
    }));
  });
}

const isOfRelease = ({ rule }: ReportedFinding): boolean => rule.startsWith('release-');

export function findingsByFile(
  result: CheckResult,
  documents: Documents,
): Map<string, ShownFinding[]> {
  const locator = documents.locator(result.analysis.textOf);
  const byFile = new Map<string, ShownFinding[]>();
  for (const finding of [...obstacleFindings(result), ...result.analysis.findings]) {
    const { file } = finding.location;
    // An open file of another unit of the release has a check of its own, which follows its edits.
    const isAnothers = documents.get(file) && !result.check.users.has(file);
    if (isAnothers && result.check.inEngine.job.target?.together && isOfRelease(finding)) continue;
    const shown = byFile.get(file) ?? [];
    shown.push({ finding, diagnostic: toDiagnostic(finding, locator) });
    byFile.set(file, shown);
  }
  return byFile;
}

/** With more than one check of a file, each diagnostic names those that found it. */
export function mergedDiagnostics(
  checks: readonly { label: string; findings: readonly ShownFinding[] }[],
): Diagnostic[] {
  const merger = new FindingMerger(false);
  const firsts = new Map<MergedFinding, ShownFinding>();
  for (const { label, findings } of checks) {
    for (const shown of findings) {
      const { merged, isNew } = merger.add(shown.finding, label);
      if (isNew) firsts.set(merged, shown);
    }
  }
  const isAmbiguous = new Set(checks.map(({ label }) => label)).size > 1;
  return [...firsts].map(([{ severity, finders }, { finding, diagnostic }]) => {
    const names = isAmbiguous ? `[${[...finders].sort().join(', ')}] ` : '';
    return { ...diagnostic, severity: SEVERITIES[severity], message: names + finding.message };
  });
}

function atStartOf(
  file: string,
  documents: Documents,
  words: Pick<ReportedFinding, 'rule' | 'severity' | 'message'>,
): ShownFinding {
  const finding = { ...words, location: { file, start: 0, end: 0 } };
  const locator = documents.locator(() => '');
  return { finding, diagnostic: toDiagnostic(finding, locator) };
}

export const internalErrorIn = (file: string, documents: Documents): ShownFinding =>
  atStartOf(file, documents, {
    rule: 'internal-error',
    severity: 'warning',
    message:
      "This file was not checked because of a fault in Schedlint. The details are in the language server's log.",
  });

export const stillRenderingIn = (file: string, documents: Documents): ShownFinding =>
  atStartOf(file, documents, {
    rule: 'not-checked',
    severity: 'info',
    message: 'This is not checked yet, because it is still being rendered.',
  });

/** Of the text in the editor or, when the file is closed, of what was saved. */
export function configDiagnostics(
  file: string,
  configs: KnownConfigs,
  documents: Documents,
): Diagnostic[] {
  const saved = configs.get(file);
  const openText = documents.get(file)?.getText();
  const locator = documents.locator(() => openText ?? saved?.text ?? '');
  const savedFindings = saved ? configFindings(saved) : [];
  const findings = openText === undefined ? savedFindings : findingsInConfigText(file, openText);
  // Only what is saved is searched for, and an edit moves its places.
  const isSaved = openText === undefined || openText === saved?.text;
  const unmatched = isSaved ? configs.unmatchedIn(file) : [];
  return [...findings, ...unmatched].map((finding) => toDiagnostic(finding, locator));
}
