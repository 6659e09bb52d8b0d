import { Composer, Lexer, Parser, type CST, type ParsedNode, type YAMLError } from 'yaml';
import { finish, type Steps } from '../model/steps';
import { composeTree, tooDeep, Unreadable } from './compose';
import { LIMITS } from './limits';
import { firstUnclosed, joinAllLooseLines, joinLooseLines } from './loose-lines';
import { nonBreakingSpaceBehind } from './non-breaking-space';
import { withoutStartMarker } from './split';
import { hasControlFlow, maskPlaceholders } from './templates';
import { lineEnd, lineStart, nextLineStart } from './text';
import type { ScalarNode, Tree } from './tree';

const OPTIONS = {
  schema: 'failsafe',
  uniqueKeys: false,
  strict: false,
  merge: false,
  resolveKnownTags: false,
} as const;
/** Characters that may be parsed again to get past loosely indented lines. */
const REPARSING_BUDGET = 2 ** 21;
const CHARACTERS_A_STEP = 4096;
/** kubectl reads the dash of `[-f, -]` as text, where the library would start a list. */
const LONE_DASH = /-(?=[,\]}])(?<=[\s,:[{]-)/g;
const WORDING: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML is indented with spaces, not tabs',
  BLOCK_AS_IMPLICIT_KEY:
    'A key cannot start inside this value: check the indentation of the next line, or quote the value',
  MULTILINE_IMPLICIT_KEY:
    'This line is not a key with a colon, nor an item with a dash, at the depth of its neighbours',
};

/** Stops at the nesting limit, before the library's recursion can meet it. */
function* tokensOf(source: string): Steps<CST.Token[]> {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let nextPause = CHARACTERS_A_STEP;
  // The lexer is shown a letter in place of each such dash, and the parser gets the dash back.
  const lexed = source.replace(LONE_DASH, 'x');
  for (const lexeme of new Lexer().lex(lexed)) {
    const { offset } = parser;
    const isAltered = lexed !== source && lexed.startsWith(lexeme, offset);
    const written = isAltered ? source.slice(offset, offset + lexeme.length) : lexeme;
    for (const token of parser.next(written)) tokens.push(token);
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep(parser.offset - 1);
    if (offset < nextPause) continue;
    nextPause = offset + CHARACTERS_A_STEP;
    yield;
  }
  return [...tokens, ...parser.end()];
}

function isAcceptedByKubectl({ code, message, pos: [start] }: YAMLError, source: string): boolean {
  if (code === 'BAD_DQ_ESCAPE') return source.startsWith("\\'", start);
  return code === 'MISSING_CHAR' && message.startsWith('Comments must be separated');
}

/** The document's contents, and the first thing in it that kubectl refuses too. */
function* parseOnce(
  source: string,
): Steps<{ tokens: CST.Token[]; contents: ParsedNode | null; error?: YAMLError }> {
  const tokens = yield* tokensOf(source);
  const [document] = new Composer(OPTIONS).compose(tokens, true, source.length);
  const [error] = (document?.errors ?? [])
    .filter((each) => !isAcceptedByKubectl(each, source))
    .sort((a, b) => a.pos[0] - b.pos[0]);
  yield;
  return { tokens, contents: document?.contents ?? null, error };
}

function explain(
  { code, message, pos: [start, end] }: YAMLError,
  text: string,
  unclosed: number | undefined,
): Unreadable {
  const isUnclosed = unclosed !== undefined && unclosed <= start;
  const space = isUnclosed ? undefined : nonBreakingSpaceBehind(text, start);
  if (space !== undefined)
    return new Unreadable(
      'This line has a non-breaking space, which YAML does not count as a space. Replace it with an ordinary one',
      { start: lineStart(text, space), end: lineEnd(text, space) },
    );
  if (isUnclosed)
    return new Unreadable(`This ${text[unclosed]} is not closed`, {
      start: unclosed,
      end: unclosed,
    });
  return new Unreadable(WORDING[code] ?? message.replace(/\s+/g, ' ').slice(0, 200), {
    start,
    end,
  });
}

/** `masked` is `text` or a stand-in for it of the same length. */
function* attempt(text: string, masked: string): Steps<Tree | Unreadable> {
  // kubectl ends the last line, which shows in a block scalar there.
  let source = masked.endsWith('\n') ? masked : `${masked}\n`;
  let firstError: Unreadable | undefined;
  try {
    for (let spent = source.length; ; spent += source.length) {
      const { tokens, contents, error } = yield* parseOnce(source);
      if (!error) return composeTree(contents, text, source);
      const unclosed = firstUnclosed(tokens.find(({ type }) => type === 'document'));
      if (unclosed !== undefined && spent === source.length) {
        const allJoined = joinAllLooseLines(source);
        const parsed = allJoined === source ? undefined : yield* parseOnce(allJoined);
        if (parsed && !parsed.error) return composeTree(parsed.contents, text, allJoined);
      }
      // One at a time, to find which is at fault.
      const joined: string | undefined =
        unclosed === undefined ? undefined : joinLooseLines(source, unclosed);
      if (joined === undefined || joined === source || spent > REPARSING_BUDGET)
        return firstError ?? explain(error, text, unclosed);
      // A quote that is still being typed seems to end at the next one, so it takes the blame for what follows.
      if (/["']/.test(source[unclosed!]!)) firstError ??= explain(error, text, unclosed);
      source = joined;
    }
  } catch (error) {
    if (error instanceof Unreadable) return firstError ?? error;
    throw error;
  }
}

let foreseen: Tree | undefined;

/** Spares the next `parseTree` its work if that is of the same text, as when an edit is made and then tried. */
export function foresee(tree: Tree): void {
  foreseen = tree;
}

/** Reads one YAML document. An unquoted placeholder is read as text. */
export const parseTree = (text: string): Tree | Unreadable => finish(parseInSteps(text));

export function* parseInSteps(text: string): Steps<Tree | Unreadable> {
  const known = foreseen;
  foreseen = undefined;
  if (known?.text === text) return known;
  if (text.length > LIMITS.documentLength)
    return new Unreadable(
      `it is larger than ${LIMITS.documentLength / 2 ** 20} MiB`,
      { start: 0, end: 0 },
      'limit',
    );
  const direct = yield* attempt(text, text);
  if (!(direct instanceof Unreadable) || direct.reason === 'limit') return direct;
  const masked = maskPlaceholders(text);
  const isTemplate = hasControlFlow(text);
  const second = masked === text || isTemplate ? direct : yield* attempt(text, masked);
  if (!(second instanceof Unreadable)) return second;
  const action = /^[ \t]*(?:\{[{%]|\$\{|%\{|<%).*/m.exec(text);
  if (!action) return second;
  return new Unreadable(
    'it is a template, and must be rendered first',
    { start: action.index, end: action.index + action[0].length },
    'template',
  );
}

const embedded = new WeakMap<ScalarNode, { tree: Tree; offset: number } | undefined>();

/** The YAML inside a `|` block, read where it stands so that its offsets need only be shifted. */
export function embeddedTree(
  outer: Tree,
  node: ScalarNode,
): { tree: Tree; offset: number } | undefined {
  if (node.style !== '|') return undefined;
  if (!embedded.has(node)) {
    const offset = Math.min(nextLineStart(outer.text, node.start), node.end);
    const block = outer.text.slice(offset, nextLineStart(outer.text, node.end));
    const tree = parseTree(withoutStartMarker(block));
    embedded.set(node, tree instanceof Unreadable || !tree.root ? undefined : { tree, offset });
  }
  return embedded.get(node);
}
