import { giveUp, setbacksOf } from "../../model/dispatch.ts";
import { close } from "../../model/lifecycle.ts";
import type { Plan } from "../../model/plan.ts";
import { isReady } from "../../model/queries.ts";
import type { Task } from "../../model/task.ts";
import type { Context } from "../context.ts";
import { isOffline, openLink, sharedRemote } from "../publish.ts";

export function closeUmbrella(context: Context, workstream: string, task: Task): Promise<void> {
  return decide(context, workstream, task, "task.close", (plan, now) => {
    plan.summary = `close ${now.name} as done`;
    close(plan, now, { outcome: "done", work: null });
  });
}

export function parkFailing(context: Context, workstream: string, task: Task, attempts: number) {
  return decide(context, workstream, task, "task.park", (plan, now) => {
    if (setbacksOf(plan.state, now).length >= attempts) giveUp(plan, now);
  });
}

/** Every clone's run comes to the same decision, so the remote confirms it, and only one is written. */
async function decide(
  context: Context,
  workstream: string,
  { id }: Task,
  intent: string,
  change: (plan: Plan, task: Task) => void,
): Promise<void> {
  const apply = (plan: Plan) => {
    const now = plan.state.task(id);
    if (now && isReady(plan.state, now)) change(plan, now);
  };
  const remote = await sharedRemote(context);
  if (!remote || (await isOffline(context))) return context.write(workstream, { intent, apply });
  const { writeConfirmed } = await import("../../sync/confirm.ts");
  return writeConfirmed(await openLink(context, remote), workstream, { intent, apply });
}
