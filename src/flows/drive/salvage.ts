import { NO_HOOKS, tryGit } from "../../git/run.ts";
import { endClaim } from "../../model/dispatch.ts";
import { messageOf } from "../../model/errors.ts";
import type { Note, Task } from "../../model/task.ts";
import { clearLeftoverLocks } from "../../workspace/move.ts";
import { findWorkspace } from "../../workspace/records.ts";
import { inspect, rescue } from "../../workspace/rescue.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import type { Located } from "../scope.ts";
import { publish } from "../share/publish.ts";
import { withWorkspaceLock } from "../workspace/workspaces.ts";

/** Rescues what a worker that has ended left, and then reopens its task with a note. */
export async function takeBack(
  context: Context,
  worker: Located,
  task: Task,
  { kind, content, output }: Required<Pick<Note, "kind" | "content">> & { output?: string },
): Promise<void> {
  const refs = await salvage(context, worker);
  const where =
    refs.length > 0
      ? ` Its unfinished work is in ${refs.join(" and ")}. To start from it: git diff --binary HEAD...${refs[0]} | git apply`
      : "";
  await context.write(worker.workstream, {
    intent: kind === "sent-back" ? "task.eject" : "task.reap",
    apply(plan) {
      plan.summary = `reopen ${task.name}: ${content}`;
      endClaim(plan, task, { kind, content: `${content}${where}${output ? `\n\n${output}` : ""}` });
    },
  });
  await publish(context, [worker.workstream]);
}

/** Nobody is left to finish a stopped rebase or to remove a lock, and either would stop the next task. */
export async function salvage(context: Context, worker: Located): Promise<string[]> {
  const [database, picker] = await Promise.all([context.store.database(), pickerFor(context)]);
  const refs = new Set<string>();
  await withWorkspaceLock(context, worker, async () => {
    const workspace = findWorkspace(context.repo, worker.workstream, worker.name);
    // A move that was killed has pinned what it found, and the next one carries it on.
    if (!workspace || workspace.disposable || workspace.leaving) return;
    const pin = async () => {
      const contents = await inspect(database, workspace);
      if (contents) clearLeftoverLocks(contents);
      const { ref } = await rescue(database, picker, workspace, contents);
      if (ref) refs.add(ref);
      return contents;
    };
    const contents = await pin();
    if (!contents?.underway) return;
    await tryGit(contents.place, [...NO_HOOKS, contents.underway, "--abort"]);
    await pin();
  }).catch((error) =>
    context.feedback.warn(`${worker.name}'s work stays in its workspace. ${messageOf(error)}`),
  );
  return [...refs];
}
