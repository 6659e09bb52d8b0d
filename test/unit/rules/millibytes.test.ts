import { expect, test } from 'vitest';
import { firstFixes } from '../../support/first-fixes';

const spec = (resources) => `  containers:\n  - resources: ${resources}\n`;

test('mends a request together with its limit', async () => {
  const fixed = spec('{requests: {memory: 256Mi}, limits: {memory: 512Mi}}');
  expect(await firstFixes('millibytes', spec('{requests: {memory: 256m}, limits: {memory: 512m}}'))).toEqual([['256m', fixed], ['512m', fixed]]);
});

test.each(['{requests: {memory: 1288490188800m, cpu: 500m}}', '{requests: {memory: 0m}}', '{requests: {memory: 512M}}'])('passes %s', async (resources) => {
  expect(await firstFixes('millibytes', spec(resources))).toEqual([]);
});
