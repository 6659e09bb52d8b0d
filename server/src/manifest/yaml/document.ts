import { Composer, Lexer, Parser, type CST, type YAMLError } from 'yaml';
import { LIMITS } from '../limits';
import { hasControlFlow, maskPlaceholders } from '../templates';
import { nextLineStart } from '../text';
import { composeTree, tooDeep, Unreadable } from './compose';
import type { ScalarNode, Tree } from './tree';

const OPTIONS = { schema: 'failsafe', uniqueKeys: false, strict: false, merge: false, resolveKnownTags: false } as const;

/** Stops at the nesting limit, before the library's recursion can meet it. */
function* tokensOf(source: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.depth + 2) throw tooDeep(parser.offset - 1);
  }
  yield* parser.end();
}

function explain({ code, message, pos: [start, end] }: YAMLError): Unreadable {
  return new Unreadable(code === 'TAB_AS_INDENT' ? 'YAML is indented with spaces, not tabs' : message, { start, end });
}

function attempt(text: string, parsed: string): Tree | Unreadable {
  try {
    // kubectl ends the last line, which shows in a block scalar there.
    const source = parsed.endsWith('\n') ? parsed : `${parsed}\n`;
    const [document] = new Composer(OPTIONS).compose(tokensOf(source), true, source.length);
    const error = document?.errors.reduce<YAMLError | undefined>((first, next) => (first && first.pos[0] <= next.pos[0] ? first : next), undefined);
    return error ? explain(error) : composeTree(document?.contents ?? null, text, parsed === text ? text : source);
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** Reads one YAML document. An unquoted placeholder is read as text. */
export function parseTree(text: string): Tree | Unreadable {
  if (text.length > LIMITS.documentLength) return new Unreadable(`it is larger than ${LIMITS.documentLength / 2 ** 20} MiB`, { start: 0, end: 0 }, 'limit');
  const direct = attempt(text, text);
  if (!(direct instanceof Unreadable) || direct.reason === 'limit') return direct;
  const masked = maskPlaceholders(text);
  const isTemplate = hasControlFlow(text);
  const second = masked === text || isTemplate ? direct : attempt(text, masked);
  if (!(second instanceof Unreadable)) return second;
  const action = /^[ \t]*(?:\{[{%]|\$\{|%\{|<%).*/m.exec(text);
  if (!action) return second;
  return new Unreadable('it is a template, and must be rendered first', { start: action.index, end: action.index + action[0].length }, 'template');
}

const embedded = new WeakMap<ScalarNode, { tree: Tree; offset: number } | undefined>();

/** The YAML inside a `|` block, read where it stands so that its offsets need only be shifted. */
export function embeddedTree(outer: Tree, node: ScalarNode): { tree: Tree; offset: number } | undefined {
  if (node.style !== '|') return undefined;
  if (!embedded.has(node)) {
    const offset = Math.min(nextLineStart(outer.text, node.start), node.end);
    const tree = parseTree(outer.text.slice(offset, nextLineStart(outer.text, node.end)).replace(/^( *)---(?=\s)/, '$1   '));
    embedded.set(node, tree instanceof Unreadable || !tree.root ? undefined : { tree, offset });
  }
  return embedded.get(node);
}
