import type { Plan } from "./plan.ts";
import { allTasks } from "./queries.ts";

/** Deletes every task and ends the workstream's life, in one op whose inverse undoes it. */
export function tearDown(plan: Plan): void {
  for (const task of allTasks(plan.state)) plan.remove(task);
  plan.setLife("torn-down", plan.state.workstream.life?.generation ?? 1);
}
