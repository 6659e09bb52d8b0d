import type { Requirement } from '../../model/objects';
import { parseInteger } from '../../model/selectors';

/** The values that one label could have on a node that does not exist yet. */
export interface LabelRange {
  /** When absent, any value that the fields below let through. */
  values?: readonly string[];
  except?: readonly string[];
  prefix?: string;
  /** Inclusive bounds, which only integers meet. */
  min?: bigint;
  max?: bigint;
  /** The node may lack the label. */
  optional?: boolean;
}

export const ANY_VALUE: LabelRange = {};
export const ANY_OR_NONE: LabelRange = { optional: true };
export const NO_LABEL: LabelRange = { values: [], optional: true };

export const oneOf = (...values: string[]): LabelRange => ({ values });

export function allows(
  { values, except, prefix = '', min, max }: LabelRange,
  value: string,
): boolean {
  if ((values && !values.includes(value)) || except?.includes(value) || !value.startsWith(prefix))
    return false;
  if (min === undefined && max === undefined) return true;
  const number = parseInteger(value);
  return number !== undefined && number >= (min ?? number) && number <= (max ?? number);
}

export const isPossible = ({ values, optional }: LabelRange): boolean =>
  optional === true || values?.length !== 0;

/** What a requirement lets through. `Gte` and `Lte` are Karpenter's own. */
export function rangeOf({ operator, values = [] }: Requirement): LabelRange {
  if (operator === 'In') return { values: [...new Set(values)] };
  if (operator === 'NotIn') return { except: values, optional: true };
  if (operator === 'Exists') return ANY_VALUE;
  if (operator === 'DoesNotExist') return NO_LABEL;
  const bound = parseInteger(values[0]);
  if (bound !== undefined && (operator === 'Gt' || operator === 'Gte'))
    return { min: operator === 'Gt' ? bound + 1n : bound };
  if (bound !== undefined && (operator === 'Lt' || operator === 'Lte'))
    return { max: operator === 'Lt' ? bound - 1n : bound };
  return oneOf();
}

export function intersect(a: LabelRange, b: LabelRange): LabelRange {
  const optional = a.optional === true && b.optional === true;
  const listed = a.values ?? b.values;
  if (listed)
    return { values: listed.filter((value) => allows(a, value) && allows(b, value)), optional };
  const min = a.min === undefined || (b.min !== undefined && b.min > a.min) ? b.min : a.min;
  const max = a.max === undefined || (b.max !== undefined && b.max < a.max) ? b.max : a.max;
  if (min !== undefined && max !== undefined && min > max) return { values: [], optional };
  return {
    except: [...(a.except ?? []), ...(b.except ?? [])],
    prefix: a.prefix ?? b.prefix,
    min,
    max,
    optional,
  };
}

/** Whether narrowing has left a list of values as it was. */
export const listsSame = (before: LabelRange, after: LabelRange): boolean =>
  before.values !== undefined &&
  before.values.length === after.values?.length &&
  Boolean(before.optional) === Boolean(after.optional);

/** The largest number that the label could hold. */
export function upperBound({ values, max }: LabelRange): number {
  if (!values) return max === undefined ? Infinity : Number(max);
  return values.reduce((most, value) => Math.max(most, Number(parseInteger(value) ?? Infinity)), 0);
}

/** Stands for the name of a new node or pool, which no selector can know. */
export const NEW_NAME = oneOf('(new)');
