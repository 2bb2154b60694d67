import { giveUp, setbacksOf } from "../../model/dispatch.ts";
import { messageOf } from "../../model/errors.ts";
import { holdOn, PLAN_ALONE } from "../../model/holds.ts";
import { close, sendBack } from "../../model/lifecycle.ts";
import type { Plan } from "../../model/plan.ts";
import { isReady } from "../../model/queries.ts";
import { layersUnder } from "../../model/stack.ts";
import type { Task } from "../../model/task.ts";
import { composeBase } from "../../workspace/base.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { isOffline, openLink, sharedRemote } from "../share/publish.ts";
import { lastSeenTarget } from "../workspace/task-base.ts";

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

/**
 * A task cannot start on work that conflicts with the target. `land` sends such work back, but not
 * while it is held, as for the very review that cannot start. False if no held work is to blame.
 */
export async function sendBackHeldConflict(context: Context, workstream: string, task: Task) {
  const { state } = await context.store.read(workstream);
  const [picker, target] = await Promise.all([pickerFor(context), lastSeenTarget(context)]);
  const layers = layersUnder(state, task);
  for (const [i, layer] of layers.entries()) {
    const why = await composeBase(picker, workstream, target, layers.slice(0, i + 1)).then(
      () => undefined,
      messageOf,
    );
    if (!why) continue;
    if (!holdOn(state, layer, PLAN_ALONE)) return false;
    await decide(context, workstream, task, "task.eject", (plan) => {
      if (plan.state.task(layer.task.id)?.progress.stamp !== layer.task.progress.stamp) return;
      plan.summary = `send back ${layer.task.name}`;
      sendBack(plan, layer.task, why);
    });
    return true;
  }
  return false;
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
