// Which template line wrote a rendered line. A copy of the chart is rendered with a comment on each line that says where it is.
import type { Span } from '../../yaml/source';
import type { Texts } from '../texts';

export interface TemplateLine {
  file: string;
  /** From 0. */
  line: number;
  text: string;
}

const KEY = /^\s*(?:- +)*["']?([\w./-]+)["']?\s*:(?=\s|\{\{|$)/;
const TAG = / #schedlint:(\d+):(\d+)/g;
const FARTHEST_SHIFT = 40;

export const keyOf = (line: string): string | undefined => KEY.exec(line)?.[1];
export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** `id` is the template's position in the list that `LineTracer` gets. */
export function tagTemplate(template: string, id: number): string {
  // Its descriptions run over several lines, where a comment would break them.
  if (/^kind: CustomResourceDefinition/m.test(template)) return template;
  let inAction = false;
  return template
    .split(/\r?\n/)
    .map((line, number) => {
      const startsInAction = inAction;
      for (const [mark] of line.matchAll(/\{\{|\}\}/g)) inAction = mark === '{{';
      // A comment after `-}}` would swallow the next line.
      const isSafe = !startsInAction && !inAction && !/-\}\}\s*$/.test(line);
      return isSafe && (KEY.test(line) || /^\s*- /.test(line))
        ? `${line} #schedlint:${id}:${number}`
        : line;
    })
    .join('\n');
}

/** The values that a piece of template reads, such as `['web', 'nodeSelector']`. */
export function valuesReadBy(template: string): string[][] {
  return [...template.matchAll(/\.Values((?:\.\w+)+)/g)].map((match) =>
    (match[1] ?? '').slice(1).split('.'),
  );
}

const withoutTags = (line: string): string => line.replaceAll(TAG, '').trimEnd();

function nearestLine(untagged: readonly string[], rendered: string, number: number) {
  const text = rendered.trimEnd();
  for (let shift = 0; shift <= FARTHEST_SHIFT; shift += 1) {
    for (const at of [number - shift, number + shift]) if (untagged[at] === text) return at;
  }
  return undefined;
}

/** The tagged text of `after`, from that of `before`. Undefined if lines have come or gone. */
export function withChangedLines(
  taggedText: string,
  before: string,
  after: string,
): string | undefined {
  const [oldLines, newLines] = [before.split(/\r?\n/), after.split(/\r?\n/)];
  if (oldLines.length !== newLines.length) return undefined;
  const tagged = taggedText.split(/\r?\n/);
  const untagged = tagged.map(withoutTags);
  for (const [number, old] of oldLines.entries()) {
    const at = old === newLines[number] ? undefined : nearestLine(untagged, old, number);
    if (at !== undefined) tagged[at] = newLines[number] + (tagged[at]?.match(TAG) ?? []).join('');
  }
  return tagged.join('\n');
}

/** Traces the lines of one rendered document. */
export class LineTracer {
  private readonly tagged: string[];
  private readonly untagged: string[];

  constructor(
    private readonly texts: Texts,
    private readonly templates: readonly string[],
    private readonly own: string | undefined,
    taggedText = '',
  ) {
    this.tagged = taggedText.split(/\r?\n/);
    this.untagged = this.tagged.map(withoutTags);
  }

  /** Undefined for a line that an action wrote, such as `toYaml`. */
  trace(rendered: string, number: number): TemplateLine | undefined {
    const at = nearestLine(this.untagged, rendered, number);
    if (at === undefined || !this.tagged.some((line) => line.includes('#schedlint:')))
      return this.search(rendered);
    const key = keyOf(rendered);
    // When an action on the line writes several lines, the tag ends up on the last of them.
    for (let next = at; next < this.tagged.length; next += 1) {
      const line = this.tagged[next] ?? '';
      if (next > at && (!key || (this.untagged[next] && indentOf(line) < indentOf(rendered))))
        break;
      for (const [, id, templateLine] of line.matchAll(TAG)) {
        const found = this.lineOf(this.templates[Number(id)] ?? '', Number(templateLine));
        if (keyOf(found.text) === key && (next === at || /\{\{/.test(found.text))) return found;
      }
    }
    return undefined;
  }

  /** By its text alone, for a line whose tag was lost, as in `fromYaml`. */
  search(rendered: string): TemplateLine | undefined {
    const matching = (files: readonly string[], test: (line: string) => boolean) =>
      files.flatMap((file) =>
        this.texts
          .of(file)
          .split(/\r?\n/)
          .flatMap((text, line) => (test(text) ? [{ file, line, text }] : [])),
      );
    const own = this.own ? [this.own] : [];
    const isSame = (line: string) => line.trim() === rendered.trim();
    const [inOwn] = matching(own, isSame);
    if (inOwn || !this.own) return inOwn;
    const helpers = this.templates.filter((file) => /[\\/]_[^\\/]*$/.test(file));
    const inHelpers = matching(helpers, isSame);
    if (inHelpers.length === 1) return inHelpers[0];
    const key = keyOf(rendered);
    if (!key) return undefined;
    const byKey = matching(own, (line) => keyOf(line) === key && line.includes('{{'));
    return byKey.length === 1 ? byKey[0] : undefined;
  }

  spanOf({ file, line }: TemplateLine): Span {
    return this.texts.lineSpan(file, line);
  }

  private lineOf(file: string, line: number): TemplateLine {
    return { file, line, text: this.texts.lines(file).lineText(line) };
  }
}
