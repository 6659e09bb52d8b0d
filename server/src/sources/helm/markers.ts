// The marks that are put into values to see where they come out.
import { architectureTagOf } from '../../model/architecture';
import { isAbsent, isCollection, isRecord, sizeOf, startsWith, valueAt } from '../../model/values';
import type { FieldPath } from '../../model/workload';
import { Unreadable } from '../../yaml/compose';
import { parseTree } from '../../yaml/document';
import { leavesOf } from '../documents';
import { keyOf, valuesReadBy } from './template-lines';

export interface Marker {
  /** Where `value` is put in the values. */
  path: FieldPath;
  value: unknown;
  /** What each mark in `value` stands for. A path may go on into YAML that is written as text. */
  marks: Map<number, FieldPath>;
  /** A `scalar` marks a value that is there; the others are added to a map or list, or stand in for empty text. */
  type: 'scalar' | 'map' | 'list';
}

export const MARK = /zq(\d+)qz/gi;
/** A number is marked by another, small enough for a template to count up to. */
const FIRST_MARK = 211;
const markText = (id: number): string => `zq${id}qz`;

const CONSTRAINT =
  /^(nodeSelector|affinity|tolerations|topologySpreadConstraints|resources|replicas|parallelism|(priority|runtime|storage)ClassName|schedulerName|nodeName|os)$/;
const UNREAD =
  /^(env|envFrom|args|command|image|imagePullPolicy|\w+Probe|securityContext|volumeMounts|lifecycle|configMap|secret|projected|kind|apiVersion)$/;
const SHAPES: readonly [RegExp, Marker['type']][] = [
  [/tolerations?$|SpreadConstraints$/i, 'list'],
  [
    /node_?Selectors?$|affinity$|^resources$|^pod(Labels|Annotations)$|^strategy$|updateStrategy$|securityContext$/i,
    'map',
  ],
  [/^((priority|runtime|storage)Class(Name)?|schedulerName|nodeName)$/, 'scalar'],
];
const SIBLINGS = ['nodeSelector', 'affinity', 'tolerations'];
const FEW = 4;

/** No finding lands on such a field, so it is not traced. */
export const isUnread = (field: FieldPath): boolean =>
  field.some((step) => UNREAD.test(String(step)));

/** Of images, rules read only the tags that name an architecture. */
function architectureTagsIn(workload: unknown): [FieldPath, unknown][] {
  return [...leavesOf(workload)].flatMap(([path, image]): [FieldPath, unknown][] => {
    const tag = path.at(-1) === 'image' && architectureTagOf(image)?.tag;
    return tag
      ? [
          [path, image],
          [path, tag],
        ]
      : [];
  });
}

const shapeOf = (name: unknown): Marker['type'] | undefined =>
  SHAPES.find(([pattern]) => pattern.test(String(name)))?.[1];

/** The YAML in a text value, as charts take for `affinity: |`. */
function embeddedValue(text: unknown): unknown {
  const tree = typeof text === 'string' && /: |:\n|^\s*- /.test(text) ? parseTree(text) : undefined;
  return tree && !(tree instanceof Unreadable) && isCollection(tree.root?.value)
    ? tree.root?.value
    : undefined;
}

/** Like `valueAt`, but it goes on into YAML that is written as text. */
export function deepValueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce((current, step) => valueAt(embeddedValue(current) ?? current, [step]), value);
}

export class MarkerMaker {
  private nextId = FIRST_MARK;
  private readonly leaves: [FieldPath, unknown][];

  constructor(private readonly values: unknown) {
    // A subchart's copy of a global is overwritten by its parent's.
    const isCopy = (path: FieldPath) =>
      path.lastIndexOf('global') > 0 &&
      valueAt(values, path.slice(path.lastIndexOf('global'))) !== undefined;
    this.leaves = [...leavesOf(values)].filter(([path]) => !isCopy(path));
  }

  /** For the values that look like something in the workloads: first their constraints, then the rest that rules read. */
  scalars(workloads: readonly unknown[]): [Marker[], Marker[]] {
    const fields = workloads
      .flatMap((workload) => [...leavesOf(workload)])
      .filter(
        ([path, value]) =>
          !isCollection(value) &&
          !isUnread(path) &&
          (path[0] !== 'metadata' || path[1] === 'namespace'),
      );
    const isConstraint = ([path]: [FieldPath, unknown]) =>
      path.some((step) => CONSTRAINT.test(String(step)));
    const constraints = [
      ...this.lookalikes(this.leaves, fields.filter(isConstraint), true),
      ...this.lookalikes(this.leaves, workloads.flatMap(architectureTagsIn), false),
    ];
    const taken = new Set(constraints.map(({ path }) => path));
    return [
      constraints,
      this.lookalikes(
        this.leaves.filter(([path]) => !taken.has(path)),
        fields.filter((field) => !isConstraint(field)),
        false,
      ),
    ];
  }

