// From the rules' drafts, which have field paths, to findings in files.
import { kindOf, KINDS } from '../cluster/kinds';
import type { ObjectName } from '../diagnosis/draft-finding';
import { draftKey } from '../features/outcomes';
import type { Finding, JudgedWorkload, RuleDraft, Target } from '../features/report';
import { Suppressions } from '../features/suppression';
import { INVALID_CONFIG, type Config } from '../io/config/config';
import { parseConfig } from '../io/config/parse-config';
import { firstOfEach } from '../model/collections';
import { textAt } from '../model/values';
import { sentences } from '../model/words';
import { workloadKey } from '../model/workload-id';
import { isAutoscalerKind } from '../scheduler/autoscalers';
import type { Rendering, SourcedObject, Span } from '../yaml/source';
import type { ReportedFinding } from './analysis';
import { whereErased } from './erased';

/** The claim or class that the workload would meet, if it is among these objects. */
function objectNamed(
  objects: readonly SourcedObject[],
  { kind, name }: ObjectName,
  namespace: string,
): SourcedObject | undefined {
  return objects.find(({ value }) => {
    const ownKind = kindOf(value);
    if (ownKind !== kind || textAt(value, 'metadata', 'name') !== name) return false;
    const written = textAt(value, 'metadata', 'namespace') ?? namespace;
    return !KINDS[ownKind].namespaced || written === namespace;
  });
}

export const relatedPlace = ({ file, start, end }: Span, message: string) => ({
  file,
  start,
  end,
  message,
});

function located(
  { rule, draft }: RuleDraft,
  workload: JudgedWorkload,
  { objects }: Rendering,
): Finding {
  const { elsewhere } = draft;
  const own = workload.object.locate(draft.path, draft.part ?? 'entry');
  const other = elsewhere && objectNamed(objects, elsewhere, workload.namespace);
  const blamed = whereErased(draft, workload.object, own) ?? own;
  const { caveat, ...location } = other?.locate(elsewhere?.path ?? [], elsewhere?.part) ?? blamed;
  const related = [...(location.related ?? [])];
  const tie = elsewhere && isAutoscalerKind(elsewhere.kind) ? 'is what it scales' : 'uses it here';
  if (other) related.push(relatedPlace(own, `${workload.kind} ${workload.name} ${tie}.`));
  for (const { path, part, message } of draft.related ?? [])
    related.push(relatedPlace(workload.object.locate(path, part), message));
  return {
    rule,
    severity: draft.severity,
    message: sentences(draft.message, caveat),
    location: related.length > 0 ? { ...location, related } : location,
    origin: { workload, draft, other },
  };
}

export function inFileOrder({ location: a }: Finding, { location: b }: Finding): number {
  if (a.file === b.file) return a.start - b.start;
  return a.file < b.file ? -1 : 1;
}

/** A line that several roles of one object share is one mistake, although each message names its role. */
function mistakeKey({ rule, severity, location, message, origin }: Finding): string {
  const place = [rule, location.file, location.start];
  if (origin?.workload.role === undefined) return JSON.stringify([...place, message]);
  const object = workloadKey({ ...origin.workload, role: undefined });
  return JSON.stringify([...place, object, severity, draftKey({ rule, draft: origin.draft })]);
}

/** With the configured severity, and without those that are switched off or silenced. */
export function heardOf(
  findings: readonly Finding[],
  textOf: (file: string) => string,
  severities: Target['severities'],
): Finding[] {
  const suppressions = new Suppressions(textOf);
  return findings.flatMap((finding) => {
    const severity = severities?.[finding.rule] ?? finding.severity;
    return severity === 'off' || suppressions.silence(finding) ? [] : [{ ...finding, severity }];
  });
}

/** Each finding that is to be heard, once. */
export function findingsOf(
  rendering: Rendering,
  workloads: readonly JudgedWorkload[],
  severities: Target['severities'],
): Finding[] {
  const aboutText = rendering.findings.map(({ span, tool: _tool, ...rest }): Finding => ({
    ...rest,
    location: span,
  }));
  const aboutWorkloads = workloads.flatMap((workload) =>
    workload.drafts.map((draft) => located(draft, workload, rendering)),
  );
  const all = [...aboutText, ...aboutWorkloads];
  const heard = heardOf(all, (file) => rendering.textOf(file), severities);
  return firstOfEach(heard, mistakeKey).sort(inFileOrder);
}

/** The mistakes in a `.schedlint.yaml`, as grave as it says itself. */
export function configFindings({ findings, severities }: Config): ReportedFinding[] {
  const severity = severities[INVALID_CONFIG] ?? 'error';
  if (severity === 'off') return [];
  return findings.map(({ message, span }) => ({
    rule: INVALID_CONFIG,
    severity,
    message,
    location: span,
  }));
}

export const findingsInConfigText = (file: string, text: string): ReportedFinding[] =>
  configFindings(parseConfig(file, text));
