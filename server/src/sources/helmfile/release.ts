// A release of a helmfile, with the templates that it inherits and the actions that are filled in for it alone.
import { isAbsent, isCollection, isRecord, startsWith } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { presentPart } from '../documents';
import {
  assembled,
  at,
  datumOf,
  entriesOf,
  holdsPlaceholder,
  isTruthy,
  itemsOf,
  itemsOrUnknown,
} from '../go-template/datum';
import { placeholderFor, writtenText, type Datum } from '../go-template/datum';
import type { OmittedLines } from './reader';
import type { HelmfileState } from './state';
import { expand } from '../go-template/expand';
import { TemplateError } from '../go-template/parse';

const MOST_TEMPLATES = 100;

function fillText(datum: Datum, template: string, context: Datum): Datum {
  try {
    const { text, pieces, omissions } = expand(
      template,
      { start: 0, end: template.length },
      context,
    );
    const value = omissions.length > 0 ? placeholderFor(template) : text;
    const origin = (pieces.length === 1 && pieces[0]?.origin) || datum.origin;
    return { value, origin, isUnknown: holdsPlaceholder(value) };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return { ...datum, value: placeholderFor(template), isUnknown: true };
  }
}

/** Every text in it is a template. */
function fill(datum: Datum, context: () => Datum): Datum {
  const { value } = datum;
  if (typeof value === 'string' && value.includes('{{')) return fillText(datum, value, context());
  if (!isCollection(value)) return datum;
  const children = new Map(entriesOf(datum).map(([name, child]) => [name, fill(child, context)]));
  const entries = [...children].map(([name, child]) => [name, child.value] as const);
  const filled = Array.isArray(value)
    ? entries.map(([, item]) => item)
    : Object.fromEntries(entries);
  const writerOf = ([first = '', ...rest]: FieldPath): Datum => {
    const child = children.get(first);
    return child ? at(child, ...rest) : at(datum, ...(first === '' ? [] : [first, ...rest]));
  };
  return datumOf(assembled(filled, writerOf));
}

/** The release's templates and then itself, each with the fields that are not inherited from it. */
interface Ancestor {
  spec: Datum;
  except: readonly unknown[];
}

export class HelmfileRelease {
  private readonly ancestors: Ancestor[] = [];
  /** Those that are being filled in, since a name may use the namespace and the namespace the name. */
  private readonly underWay = new Set<string>();

  constructor(
    readonly spec: Datum,
    readonly state: HelmfileState,
  ) {
    const byDefault = state.setting('defaultInherit');
    const names = isCollection(byDefault.value) ? itemsOf(byDefault) : [byDefault].filter(isTruthy);
    this.inherit(
      { spec, except: [] },
      names.map(({ value }) => ({ value: { template: value } })),
      [],
    );
  }

  get name(): string | undefined {
    return this.text('name');
  }

  get namespace(): string | undefined {
    const forAll = this.state.setting('namespace');
    return (forAll.isUnknown ? undefined : writtenText(forAll)) ?? this.text('namespace');
  }

  /** It counts as on unless it is known to be off. */
  get isOff(): boolean {
    const installed = this.text('installedTemplate') ?? this.text('installed') ?? '';
    if (/^(false|no|off)$/i.test(installed)) return true;
    const condition = this.text('conditionTemplate') ?? this.text('condition');
    if (condition === undefined || /^(true|false)$/i.test(condition))
      return condition?.toLowerCase() === 'false';
    const path = condition.split('.');
    const { values } = this.state;
    const enabled = at(values, ...path);
    const hasOwner = presentPart(values.value, path).length >= path.length - 1;
    return hasOwner && !enabled.isUnknown && enabled.value !== true;
  }

  /** Whether it is known what is installed, where, and if at all. Its values are another matter. */
  get isPlain(): boolean {
    const fields = ['chart', 'version', 'namespace', 'installed', 'installedTemplate'];
    return this.unknownAmong(...fields).length === 0;
  }

  unknownAmong(...names: string[]): Datum[] {
    return names.map((name) => this.fill(this.field(name))).filter(({ isUnknown }) => isUnknown);
  }