  /** For the values that may be placement blocks, by their name or by the key that a template writes beside them. Empty ones render nothing to go by. */
  blocks(
    templates: readonly { text: string; prefix: FieldPath }[],
    libraries: readonly FieldPath[],
  ): Marker[] {
    const found = new Map<string, [FieldPath, Marker['type']]>();
    const add = (path: FieldPath, type: Marker['type'] | undefined) =>
      type && !found.has(path.join('\0')) && found.set(path.join('\0'), [path, type]);
    for (const [leaf] of this.leaves) {
      const end = leaf.findIndex((step) => shapeOf(step));
      if (end >= 0) add(leaf.slice(0, end + 1), shapeOf(leaf[end]));
    }
    // Under `range` or in a helper, a template reads them by names that cannot be followed. They would be beside those that are set.
    const siblings = SIBLINGS.filter((name) =>
      templates.some(({ text }) => new RegExp(`(?<!\\.Values[\\w.]*)\\.${name}\\b`).test(text)),
    );
    for (const path of [...found.values()]
      .map(([each]) => each)
      .filter(
        (each) => SIBLINGS.includes(String(each.at(-1))) && sizeOf(valueAt(this.values, each)) > 0,
      )) {
      for (const name of siblings) add(path.with(-1, name), shapeOf(name));
    }
    for (const { text, prefix } of templates) {
      const lines = text.split('\n');
      for (const path of valuesReadBy(text)) add([...prefix, ...path], shapeOf(path.at(-1)));
      for (const [index, line] of lines.entries()) {
        const type = shapeOf(keyOf(line));
        const beside = type
          ? lines
              .slice(Math.max(0, index - 1), index + 2)
              .filter((each) => /\b(with|toYaml|range|toJson)\b/.test(each))
          : [];
        for (const path of valuesReadBy(beside.join('\n'))) add([...prefix, ...path], type);
      }
    }
    // A library's helpers are called with its parent's values.
    for (const [path, type] of found.values())
      for (const library of libraries)
        if (startsWith(path, library) && path.length > library.length)
          add(path.toSpliced(library.length - 1, 1), type);
    // A marker holds all of its map, so it would undo those inside it if it came later.
    const outermostFirst = [...found.values()].sort(([a], [b]) => a.length - b.length);
    return outermostFirst.flatMap(([path, type]) => this.block(path, type) ?? []);
  }

  private block(path: FieldPath, type: Marker['type']): Marker | undefined {
    const current = valueAt(this.values, path);
    const id = this.nextId++;
    const mark = markText(id);
    const marker = (value: unknown): Marker => ({
      path,
      value,
      type,
      marks: new Map([[id, path]]),
    });
    const isEmpty =
      isAbsent(current) || current === '' || (isCollection(current) && sizeOf(current) === 0);
    if (type === 'scalar') return isEmpty && !isCollection(current) ? marker(mark) : undefined;
    if (type === 'map')
      return isEmpty || isRecord(current)
        ? marker({ ...(isRecord(current) ? current : {}), [mark]: mark })
        : undefined;
    return isEmpty || Array.isArray(current)
      ? marker([...(Array.isArray(current) ? current : []), { key: mark }])
      : undefined;
  }

  private lookalikes(
    leaves: readonly [FieldPath, unknown][],
    fields: readonly [FieldPath, unknown][],
    alsoParts: boolean,
  ): Marker[] {
    const texts = new Set(
      fields
        .flatMap(([path, value]) =>
          alsoParts ? [String(value), String(path.at(-1))] : [String(value)],
        )
        .map((text) => text.toLowerCase()),
    );
    const split = (value: unknown) =>
      typeof value === 'string' ? [...value.split(/[-_./]/), ...(/^[\d.]+/.exec(value) ?? [])] : [];
    const partsOf = new Set(alsoParts ? fields.flatMap(([, value]) => split(value)) : []);
    const isRendered = (text: string) =>
      text !== '' &&
      (texts.has(text.toLowerCase()) ||
        partsOf.has(text) ||
        (alsoParts &&
          text.length > 3 &&
          /[-_./]/.test(text) &&
          [...texts].some((each) => each.includes(text))));
    const names = new Set(fields.map(([path, value]) => `${path.at(-1)}=${String(value)}`));
    return leaves.flatMap(([path, value]): Marker[] => {
      const scalar = (marked: (id: number) => unknown): Marker[] => {
        const id = this.nextId++;
        return [{ path, value: marked(id), type: 'scalar', marks: new Map([[id, path]]) }];
      };
      if (typeof value === 'string' && isRendered(value))
        return scalar((id) => value + markText(id));
      if (typeof value === 'string') return this.embedded(path, value, isRendered);
      if (typeof value !== 'number' || !isRendered(String(value))) return [];
      // Small numbers are everywhere, and most have nothing to do with placement.
      const name = String(path.at(-1));
      const isLikely =
        names.has(`${name}=${value}`) ||
        (alsoParts ? /replica|count|size|instances|cpu|mem|gpu/i : /port|surge|unavailable/i).test(
          name,
        );
      return isLikely || leaves.filter(([, other]) => other === value).length <= FEW
        ? scalar((id) => id)
        : [];
    });
  }

  /** Marks the scalars in YAML that is written as text. */
  private embedded(path: FieldPath, text: string, isRendered: (text: string) => boolean): Marker[] {
    if (!path.some((step) => shapeOf(step)) || !embeddedValue(text)) return [];
    const value = text.replaceAll(/(?<=(?:^\s*- |: )["']?)[\w./-]+(?=["']?[ \t]*$)/gm, (scalar) =>
      isRendered(scalar) ? scalar + markText(this.nextId++) : scalar,
    );
    const marks = new Map(
      [...leavesOf(embeddedValue(value))].flatMap(([inner, leaf]) =>
        [...String(leaf).matchAll(MARK)].map(
          ([, id]) => [Number(id), [...path, ...inner]] as const,
        ),
      ),
    );
    return marks.size > 0 ? [{ path, value, type: 'scalar', marks }] : [];
  }
}
