import { CST, Lexer } from 'yaml';

/** The same for two texts that differ only in comments, blank lines and spaces at the ends of lines. */
export function tokensWithoutComments(text: string): string {
  const kept: string[] = [];
  let previous = '';
  let spaces = '';
  let isLineBlank = true;
  for (const token of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? 'scalar' : CST.tokenType(token);
    previous = token;
    if (type === 'comment' || type === 'doc-mode') continue;
    if (type === 'space' && !token.includes('\t')) {
      spaces += token;
      continue;
    }
    if (type !== 'newline') kept.push(spaces, token);
    else if (!isLineBlank) kept.push('\n');
    spaces = '';
    isLineBlank = type === 'newline' || token.endsWith('\n');
  }
  return kept.join('\0');
}
