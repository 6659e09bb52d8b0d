// Names, labels and messages are other people's text. In a code span they mean nothing to Markdown, and still read well where it is not rendered.
import { plural } from '../../model/words';
import { printable } from '../terminal-text';

const LONGEST_SPAN = 400;
/** A word or number that no Markdown dialect turns into anything. A dot between letters could make a link. */
const INERT_WORD = /^(?:[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*|\d+\.\d+[A-Za-z]{0,3})$/u;

export function code(text: string): string {
  const shown =
    printable(
      text.length > LONGEST_SPAN ? `${text.slice(0, LONGEST_SPAN).replace(/\p{Cs}$/u, '')}…` : text,
    ).trim() || '""';
  const fence = '`'.repeat(
    1 + Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)),
  );
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}

function word(text: string, literals: readonly string[]): string {
  const start = text.startsWith('(') ? 1 : 0;
  let end = text.length;
  while (end > start && ',.;:?)'.includes(text.charAt(end - 1))) end -= 1;
  const core = text.slice(start, end);
  const isInert = INERT_WORD.test(core) && core.length <= LONGEST_SPAN && !literals.includes(core);
  return core === '' || isInert ? text : `${text.slice(0, start)}${code(core)}${text.slice(end)}`;
}

/** A plain sentence as Markdown. What it quotes in backticks, the `literals`, and every word that is more than a word become code spans. */
export const prose = (text: string, literals: readonly string[] = []): string =>
  [...printable(text).matchAll(/`([^`]+)`([,.;:)]*)(?= |$)|[^ ]+/g)]
    .map(([all, quoted, tail]) => (quoted ? `${code(quoted)}${tail}` : word(all, literals)))
    .join(' ');

/** A last line counts those of `total` that have no line. */
export const bullets = (lines: readonly string[], total = lines.length, noun = 'item'): string =>
  [...lines, ...(total > lines.length ? [plural(total - lines.length, `more ${noun}`)] : [])]
    .map((line) => `- ${line}`)
    .join('\n');

/** A hover's paragraphs. Those that are false are left out. */
export type Blocks = (string | false | undefined)[];

/** For an editor that shows no Markdown. A hover has only code spans, bold words and lists. */
export const withoutMarkup = (markdown: string): string =>
  markdown.replaceAll(
    /(``+) (.*?) \1|`([^`]*)`|\*\*/g,
    (_, _fence, padded?: string, bare?: string) => padded ?? bare ?? '',
  );
