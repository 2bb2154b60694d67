import type { Plan } from "./plan.ts";
import { type Task, unlandedWork } from "./task.ts";

/** The tasks that were free to land, and that this op may have withdrawn or put under review. */
export function heldBackBy({ changes, state }: Plan): Task[] {
  const held = new Map<string, Task>();
  for (const change of changes) {
    const isProgress = change.kind === "field" && change.field === "progress";
    if (!isProgress && change.kind !== "task" && change.kind !== "edge") continue;
    const reviewed = state.task(change.id)?.reviews;
    for (const id of reviewed ? [change.id, reviewed] : [change.id]) {
      const task = state.base.task(id);
      if (task && unlandedWork(task)) held.set(id, task);
    }
  }
  return [...held.values()];
}
