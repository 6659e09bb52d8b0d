import { RULES } from '../../rules/index';
import { INVALID_CONFIG } from './config';

/** Every id that a finding can have, with its one-sentence summary. */
export const RULE_SUMMARIES: ReadonlyMap<string, string> = new Map([
  ['yaml-syntax', 'The text is not valid YAML.'],
  ['not-checked', 'Something could not be checked.'],
  ['render-failed', 'A chart or kustomization could not be rendered.'],
  [INVALID_CONFIG, '.schedlint.yaml has a mistake.'],
  ...RULES.map(({ id, summary }) => [id, summary] as const),
]);
