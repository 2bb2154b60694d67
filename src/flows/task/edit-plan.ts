import { heldBackBy } from "../../model/brakes.ts";
import type { Task } from "../../model/task.ts";
import type { Edit } from "../../store/transaction.ts";
import type { Context } from "../context.ts";

/** Writes an edit. One that could stop work from landing is shared at once, for other clones' sake. */
export async function editPlan<T>(context: Context, workstream: string, edit: Edit<T>): Promise<T> {
  const { result, held } = await context.write(workstream, {
    ...edit,
    apply: (plan) => ({ result: edit.apply(plan), held: heldBackBy(plan) }),
  });
  if (held.length === 0) return result;
  for (const task of held) warnIfOnBranch(context, task);
  await (await import("../share/publish.ts")).publish(context, [workstream]);
  return result;
}

export function warnIfOnBranch({ feedback }: Context, { name, progress }: Task): void {
  if (!progress.branch) return;
  feedback.warn(
    `${name} is on branch ${progress.branch}, which can still be merged. To stop it, close that pull request.`,
  );
}
