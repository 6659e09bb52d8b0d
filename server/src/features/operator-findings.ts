// An operator stands between its object and the pods, so findings about those say only what holds whatever it does.
import type { DraftFinding, FieldPlace, Severity } from '../diagnosis/draft-finding';
import { HEADER } from '../diagnosis/places';
import { SET_BY_OPERATOR, type OperatorFacts, type WorkloadReading } from '../manifest/reading';
import { containersOf } from '../model/containers';
import type { Container } from '../model/objects';
import { requiredPodTerms } from '../model/pod-terms';
import { requirementsOf } from '../model/selectors';
import type { Steps } from '../model/steps';
import { samePath } from '../model/values';
import { sentences } from '../model/words';
import type { Workload } from '../model/workload';
import type { Verdict } from '../scheduler/judgement';
import type { Proposal } from '../yaml/source';
import { isLoud } from './outcomes';
import type { RuleDraft } from './report';

interface Outcome {
  verdict: Verdict;
  drafts: readonly RuleDraft[];
}

const ABOUT_TEXT = new Set(['invalid-value', 'missing-volume', 'not-checked', 'internal-error']);
const PAST_MENDING = new Set(['no-matching-node', 'request-too-large']);
const ABOUT_NAMESPACE_LIMITS = new Set(['limit-range', 'resource-quota']);
const SEVERITIES: readonly Severity[] = ['info', 'warning', 'error'];

export function atMost(severity: Severity, { rule, draft }: RuleDraft, why?: string): RuleDraft {
  if (SEVERITIES.indexOf(draft.severity) <= SEVERITIES.indexOf(severity)) return { rule, draft };
  return { rule, draft: { ...draft, severity, message: sentences(draft.message, why) } };
}

/** A limit stands in for a request only until the operator adds one. */
function withoutLimits(container: Container): Container {
  const { cpu: _cpu, memory: _memory, ...limits } = container.resources?.limits ?? {};
  return { ...container, ports: undefined, resources: { ...container.resources, limits } };
}

/** One pod with only the demands that no addition could take away. */
function bareDemands(reading: WorkloadReading): WorkloadReading {
  const { metadata, spec } = reading.workload.template;
  const bare = {
    nodeSelector: spec.nodeSelector,
    affinity: { nodeAffinity: spec.affinity?.nodeAffinity },
    tolerations: [{ operator: 'Exists' }],
    containers: spec.containers?.map(withoutLimits),
    initContainers: spec.initContainers?.map(withoutLimits),
  };
  const template = { metadata, spec: bare };
  const workload = { ...reading.workload, replicas: 1, claimTemplates: undefined, template };
  return { ...reading, workload, refusals: [], operator: undefined };
}

function pastMending(outcome: Outcome, bare: Outcome): Outcome {
  const proven = bare.drafts.filter((each) => PAST_MENDING.has(each.rule) && isLoud(each));
  const aboutText = outcome.drafts.filter(({ rule }) => ABOUT_TEXT.has(rule));
  return {
    verdict: proven.length > 0 ? 'pending' : 'unknown',
    drafts: [...aboutText, ...proven.map((each) => atMost('warning', each))],
  };
}

function lacksSizes({ template }: Workload): boolean {
  return containersOf(template.spec).some(({ container: { resources } }) =>
    [resources?.requests, resources?.limits].some((side) => !side?.cpu || !side.memory),
  );
}

/** Operators label their pods under a domain, and with more labels than a row lists. */
function mayNameOperatorLabel({ template }: Workload): boolean {
  return requiredPodTerms(template.spec, 'podAffinity').some(({ labelSelector = {} }) =>
    requirementsOf(labelSelector).some(({ key }) => key.includes('/')),
  );
}

function soften(found: RuleDraft, workload: Workload, operator: OperatorFacts): RuleDraft {
  const { rule } = found;
  if (rule === 'untolerated-taint' && operator.adds.includes('tolerations'))
    return atMost('warning', found, "The operator's own settings may add the toleration.");
  if (ABOUT_NAMESPACE_LIMITS.has(rule) && operator.suppliesContainer && lacksSizes(workload))
    return atMost('info', found, 'The operator may fill in other requests and limits.');
  if (rule === 'unmet-pod-affinity' && mayNameOperatorLabel(workload))
    return atMost('info', found, 'The operator may give its pods that label.');
  return found;
}

