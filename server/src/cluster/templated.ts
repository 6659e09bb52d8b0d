const PLACEHOLDER = /\{\{|\$[{(A-Za-z_]/;

/** Holds `{{ }}`, `${VAR}`, `$(VAR)` or `$VAR`. None of those is valid in a field that placement reads. */
export const isTemplated = (value: unknown): value is string => typeof value === 'string' && PLACEHOLDER.test(value);
