import { holdOn } from "../../model/holds.ts";
import type { State } from "../../model/state.ts";
import { type Task, unlandedWork } from "../../model/task.ts";

/** Whether `land` is worth suggesting for a task: it would do nothing for one that is held. */
export function mayLand(state: State, task: Task): boolean {
  const work = unlandedWork(task);
  const rules = { reviewRequired: false, hasArrived: () => false };
  return work !== null && !task.progress.branch && !holdOn(state, { task, work }, rules);
}
