// Why a snapshot is not read, and the limits past which it is not.

export const LIMITS = {
  /** Characters in one object, or in one document apart from its `items`. A list may have any length. */
  objectSize: 128 * 2 ** 20,
  /** Characters in one line of YAML or `kubectl describe` output. */
  lineLength: 8 * 2 ** 20,
  nesting: 200,
  /** Values that YAML aliases may add to one file, besides ten for each character of it. */
  aliasValues: 1_000_000,
} as const;

export const DUMP_COMMAND = 'kubectl get nodes,pods -A -o json > cluster.json';

/** Its message completes "The snapshot FILE ...", and quotes none of the file, which may hold secrets. */
export class Refusal extends Error {
  constructor(problem: string, readonly advice = `Make a usable one with: ${DUMP_COMMAND}`) {
    super(problem);
  }
}

export const cutShort = (sign: string): Refusal => new Refusal(`is cut short: ${sign}`);

export const tooDeep = (line: number): Refusal => new Refusal(`is nested deeper than the limit of ${LIMITS.nesting} levels, near line ${line}`);

/** Text that is gathered piece by piece, up to the size of one object. */
export class TextBuffer {
  private text = '';

  get isEmpty(): boolean {
    return this.text === '';
  }

  add(part: string, line: number): void {
    this.text += part;
    if (this.text.length <= LIMITS.objectSize) return;
    throw new Refusal(`has an object larger than the limit of ${LIMITS.objectSize / 2 ** 20} MB, near line ${line}`);
  }

  peek(): string {
    return this.text;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return text;
  }
}