function softenAll(outcome: Outcome, workload: Workload, operator: OperatorFacts): Outcome {
  const drafts = outcome.drafts.map((each) => soften(each, workload, operator));
  const isInDoubt = outcome.drafts.some(isLoud) && !drafts.some(isLoud);
  const allRun = outcome.verdict === 'fits' || outcome.verdict === 'on-demand';
  const isUnknown = allRun ? operator.adds.includes('containers') : isInDoubt;
  return { verdict: isUnknown ? 'unknown' : outcome.verdict, drafts };
}

/** Turns the lowering of a request that the operator works out into that of the size behind it. */
function onWrittenSize(proposal: Proposal, { workedOut }: OperatorFacts): Proposal {
  const [edit, another] = proposal.edits;
  if (another || edit?.op !== 'set' || edit.path.at(-2) !== 'requests') return proposal;
  const depth = edit.path.indexOf(SET_BY_OPERATOR);
  const value = workedOut[String(edit.path.at(-1))]?.sizeFor?.(String(edit.value as string));
  if (depth < 0 || value === undefined) return proposal;
  const path = edit.path.slice(0, depth);
  const title = `Lower ${path.slice(-2).join('.')} to ${value}`;
  return { ...proposal, title, edits: [{ op: 'set', path, value }] };
}

/** Moves a finding about what the operator sets to a line of the object, and drops the edits that it has no field for. */
function relocate(draft: DraftFinding, operator: OperatorFacts): DraftFinding {
  const placeOf = ({ path, part }: FieldPlace): FieldPlace => {
    const depth = path.indexOf(SET_BY_OPERATOR);
    const written = depth < 0 ? path : path.slice(0, depth);
    const isAboutAll = samePath(written, HEADER.path) || (depth >= 0 && written[0] === 'kind');
    if (!isAboutAll) return { path: written, part: depth < 0 ? part : 'entry' };
    return operator.headerPath ? { path: operator.headerPath, part: 'key' } : HEADER;
  };
  const canBeWritten = ({ edits }: Proposal): boolean =>
    edits.every(({ path }) => !path.includes(SET_BY_OPERATOR));
  const { proposals, related } = draft;
  return {
    ...draft,
    ...placeOf(draft),
    related: related?.map((place) => ({ ...place, ...placeOf(place) })),
    proposals:
      proposals &&
      (() =>
        proposals()
          .map((each) => onWrittenSize(each, operator))
          .filter(canBeWritten)),
  };
}

function explainRequest(draft: DraftFinding, { workedOut }: OperatorFacts): DraftFinding {
  const isRequest = draft.path.at(-2) === 'requests';
  const explanation = isRequest && workedOut[String(draft.path.at(-1))]?.explanation;
  if (typeof explanation !== 'string') return draft;
  return { ...draft, message: sentences(draft.message, explanation) };
}

/** `judge` is asked about a barer pod when the operator may add anything. */
export function* allowForOperator(
  outcome: Outcome,
  reading: WorkloadReading,
  judge: (reading: WorkloadReading) => Steps<Outcome>,
): Steps<Outcome> {
  const { operator, workload, refusals } = reading;
  if (!operator) return outcome;
  const allowed = operator.adds.includes('anything')
    ? pastMending(outcome, yield* judge(bareDemands(reading)))
    : softenAll(outcome, workload, operator);
  const drafts = allowed.drafts.map(({ rule, draft }) => {
    const found = { rule, draft: relocate(explainRequest(draft, operator), operator) };
    const isIdle = workload.replicas === 0 && !ABOUT_TEXT.has(rule);
    return isIdle ? atMost('info', found, 'It has no replicas yet.') : found;
  });
  return { verdict: refusals.length > 0 ? 'rejected' : allowed.verdict, drafts };
}
