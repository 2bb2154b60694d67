import { fetchTarget, findTarget, requireTip } from "../../config/target.ts";
import { isAncestor } from "../../git/revisions.ts";
import { step } from "../../model/command.ts";
import { messageOf, notFound, remoteError } from "../../model/errors.ts";
import type { NamedState } from "../../model/lookup.ts";
import { blockersOf } from "../../model/queries.ts";
import { layersUnder } from "../../model/stack.ts";
import type { Task } from "../../model/task.ts";
import { type Base, composeBase } from "../../workspace/base.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { pull } from "../share/publish.ts";

/** A task, with the state that it was read from. */
export interface Assignment {
  source: NamedState;
  task: Task;
}

/** Where the target stood when last seen. */
export async function lastSeenTarget(context: Context): Promise<string> {
  return requireTip(context.repo, await findTarget(context.repo, await context.settings()));
}

/** The commit that work on a task starts from; with no task, the target. */
export async function currentBase(
  context: Context,
  assignment: Assignment | null,
  { offline = false, isTargetFresh = false } = {},
): Promise<Base> {
  const { repo } = context;
  const settings = await context.settings();
  const target = await findTarget(repo, settings);
  const isOnline = !offline && !settings.flag("mu.offline");
  const fetched =
    isOnline &&
    !isTargetFresh &&
    (await fetchTarget(repo, settings, target).catch((error) => {
      context.feedback.warn(`Using ${target.label} as last fetched. ${messageOf(error)}`);
    }));
  const tip = await requireTip(repo, target);
  if (!assignment) return { target: tip, base: tip, builtOn: [] };

  const { source, task } = assignment;
  for (const { name, progress } of fetched ? [] : blockersOf(source.state, task)) {
    if (!progress.landed || (await isAncestor(repo, progress.landed, tip).catch(() => false)))
      continue;
    throw remoteError(
      "stale_target",
      `${name} has landed, and this clone's copy of ${target.label} lacks it.`,
    );
  }
  const layers = layersUnder(source.state, task);
  const needed = [...layers.map((layer) => layer.task), task];
  if (isOnline && (await lackingWork(context, needed))) await pull(context, [source.workstream]);
  const lacking = await lackingWork(context, needed);
  if (lacking) {
    throw notFound(
      "work_missing",
      `This clone does not have the commits of ${lacking.name}.`,
      step("fetch them, once the clone that made them has synced", "sync"),
    );
  }
  return composeBase(await pickerFor(context), source.workstream, tip, layers);
}

async function lackingWork({ store }: Context, tasks: Task[]): Promise<Task | undefined> {
  const { objects } = await store.database();
  for (const task of tasks) {
    const { work } = task.progress;
    if (work && !(await objects.find(work.head))) return task;
  }
  return undefined;
}
