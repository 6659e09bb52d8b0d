import pLimit from 'p-limit';

export type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

const LONGEST_TURN_MS = 2000;
/** However long each takes, since more at once only makes a busy machine slower. */
const MOST_AT_ONCE = 8;

/** Lets a few work at once. One that overstays goes on without its place, so a tool that hangs holds up no other. */
export function takingTurns(atOnce: number): InTurn {
  const inTurn = pLimit(atOnce);
  const withinMost = pLimit(Math.max(atOnce, MOST_AT_ONCE));
  return (work) =>
    withinMost(async () => {
      const endTurn = await new Promise<() => void>((onTurn) => {
        void inTurn(() => new Promise<void>(onTurn));
      });
      const timer = setTimeout(endTurn, LONGEST_TURN_MS);
      try {
        return await work();
      } finally {
        clearTimeout(timer);
        endTurn();
      }
    });
}
