import { refusalsFor } from './refusals';
import type { Rule } from './rule';

export const unknownField: Rule = {
  id: 'unknown-field',
  summary: 'A placement field is misspelled or at the wrong depth, so kubectl refuses the object.',
  checkManifest: refusalsFor('unknown-field'),
};
