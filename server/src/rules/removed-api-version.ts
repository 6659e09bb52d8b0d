import { refusalsFor } from './refusals';
import type { Rule } from './rule';

export const removedApiVersion: Rule = {
  id: 'removed-api-version',
  summary: 'The workload uses an API version that Kubernetes no longer serves.',
  checkManifest: refusalsFor('removed-api-version'),
};
