import type { NodeInfo } from '../cluster/nodes';
import { picksNodes } from '../constraints/failure';
import type { Failure } from '../constraints/list';
import { sumOf } from '../model/collections';
import type { Pool } from './supply';

/** Existing nodes that fail in exactly the same ways, or one pool. Those that fit have no failures. */
export interface Candidate {
  failures: readonly Failure[];
  nodes: readonly NodeInfo[];
  pool?: Pool;
}

export const takesPod = ({ failures }: Pick<Candidate, 'failures'>): boolean =>
  failures.length === 0;

export const acceptingNodes = (candidates: readonly Candidate[]): readonly NodeInfo[] =>
  candidates.find(takesPod)?.nodes ?? [];

/** Many times quicker than `flatMap` on thousands of nodes. */
export const nodesOf = (candidates: readonly Candidate[]): NodeInfo[] =>
  ([] as NodeInfo[]).concat(...candidates.map(({ nodes }) => nodes));

export const countNodes = (candidates: readonly Candidate[]): number =>
  sumOf(candidates, ({ nodes }) => nodes.length);

/** Whether these are the nodes that the author means, whatever else keeps the pod off them. */
export const isSelected = ({ failures }: Pick<Candidate, 'failures'>): boolean =>
  !failures.some(({ constraint }) => picksNodes(constraint));
