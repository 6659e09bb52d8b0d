// Text files as people save them: UTF-8, or UTF-16 with a byte-order mark.
import fs from 'node:fs';
import { pipeline } from 'node:stream';
import { decodeBuffer, DecodeStream } from 'encoding-sniffer';
import { fileError, FileError, InputError } from './input-error';

export const LARGEST_TEXT_FILE = 64 * 2 ** 20;
const CHUNK_BYTES = 32 * 2 ** 10;
const UTF_8_UNLESS_MARKED = { transportLayerEncodingLabel: 'utf-8' };

const TOO_LARGE = `is larger than the limit of ${LARGEST_TEXT_FILE / 2 ** 20} MB`;
const NOT_TEXT = 'is a binary file, or UTF-16 without a byte-order mark. Save it as UTF-8 text';

export class NotTextError extends FileError {}

const hasNul = (text: string): boolean => text.includes('\0');

/** The text without its byte-order mark. Throws an `InputError` for binary or oversized content. */
export function decodeText(bytes: Buffer): string {
  if (bytes.length > LARGEST_TEXT_FILE) throw new InputError(`The input ${TOO_LARGE}.`);
  const text = decodeBuffer(bytes, UTF_8_UNLESS_MARKED);
  if (hasNul(text)) throw new InputError(`The input ${NOT_TEXT}.`);
  return text;
}

/** A file or pipe of any size in small pieces, each with the number of bytes read so far. `filter` drops parts that need not be text. */
export async function* streamTextFile(
  file: string,
  filter: (piece: string) => string = (piece) => piece,
): AsyncGenerator<{ text: string; bytesRead: number }> {
  try {
    const bytes = fs.createReadStream(file, { highWaterMark: CHUNK_BYTES });
    // An error of either stream reaches the loop.
    const texts = pipeline(bytes, new DecodeStream(UTF_8_UNLESS_MARKED), () => undefined);
    for await (const piece of texts as AsyncIterable<string>) {
      const text = filter(piece);
      if (hasNul(text)) throw new NotTextError('read', file, `it ${NOT_TEXT}`);
      yield { text, bytesRead: bytes.bytesRead };
    }
  } catch (error) {
    throw error instanceof NotTextError ? error : fileError('read', file, error);
  }
}

export async function readTextFile(file: string): Promise<string> {
  const parts: string[] = [];
  for await (const { text, bytesRead } of streamTextFile(file)) {
    if (bytesRead > LARGEST_TEXT_FILE) throw new FileError('read', file, `it ${TOO_LARGE}`);
    parts.push(text);
  }
  return parts.join('');
}
