// Why a snapshot is not read, and the limits past which it is not.

export const SAVE_AGAIN = 'Save it again with: schedlint snapshot --context NAME --output FILE';

export const LIMITS = {
  /** Characters in one object. A list may have any length. */
  objectSize: 16 * 2 ** 20,
  /** Characters in a JSON document that is no list, such as a Terraform plan. */
  jsonDocumentSize: 64 * 2 ** 20,
  /** Characters in one line of YAML or `kubectl describe` output. */
  lineLength: 8 * 2 ** 20,
  nesting: 200,
  /** Values that YAML aliases may add to one file, besides ten for each character of it. */
  aliasValues: 1_000_000,
} as const;

export const DUMP_COMMAND = 'kubectl get nodes,pods -A -o json > cluster.json';

/** Its message completes "The snapshot FILE ...", and quotes none of the file, which may hold secrets. */
export class SnapshotError extends Error {
  constructor(
    predicate: string,
    readonly advice = `Make a usable one with: ${DUMP_COMMAND}`,
  ) {
    super(predicate);
  }
}

export const cutShort = (sign: string): SnapshotError => new SnapshotError(`is cut short: ${sign}`);

export const tooDeep = (line: number): SnapshotError =>
  new SnapshotError(
    `is nested deeper than the limit of ${LIMITS.nesting} levels, near line ${line}`,
  );

const PARTS_A_BLOCK = 1024;

/** Text that is gathered piece by piece, up to a limit. */
export class TextBuffer {
  /** Short parts are joined as they come, since each takes more memory than its text. */
  private blocks: string[] = [];
  private parts: string[] = [];
  private length = 0;

  constructor(private readonly limit: number = LIMITS.objectSize) {}

  get isEmpty(): boolean {
    return this.length === 0;
  }

  add(part: string, line: number): void {
    this.length += part.length;
    if (this.length > this.limit)
      throw new SnapshotError(
        `has an object larger than the limit of ${this.limit / 2 ** 20} MB, near line ${line}`,
      );
    if (this.parts.push(part) === PARTS_A_BLOCK) this.blocks.push(this.parts.splice(0).join(''));
  }

  peek(): string {
    return this.blocks.join('') + this.parts.join('');
  }

  take(): string {
    const text = this.peek();
    this.blocks = [];
    this.parts = [];
    this.length = 0;
    return text;
  }
}
