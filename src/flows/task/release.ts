import { step } from "../../model/command.ts";
import { RELEASED } from "../../model/dispatch.ts";
import { conflictError } from "../../model/errors.ts";
import { move } from "../../model/lifecycle.ts";
import { fullName } from "../../model/lookup.ts";
import type { Context } from "../context.ts";
import { editTask, type TaskInput } from "../scope.ts";
import { publish } from "../share/publish.ts";
import { isOwnedElsewhere } from "./ownership.ts";

export interface ReleaseRequest extends TaskInput {
  /** Take it from an owner in another clone. */
  force: boolean;
  evidence: string | undefined;
}

/** Gives up a claim, and publishes that. */
export async function releaseTask(context: Context, request: ReleaseRequest) {
  const result = await editTask(context, request, "task.release", (plan, task) => {
    if (isOwnedElsewhere(context, task) && !request.force) {
      throw conflictError(
        "task_owned",
        `${task.name} is owned by ${task.progress.owner?.name} in another clone.`,
        step("take it from them", "task release", fullName(plan, task), "--force"),
      );
    }
    const released = move(plan, task, "release", ["active"], "todo");
    const changed = released !== task;
    // It counts as an attempt, or `run` would hand the task straight back for ever.
    const gaveUp = task.progress.owner?.name === context.agentName();
    const content = request.evidence ?? (gaveUp && "Its owner gave it up.");
    if (changed && content) plan.note(task, { kind: gaveUp ? RELEASED : "evidence", content });
    plan.summary = `release ${task.name}`;
    return { source: plan, task: released, changed };
  });
  await publish(context, [result.source.workstream]);
  return result;
}
