import type { FieldPath } from '../../model/workload';
import type {
  DuplicateKey,
  FieldEdit,
  FieldPart,
  Location,
  SourcedObject,
  Span,
  TextEdit,
} from '../../yaml/source';
import {
  formatPath,
  isCollection,
  samePath,
  sameValue,
  startsWith,
  valueAt,
} from '../../model/values';
import { readingsOf } from '../../manifest/workloads';
import { alternatives, movedEdit, type Change } from '../changes';
import { leavesOf, presentPart, sameText } from '../documents';
import type { TemplateOrigin } from './chart';
import type { StackedValues } from './layer-stack';
import { deepValueAt } from './markers';
import type { ValueFlow } from './probe';
import { releaseNameDoubt } from './release-name';
import type { TemplateView } from './template-edits';
import { valuesReadBy } from './template-lines';
import type { ChartTrace } from './trace';
import type { Values } from './values';

/** Where a field is in the values, and the value that the template reads to get it. */
interface InValues {
  path: FieldPath;
  block: FieldPath;
}

export interface HelmSources {
  origin: TemplateOrigin;
  /** The top of the template, or the line that adds its archive. */
  span: Span;
  template: TemplateView;
  values: Values;
  flows: readonly ValueFlow[];
  trace: ChartTrace;
}

const PLACEMENT = new Set<unknown>(['nodeSelector', 'affinity', 'tolerations']);
/** Charts spell these out, under a value that switches each on. */
const HOST_ACCESS = new Set<unknown>([
  'hostNetwork',
  'hostPID',
  'hostIPC',
  'hostPort',
  'privileged',
]);

/** A rendered object that points at the values and template lines behind it. */
export class HelmObject implements SourcedObject {
  readonly span: Span;
  private blocks: ValueFlow[] | undefined;
  private unknownFields: FieldPath[] | undefined;

  constructor(
    readonly value: unknown,
    readonly duplicateKeys: readonly DuplicateKey[],
    private readonly sources: HelmSources,
  ) {
    this.span = sources.span;
  }

  locate(path: FieldPath, part?: FieldPart): Location {
    const { template, values, origin } = this.sources;
    const present = presentPart(this.value, path);
    const isPresent = present.length === path.length;
    const fed = this.isMiswritten(path)
      ? undefined
      : this.inValues(path, part).find(
          (each) => !isPresent || deepValueAt(values.merged, each.path) !== undefined,
        );
    const location =
      fed && values.locate(fed.path, part === 'key' && this.flow(path, 'key') ? 'value' : part);
    if (location)
      return { ...location, related: [...(location.related ?? []), ...this.readBy(present)] };
    if (!isPresent) return this.locate(present, 'key');

    const line = template.lineOf(path, true);
    const packaged =
      fed &&
      ` It is a default of a packaged chart, which you can override with ${formatPath(fed.path)}.`;
    if (line && !packaged) return template.locate(path, part, line);
    const [nearest] = this.readBy(path);
    const { file, start, end } = nearest ?? this.span;
    if (path.length === 0 || path[0] === 'kind') return { file, start, end };
    const why = packaged ?? (origin.file ? '' : ' Its template is in a packaged chart.');
    return {
      file,
      start,
      end,
      caveat: `The line that sets ${formatPath(path)} was not found.${why}`,
    };
  }

  edit(edits: readonly FieldEdit[]): TextEdit[][] {
    const { values, flows } = this.sources;
    // New values go beside the placement that the person has written for this install.
    const placing = flows
      .filter(({ field }) => field.some((step) => PLACEMENT.has(step)))
      .flatMap(({ value }) => values.setting(value).slice(0, 1));
    const home =
      values.layers.find(
        (layer) => layer.isGiven && !layer.isParameter && placing.includes(layer),
      ) ?? values.top;
    return alternatives(
      edits.map((edit) => [
        ...this.valueWays(edit, home),
        ...this.switchedOffWays(edit, home),
        ...this.sources.template.ways(edit),
        ...this.defaultedWays(edit, home),
      ]),
    );
  }

  doubtAbout(path: FieldPath): string | undefined {
    const { values, flows, template, trace } = this.sources;
    if (path.length === 0)
      return [[], ...flows.map(({ value }) => value)]
        .map((each) => values.doubtAbout(each))
        .find(Boolean);
    const [fed] = this.inValues(path, undefined);
    if (fed) return values.doubtAbout(fed.path);
    return releaseNameDoubt(
      path,
      valueAt(this.value, path),
      template.lineOf(path)?.text ?? '',
      trace,
    );
  }

