import { constraintKey } from '../constraints/failure';
import type { LabelFailure } from '../constraints/node-affinity/node-affinity';
import { hasNodeMeeting, valuesOn } from '../diagnosis/candidate-facts';
import { choicesFor } from '../diagnosis/choices';
import type { ClusterContext } from '../diagnosis/context';
import { contradictionOf } from '../diagnosis/contradictions';
import type { DraftFinding } from '../diagnosis/draft-finding';
import { isLongList, knownValues, type Correction } from '../diagnosis/label-corrections';
import { placeOfRequirement, retarget } from '../diagnosis/label-edits';
import { failuresOf, type Diagnosis } from '../diagnosis/nearest-miss';
import { reasonsFor } from '../diagnosis/standings';
import { stopRequiring, stuck, type Account } from '../diagnosis/stuck';
import { nameOf, subjectOf, thisPod, verb } from '../diagnosis/wording';
import { formatRequirement, parseInteger } from '../model/selectors';
import { nearestSpellings } from '../model/spelling';
import { samePath } from '../model/values';
import { capitalise, listOf, sentences, showValue } from '../model/words';
import type { FieldEdit, Proposal } from '../yaml/source';
import type { Rule } from './rule';

const MOST_VALUES = 3;
const LONGEST_LIST = 100;
const builtFor = (key: string): string | undefined => /kubernetes\.io\/(os|arch)$/.exec(key)?.[1];

function proposalsFor(
  failure: LabelFailure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): Proposal[] {
  const { requirement, from } = failure;
  const { key } = requirement;
  const drop = stopRequiring(failure, context);
  const select = (correction: Omit<Correction, 'hint'>, changesIntent: boolean): Proposal => {
    const { value } = correction;
    const caveat = changesIntent && builtFor(key) ? `, if the image is built for ${value}` : '';
    const meant = {
      ...requirement,
      key: correction.key,
      values:
        value === undefined ? requirement.values : [value, ...(requirement.values ?? []).slice(1)],
    };
    return {
      title: `Select ${formatRequirement(meant)}${caveat}`,
      edits: retarget(failure, correction, context),
      changesIntent,
    };
  };
  if (requirement.operator !== 'In')
    return [...diagnosis.corrections(failure).map((correction) => select(correction, false)), drop];
  const isName = from === 'matchFields';
  const slips = isName
    ? nearestSpellings(
        requirement.values?.[0] ?? '',
        diagnosis.nearest.nodes.map(({ name }) => name),
      ).map((value) => ({ key, value }))
    : diagnosis.corrections(failure);
  const others = (isName ? [] : valuesOn(diagnosis.nearest, key)).filter(
    (value) => !slips.some((slip) => slip.key === key && slip.value === value),
  );
  const choices =
    others.length > MOST_VALUES || isLongList(requirement)
      ? []
      : others.map((value) => select({ key, value }, true));
  return [...slips.map((slip) => select(slip, false)), ...choices, drop];
}

function describeValues(values: readonly string[]): string {
  const first = showValue(values[0] ?? '');
  if (values.length === 1) return `the only value is ${first}`;
  // More than this many would be too long in any case.
  const all = listOf(values.slice(0, LONGEST_LIST).map(showValue), LONGEST_LIST);
  if (all.length <= LONGEST_LIST) return `the values are ${all}`;
  return `the label has ${values.length} other values, such as ${first}`;
}

function explain(
  failure: LabelFailure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): Pick<Account, 'message' | 'hint' | 'note'> {
  const { requirement, from } = failure;
  const { key, operator, values = [] } = requirement;
  const wanted = formatRequirement(requirement);
  if (from === 'emptyTerm') return { message: 'A term with no requirement matches no node.' };
  if ((operator === 'Gt' || operator === 'Lt') && parseInteger(values[0]) === undefined)
    return { message: `${operator} compares whole numbers, and ${values[0]} is not one.` };
  if (from === 'matchFields') {
    const rulesOut = `Requiring ${wanted} rules out ${nameOf(diagnosis.nearest)}`;
    const isMissing = operator === 'In' && !context.view.cluster.node(values[0] ?? '');
    return { message: isMissing ? `No node is named ${values[0]}.` : `${rulesOut}.` };
  }
  const [meeting] = diagnosis.among
    .filter((candidate) => hasNodeMeeting(candidate, requirement, context))
    .sort((a, b) => a.failures.length - b.failures.length);
  if (meeting) {
    const matches = `${subjectOf(meeting)} ${verb(meeting, 'matches', 'match')} ${wanted}`;
    return {
      message: `${matches}, but cannot take the pod (${reasonsFor(meeting, context)}).`,
      note: `The same requirement rules out ${nameOf(diagnosis.nearest)}.`,
    };
  }
  const known = knownValues(key, context);
  const { pools } = context.judgement.supply;
  const where = pools.length > 0 ? 'node or pool' : 'node';
  const hint = diagnosis.corrections(failure)[0]?.hint;
  if (pools.some(({ pool }) => pool.openLabels?.has(key)))
    return { message: `No ${where} matches ${wanted}.`, hint };
  if (known.length === 0) return { message: `No ${where} has the label ${key}.`, hint };
  const platform = builtFor(key) === 'os' ? 'OS' : 'architecture';
  const note = builtFor(key) && `If you change it, the image must be built for that ${platform}.`;
  return { message: `No ${where} matches ${wanted}; ${describeValues(known)}.`, hint, note };
}