  /** The lines that were left out of it, by their paths from the release. */
  get omitted(): OmittedLines[] {
    return this.ancestors.flatMap(({ spec: { origin } }) => {
      const owner = this.state.documents.find((each) => each.origin?.document === origin?.document);
      const start = origin?.path ?? [];
      return (owner?.omitted ?? [])
        .filter(({ path }) => startsWith(path, start))
        .map(({ path, span }) => ({ path: path.slice(start.length), span }));
    });
  }

  /** As it is written. */
  field(name: string): Datum {
    const written = this.fields(name).findLast(({ value }) => !isAbsent(value) && value !== '');
    return written ?? at(this.spec, name);
  }

  list(name: string): Datum[] {
    return this.fields(name).flatMap(itemsOrUnknown);
  }

  fill(datum: Datum): Datum {
    return fill(datum, () => this.context());
  }

  /** Undefined if it is empty or not plain. */
  text(name: string): string | undefined {
    if (this.underWay.has(name)) return undefined;
    this.underWay.add(name);
    const filled = this.fill(this.field(name));
    this.underWay.delete(name);
    return filled.isUnknown ? undefined : writtenText(filled)?.trim();
  }

  labels(): Record<string, unknown> {
    const maps = [...this.fields('labels'), this.state.setting('commonLabels')];
    const written = maps.flatMap(entriesOf).map(([key, label]) => [key, writtenText(label)]);
    return Object.fromEntries(written) as Record<string, unknown>;
  }

  context(): Datum {
    const member = (value: unknown): Datum => ({ value, isUnknown: value === undefined });
    const hasNamespace = isTruthy(this.field('namespace'));
    const members = {
      Name: member(this.name),
      Namespace: member(this.namespace ?? (hasNamespace ? undefined : '')),
      Chart: member(this.text('chart')),
      ChartVersion: member(this.text('version')),
      Labels: member(this.labels()),
    };
    return this.state.context({ Release: { value: undefined, members } });
  }

  private fields(name: string): Datum[] {
    const heard = this.ancestors.filter(({ except }) => !except.includes(name));
    return heard.map(({ spec }) => at(spec, name));
  }

  private inherit(own: Ancestor, byDefault: Datum[], below: readonly string[]): void {
    const written = at(own.spec, 'inherit');
    const entries = isRecord(written.value) ? [written] : itemsOf(written);
    const nameOf = (entry: Datum) => writtenText(at(entry, 'template')) ?? '';
    const others = byDefault.filter((entry) => !entries.map(nameOf).includes(nameOf(entry)));
    for (const entry of [...others, ...entries]) {
      const name = nameOf(entry);
      const templates = this.state.lineage().map((state) => state.setting('templates', name));
      const spec = templates.find(isTruthy);
      if (!spec || below.includes(name) || this.ancestors.length > MOST_TEMPLATES) continue;
      const except = [...own.except, ...itemsOf(at(entry, 'except')).map(writtenText)];
      this.inherit({ spec, except }, [], [...below, name]);
    }
    this.ancestors.push(own);
  }
}

/** Whether the `selectors` with which its helmfile is listed take the release. */
function isSelected(release: HelmfileRelease, entry: Datum | undefined): boolean {
  const selectors = entry ? itemsOf(at(entry, 'selectors')) : [];
  if (selectors.length === 0 || selectors.some(({ isUnknown }) => isUnknown)) return true;
  const { name, namespace } = release;
  const chart = release.text('chart')?.split('/').at(-1);
  const labels = new Map(Object.entries({ ...release.labels(), name, namespace, chart }));
  const holds = (term: string): boolean => {
    const [key = '', operator, value] = term.trim().split(/(!?=)/);
    return (labels.get(key) === value) === (operator === '=');
  };
  return selectors.some((selector) => writtenText(selector)?.split(',').every(holds));
}

/** By an id that is the same as long as the release's name and namespace are. */
export function releasesBelow(root: HelmfileState): Map<string, HelmfileRelease> {
  const releases = new Map<string, HelmfileRelease>();
  for (const state of root.all()) {
    if (!state.lineage().every(({ isInEnvironment }) => isInEnvironment)) continue;
    for (const spec of state.list('releases')) {
      const release = new HelmfileRelease(spec, state);
      if (!isRecord(spec.value) || !isSelected(release, state.listing?.entry)) continue;
      let id = `${release.namespace ?? ''}/${release.name ?? ''}`;
      while (releases.has(id)) id += '+';
      releases.set(id, release);
    }
  }
  return releases;
}
