// Kubernetes quantities as exact thousandths, the precision to which the API server rounds resources.
import { entryIn } from './collections';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d+))?$/;
const DECIMAL_EXPONENT: Readonly<Record<string, number>> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};
const BINARY_UNITS = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const LARGEST = (2n ** 63n - 1n) * 1000n;
const LONGEST_TEXT = 256;

/** A cluster's pods use the same few quantities over and over. */
const remembered = new Map<string, bigint>();
const MOST_REMEMBERED = 20_000;

const divideUp = (value: bigint, by: bigint): bigint => (value + by - 1n) / by;

/** Thousandths, rounded away from zero, or undefined when the text is no quantity. */
export function parseQuantity(text: string): bigint | undefined {
  const match = text.length <= LONGEST_TEXT ? QUANTITY.exec(text.trim()) : null;
  if (!match?.[0]) return undefined;
  const [, sign, whole = '', fraction = '', binary, decimal, power] = match;
  const written = power ? Number(power) : (DECIMAL_EXPONENT[decimal ?? ''] ?? 0);
  const exponent =
    Math.max(-2 * LONGEST_TEXT, Math.min(2 * LONGEST_TEXT, written)) + 3 - fraction.length;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_UNITS.indexOf(binary ?? '') + 1);
  const exact =
    exponent >= 0 ? digits * 10n ** BigInt(exponent) : divideUp(digits, 10n ** BigInt(-exponent));
  const magnitude = exact > LARGEST ? LARGEST : exact;
  return sign === '-' ? -magnitude : magnitude;
}

/** Thousandths of a quantity that may be absent or malformed, either of which counts as zero. */
export function millisOf(text: string | undefined): bigint {
  if (text === undefined) return 0n;
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  return entryIn(remembered, text, () => parseQuantity(text) ?? 0n);
}

/** The whole number that the scheduler counts: millicores for CPU, and units rounded up for the rest. */
export function toAmount(resource: string, millis: bigint): number {
  return Number(resource === 'cpu' ? millis : divideUp(millis, 1000n));
}

export const isMeasuredInBytes = (resource: string): boolean =>
  resource === 'memory' || resource.endsWith('storage') || resource.startsWith('hugepages-');

/** An amount for people to read: `1500m`, `2`, `512Mi`, `7.3Gi`. Rounds down, so it is also safe to request. */
export function formatAmount(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  if (!isMeasuredInBytes(resource) || amount < 1024) return String(amount);
  const power = Math.min(BINARY_UNITS.length, Math.floor(Math.log2(amount) / 10));
  return `${Math.floor((amount / 1024 ** power) * 100) / 100}${BINARY_UNITS[power - 1]}`;
}

/** A quantity that reads back as exactly these thousandths, in the largest unit that keeps it whole. */
export function formatMillis(resource: string, millis: bigint): string {
  if (millis % 1000n !== 0n) return `${millis}m`;
  const whole = millis / 1000n;
  const units = isMeasuredInBytes(resource) && whole > 0n ? ['Ti', 'Gi', 'G', 'Mi', 'M', 'Ki'] : [];
  const unit = units.find((each) => millis % millisOf(`1${each}`) === 0n);
  return unit ? `${millis / millisOf(`1${unit}`)}${unit}` : String(whole);
}
