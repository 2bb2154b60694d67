import type { Change } from "./change.ts";

/** What an op says of itself. */
export interface OpHeader {
  id: string;
  /** Shared by the ops of one command, which undo reverses together. */
  group: string;
  /** The verb, such as `task.claim`. */
  intent: string;
  actor: string;
  clone: string;
  at: number;
  /** The life of the workstream in which the op was made. */
  generation: number;
  /** The number of ops in the history up to and including this one. */
  count: number;
  /** One readable line. */
  summary: string;
  /** The text of a line that was appended to the log, and its kind. */
  text?: string;
  kind?: string;
}

export interface Op extends OpHeader {
  changes: Change[];
}

/** Ids that follow an op's random id, so that what one op makes keeps its order. */
export function idsAfter(opId: string): () => string {
  let last = BigInt(`0x${opId}`);
  return () => BigInt.asUintN(64, ++last).toString(16).padStart(16, "0");
}

/** Whether an op made this id, which tells a new task from one that an undo brings back. */
export function isMadeBy(opId: string, id: string): boolean {
  return BigInt.asUintN(64, BigInt(`0x${id}`) - BigInt(`0x${opId}`)) < 2n ** 32n;
}