  private valueWays(edit: FieldEdit, home: StackedValues | undefined): Change[][] {
    const { values } = this.sources;
    const keyFeed = edit.op === 'rename' && this.flow(edit.path, 'key');
    if (keyFeed)
      return values.changes(
        { op: 'set', path: keyFeed.value, value: edit.key },
        keyFeed.value,
        home,
      );
    if ((edit.op === 'rename' || edit.op === 'move') && this.sources.template.spellsOut(edit.path))
      return [];
    const isScalar = edit.op === 'set' && !isCollection(edit.value);
    const ways = this.inValues(edit.path, isScalar ? 'value' : 'key').flatMap(({ path, block }) => {
      const own = movedEdit(edit, (each) =>
        each === edit.path ? path : this.inValues(each, 'key')[0]?.path,
      );
      if (own?.op !== 'set' || !isScalar) return own ? [values.changes(own, block, home)] : [];
      const value = partOf(
        valueAt(this.value, edit.path),
        deepValueAt(values.merged, path),
        own.value,
      );
      return value === undefined ? [] : [values.changes({ ...own, value }, block, home)];
    });
    // A template may drop the field when its value is empty.
    const flow = edit.op === 'remove' && ways.length === 0 && this.flow(edit.path, 'value');
    const isOptional =
      flow && !/^\s*(- )?[\w./-]+:\s*\S/.test(this.sources.template.lineOf(edit.path)?.text ?? '');
    if (flow && (isOptional || edit.path.at(-2) === 'spec'))
      return values.changes({ op: 'set', path: flow.value, value: '' }, flow.value, home);
    return [...ways.flatMap((each) => each.slice(0, 1)), ...ways.flatMap((each) => each.slice(1))];
  }

  /** A field that a value switches on goes when that value is switched off. */
  private switchedOffWays(edit: FieldEdit, home: StackedValues | undefined): Change[][] {
    const isScalar = edit.op === 'remove' && !isCollection(valueAt(this.value, edit.path));
    return (isScalar ? this.switchesOf(edit.path) : []).flatMap((path) =>
      this.sources.values.changes({ op: 'set', path, value: false }, path, home).slice(0, 1),
    );
  }

  private switchesOf(path: FieldPath): FieldPath[] {
    const { template, origin, values } = this.sources;
    const written = HOST_ACCESS.has(path.at(-1)) && template.switchOf(path);
    const value = written && [...origin.prefix, ...written];
    return value && valueAt(values.merged, value) === true ? [value] : [];
  }

  /** For `{{ .Values.pool | default "batch" }}` while the value is not set. */
  private defaultedWays(edit: FieldEdit, home: StackedValues | undefined): Change[][] {
    if (edit.op !== 'set' || this.flow(edit.path, 'value')) return [];
    return this.readOnLine(edit.path).flatMap((path) =>
      this.sources.values.changes({ ...edit, path }, path, home).slice(0, 1),
    );
  }

  /** Likeliest first. The field need not exist. */
  private inValues(path: FieldPath, part: FieldPart | undefined): InValues[] {
    const { merged } = this.sources.values;
    const rendered = valueAt(this.value, path);
    const blocks = this.allBlocks().filter(({ field }) => startsWith(path, field));
    const inBlocks = blocks.map(({ field, value }) => {
      const outermost = blocks.findLast((other) => startsWith(value, other.value));
      return { path: [...value, ...path.slice(field.length)], block: outermost?.value ?? value };
    });
    // Of a block that the template adds to, only some fields are in the values.
    const holding = inBlocks.filter(
      (each) => rendered === undefined || deepValueAt(merged, each.path) !== undefined,
    );
    const own =
      part === 'key'
        ? this.flow(path, 'key')
        : (this.flow(path, 'value') ?? (part === 'value' ? undefined : this.flow(path, 'key')));
    if (own)
      return [
        holding.find((each) => samePath(each.path, own.value)) ?? {
          path: own.value,
          block: own.value,
        },
      ];
    const isSame = (value: unknown) => sameText(value, rendered) || String(value).includes('{{');
    const same = holding.filter(
      (each) =>
        rendered === undefined || isCollection(rendered) || isSame(deepValueAt(merged, each.path)),
    );
    const isLiteral =
      this.sources.template.spellsOut(path) &&
      (!isCollection(rendered) || typeof path.at(-1) === 'number');
    const likeliest = same.length > 0 || isCollection(rendered) ? same : holding;
    const found = isLiteral ? [] : likeliest;
    if (found.length > 0 || rendered === undefined || isCollection(rendered))
      return [...new Map(found.map((each) => [each.path.join('\0'), each])).values()];
    return part === 'key' && isLiteral
      ? []
      : this.lookalike(path, rendered).map((value) => ({ path: value, block: value }));
  }

