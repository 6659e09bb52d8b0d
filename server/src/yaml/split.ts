// Finds a file's documents without parsing them.

export interface Chunk {
  start: number;
  end: number;
}

const MARKER_LENGTH = 3;
const MARKER = String.raw`(?:---|\.\.\.)(?=[ \t\r\n#]|$)`;
// The marker comes first, since looking behind at every character is many times slower.
const EVERY_MARKER = new RegExp(String.raw`${MARKER}(?<=(?:^|\n)\ufeff?...)`, 'g');
const LEADING_MARKER = new RegExp(String.raw`^${MARKER}\s*`);
const JSON_START = /\s*\{\s*"/y;

export function startsLikeJson(text: string, offset = 0): boolean {
  JSON_START.lastIndex = offset;
  return JSON_START.test(text);
}

/** kubectl reads JSON objects that simply follow one another. */
function splitJson(text: string, { start, end }: Chunk, chunks: Chunk[]): void {
  let from = start;
  let depth = 0;
  for (let at = start; at < end; at++) {
    const char = text[at];
    if (char === '"') {
      for (at++; at < end && text[at] !== '"' && text[at] !== '\n'; at++)
        if (text[at] === '\\') at++;
    } else if (char === '{') {
      depth++;
    } else if (char === '}' && --depth === 0 && startsLikeJson(text, at + 1)) {
      chunks.push({ start: from, end: at + 1 });
      from = at + 1;
    }
  }
  chunks.push({ start: from, end });
}

/** The text between `---` and `...` markers, without them and without byte-order marks. There is always one chunk at least. */
export function splitDocuments(text: string): Chunk[] {
  const chunks: Chunk[] = [];
  const add = (from: number, end: number): void => {
    const start = text[from] === '\ufeff' && from < end ? from + 1 : from;
    if (startsLikeJson(text, start)) splitJson(text, { start, end }, chunks);
    else chunks.push({ start, end: text[end - 1] === '\ufeff' && end > start ? end - 1 : end });
  };
  let from = 0;
  for (const { index } of text.matchAll(EVERY_MARKER)) {
    add(from, index);
    from = index + MARKER_LENGTH;
  }
  add(from, text.length);
  return chunks;
}

export const largestDocumentLength = (text: string): number =>
  splitDocuments(text).reduce((most, { start, end }) => Math.max(most, end - start), 0);

/** The documents that are not blank, each from the line after its marker. */
export function documentTexts(text: string): string[] {
  return splitDocuments(text)
    .map(({ start, end }) => text.slice(start, end).replace(/^[ \t]*\r?\n/, ''))
    .filter((document) => document.trim() !== '');
}

/** For text that comes line by line: the marker that starts the line, with the spaces after it. */
export const leadingMarker = (line: string): string | undefined => LEADING_MARKER.exec(line)?.[0];

/** For one document inside another, which may be indented. Spaces take the marker's place, so offsets hold. */
export const withoutStartMarker = (text: string): string => text.replace(/^( *)---(?=\s)/, '$1   ');
