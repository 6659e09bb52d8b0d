// What tools have answered, by all that went into them, so that an edit runs no more than it must.
import { LRUCache } from 'lru-cache';
import { statOf } from '../io/files';
import type { Staged } from '../io/scratch';
import { parseManifest } from '../manifest/parse';
import { digestOf } from '../model/digest';
import { tokensWithoutComments } from '../yaml/comments';
import type { Rendering } from '../yaml/source';

const MOST_CHARACTERS = 2 ** 24;
/** A parsed document takes some thirty times the room of its text. */
const MOST_PARSED = 2 ** 19;
/** In a longer text, finding the comments takes as long as the tool does. */
const LONGEST_STRIPPED = 2 ** 19;

/** With `isYaml`, the tool reads only what the text means, and not its comments. */
export function digestOfFile(content: Staged, isYaml = false): string {
  if (typeof content !== 'string') {
    const { size, mtimeMs, ctimeMs } = statOf(content.copy) ?? {};
    return digestOf([content.copy, size, mtimeMs, ctimeMs]);
  }
  const strips = isYaml && content.length <= LONGEST_STRIPPED;
  return digestOf(strips ? tokensWithoutComments(content) : content);
}

export class ToolMemory {
  private readonly texts = new LRUCache<string, string>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (text, key) => text.length + key.length,
  });

  private readonly parsed = new LRUCache<string, Rendering>({
    maxSize: MOST_PARSED,
    sizeCalculation: (_, text) => text.length + 1,
    memoMethod: (text) => parseManifest('', text),
  });

  /** A document of some output. Its objects stay the same instances, and so keep their verdicts. */
  parse(document: string): Rendering {
    // A copy, since a slice would keep all of the output in memory.
    return this.parsed.memo(structuredClone(document));
  }

  /** A failure is not kept, since its lines move with the comments. */
  async outputFor(inputs: unknown, run: () => Promise<string>): Promise<string> {
    const key = digestOf(inputs);
    const output = this.texts.get(key) ?? (await run());
    this.texts.set(key, output);
    return output;
  }

  /** For what further runs have shown, which must be plain data. */
  note<T>(inputs: unknown): { read(): T | undefined; write(value: T): void } {
    const key = digestOf(inputs);
    return {
      read: () => JSON.parse(this.texts.get(key) ?? 'null') ?? undefined,
      write: (value) => void this.texts.set(key, JSON.stringify(value)),
    };
  }

  forget(): void {
    this.texts.clear();
    this.parsed.clear();
  }
}
