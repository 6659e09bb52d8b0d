import { refusalsFor } from './refusals';
import type { Rule } from './rule';

export const invalidValue: Rule = {
  id: 'invalid-value',
  summary: 'A placement field has a value that the API server refuses.',
  checkManifest: refusalsFor('invalid-value'),
};
