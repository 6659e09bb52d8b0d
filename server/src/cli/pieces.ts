// A large file is judged a few documents at a time, so that trying a fix costs the same in any file.
export interface Piece {
  text: string;
  linesBefore: number;
}

/** A finding can move to the claim or class that causes it only within one piece, so files of usual size stay whole. */
const WHOLE_UP_TO = 256 << 10;
const PIECE_SIZE = 16 << 10;

export function* piecesOf(text: string): Generator<Piece> {
  // A separator that follows a directive belongs to the same document.
  const separator = /(?<=\n)(?<!(?:^|\n)%[^\n]*\n)---[ \t]*(?:#[^\r\n]*)?\r?\n/g;
  let linesBefore = 0;
  for (let start = 0; ;) {
    separator.lastIndex = start + (text.length > WHOLE_UP_TO ? PIECE_SIZE : WHOLE_UP_TO);
    const end = separator.exec(text)?.index ?? text.length;
    const piece = text.slice(start, end);
    yield { text: piece, linesBefore };
    if (end === text.length) return;
    linesBefore += piece.match(/\r\n?|\n/g)?.length ?? 0;
    start = end;
  }
}
