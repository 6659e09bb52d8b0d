import { expect, test } from 'vitest';
import { findCases, runCase } from '../support/cases.mjs';

test.each(findCases('test/cases/rendered'))('%s', (folder) => {
  expect(runCase(folder).filter(([, fault]) => fault)).toEqual([]);
});
