import type { Change } from "./change.ts";
import type { Progress } from "./task.ts";

/** The ids of the tasks that a change is about. */
export function tasksIn(change: Change): string[] {
  switch (change.kind) {
    case "task": {
      const whole = change.after ?? change.before;
      return [change.id, ...(whole?.dependents ?? []), ...(whole?.task.blockedBy ?? [])];
    }
    case "field":
      return [change.id];
    case "edge":
      return [change.id, change.blocker];
    case "note":
      return [change.after ?? change.before].flatMap((note) => note?.task ?? []);
    case "conflict":
      return change.after ? tasksIn(change.after.change) : [];
    default:
      return [];
  }
}

/** The same for an op. But for its conflicts, a merge repeats ops that are in the log already. */
export function tasksInOp(changes: Change[], isMerge: boolean): string[] {
  return changes.filter(({ kind }) => !isMerge || kind === "conflict").flatMap(tasksIn);
}

/** The progress that a change found or left, if it holds any. */
export function progressIn(change: Change, side: "before" | "after"): Progress | undefined {
  if (change.kind === "task") return change[side]?.task.progress;
  return change.kind === "field" && change.field === "progress" ? change[side] : undefined;
}