  /** For what no mark can show, such as a boolean: the value that its template line reads, or the only one with that name and content. */
  private lookalike(path: FieldPath, rendered: unknown): FieldPath[] {
    const { merged } = this.sources.values;
    if (this.sources.template.lineOf(path))
      return [...this.readOnLine(path), ...this.switchesOf(path)]
        .filter((value) => sameText(valueAt(merged, value), rendered))
        .slice(0, 1);
    const alike = [...leavesOf(merged)].filter(
      ([value, leaf]) => sameValue(leaf, rendered) && samePath(value.slice(-2), path.slice(-2)),
    );
    return alike.length === 1 ? alike.map(([value]) => value) : [];
  }

  /** A key that the template misspells or misplaces is blamed on it, whatever value follows. */
  private isMiswritten(path: FieldPath): boolean {
    this.unknownFields ??= readingsOf(this.value)
      .flatMap(({ refusals }) => refusals)
      .filter(({ cause }) => cause === 'unknown-field')
      .map((refusal) => refusal.path);
    return (
      this.unknownFields.some((field) => samePath(field, path)) &&
      this.sources.template.spellsOut(path)
    );
  }

  private readOnLine(path: FieldPath): FieldPath[] {
    return valuesReadBy(this.sources.template.lineOf(path)?.text ?? '').map((value) => [
      ...this.sources.origin.prefix,
      ...value,
    ]);
  }

  private flow(path: FieldPath, as: ValueFlow['as']): ValueFlow | undefined {
    return this.sources.flows.find((flow) => flow.as === as && samePath(flow.field, path));
  }

  /** The maps and lists that come whole from the values, innermost first. A marked scalar shows those around it, up to the first key that the template spells out. */
  private allBlocks(): ValueFlow[] {
    const { flows, template } = this.sources;
    const around = ({ field, value }: ValueFlow): ValueFlow[] => {
      const [inField, inValue] = [field.at(-1), value.at(-1)];
      const isItem = typeof inField === 'number' && typeof inValue === 'number';
      if (value.length < 2 || (!isItem && (inField !== inValue || template.spellsOut(field))))
        return [];
      const block: ValueFlow = {
        field: field.slice(0, -1),
        value: value.slice(0, -1),
        as: 'block',
      };
      return [block, ...around(block)];
    };
    this.blocks ??= [
      ...flows.filter(({ as }) => as === 'value').flatMap(around),
      ...flows.filter(({ as }) => as === 'block'),
    ].sort((a, b) => b.field.length - a.field.length);
    return this.blocks;
  }

  /** The nearest template line at or above a field. */
  private readBy(path: FieldPath): NonNullable<Location['related']> {
    const { template } = this.sources;
    for (let length = path.length; length > 0; length -= 1) {
      const line = template.lineOf(path.slice(0, length));
      if (line)
        return [
          {
            ...template.locate(path.slice(0, length), 'entry', line),
            message: 'The template uses it here',
          },
        ];
    }
    return [];
  }
}

/** What the value must become for the field to become `wanted`, when the template writes text around it, as in `{{ .Values.size }}Gi`. */
function partOf(rendered: unknown, value: unknown, wanted: unknown): unknown {
  const [whole, part, text] = [String(rendered), String(value), String(wanted)];
  const at = whole.indexOf(part);
  if (rendered === undefined || whole === part || at < 0) return wanted;
  const [before, after] = [whole.slice(0, at), whole.slice(at + part.length)];
  if (!text.startsWith(before) || !text.endsWith(after)) return undefined;
  const inner = text.slice(before.length, text.length - after.length);
  return typeof value === 'number' && inner !== '' && !Number.isNaN(Number(inner))
    ? Number(inner)
    : inner;
}