/** Charts often ship a DaemonSet for each OS, architecture or device, most of which stay idle on purpose. */
function isIdleOnPurpose(
  failure: LabelFailure,
  diagnosis: Diagnosis,
  { workload }: ClusterContext,
): boolean {
  return (
    workload.controller === 'DaemonSet' &&
    builtFor(failure.requirement.key) !== undefined &&
    diagnosis.corrections(failure).length === 0
  );
}

/** A selector that admission adds can only be got rid of with the class that brings it. */
function doWithout({ path }: LabelFailure, addedBy: string, { inPod }: ClusterContext): Proposal[] {
  if (path.at(-1) !== 'runtimeClassName') return [];
  const edits: FieldEdit[] = [{ op: 'remove', path: inPod(...path) }];
  return [{ title: `Do without ${addedBy}`, edits, changesIntent: true }];
}

function labelFinding(
  failure: LabelFailure,
  diagnosis: Diagnosis,
  context: ClusterContext,
): DraftFinding {
  const { from, requirement, addedBy, constraint } = failure;
  const mayContradict = !addedBy && from !== 'matchFields';
  const contradiction = mayContradict ? contradictionOf(failure, context) : undefined;
  const inTerm = from === 'nodeSelector' ? undefined : `${requirement.key} ${requirement.operator}`;
  const told = contradiction
    ? { message: contradiction.message }
    : explain(failure, diagnosis, context);
  const added = `${addedBy} adds the node selector ${formatRequirement(requirement)}.`;
  const draft = stuck(context, diagnosis, failure, {
    ...placeOfRequirement(failure, context),
    related: contradiction?.related,
    cause: sentences(constraintKey(constraint), inTerm),
    ...(addedBy ? { message: capitalise(added), hint: told.message } : told),
    proposals() {
      if (addedBy) return doWithout(failure, addedBy, context);
      return [...(contradiction?.proposals ?? []), ...proposalsFor(failure, diagnosis, context)];
    },
  });
  return isIdleOnPurpose(failure, diagnosis, context) ? { ...draft, severity: 'info' } : draft;
}

export const noMatchingNode: Rule = {
  id: 'no-matching-node',
  summary: 'No node meets the node selector, the required node affinity or the node name.',
  anyNamespace: true,
  *checkPlacement(context) {
    for (const { failure, diagnosis } of failuresOf(context, 'node-name')) {
      const path = context.inPod(...failure.path);
      const { hint: choices, proposals } = choicesFor(
        failure.wanted,
        context.view.cluster.nodes.map(({ name }) => name),
        'node',
        path,
      );
      const slips = proposals().filter(({ changesIntent }) => !changesIntent);
      const hint = slips.length > 0 ? choices : 'Correct the name, or remove nodeName.';
      const unpin: Proposal = {
        title: 'Let the scheduler choose the node',
        edits: [{ op: 'remove', path }],
        changesIntent: true,
      };
      const draft = stuck(context, diagnosis, failure, {
        path,
        part: 'entry',
        message: '',
        proposals: () => [...slips, unpin],
      });
      const message = `No node is named ${failure.wanted}, so nothing would run ${thisPod(context)}. ${hint}`;
      yield { ...draft, message, explanation: undefined };
      return;
    }
    for (const { failure, diagnosis } of failuresOf(context, 'label')) {
      const isRefused = context.judgement.refusals.some(
        ({ kind, path }) => kind === 'forbidden-selector' && samePath(path, failure.path),
      );
      if (!isRefused) yield labelFinding(failure, diagnosis, context);
    }
  },
};
