import { dependencyOrder } from "./cycles.ts";
import type { Plan } from "./plan.ts";
import { allTasks } from "./queries.ts";
import { tasksById } from "./state.ts";

/** Deletes every task and ends the workstream's life, in one op whose inverse undoes it. */
export function tearDown(plan: Plan): void {
  const { state } = plan;
  // Dependents go first, so no delete edits another task, and the cost is linear in any graph.
  const ids = allTasks(state).map(({ id }) => id);
  const order = dependencyOrder(ids, (id) => state.dependents(id));
  for (const task of tasksById(state, order)) plan.remove(task);
  for (const [id, before] of Object.entries(state.workstream.settings)) {
    plan.apply({ kind: "setting", id, before, after: null });
  }
  plan.setLife("torn-down", state.workstream.life?.generation ?? 1);
}
