import { sendBack } from "../../model/lifecycle.ts";
import type { Plan } from "../../model/plan.ts";
import { unlandedTasks } from "../../model/queries.ts";
import type { Layer } from "../../model/stack.ts";
import { type Task, unlandedWork } from "../../model/task.ts";
import { shortId, someOf } from "../../model/text.ts";
import { workRef } from "../../store/format.ts";
import type { Context } from "../context.ts";
import type { Arrived } from "./land-queue.ts";
import { type Ejection, namesOf } from "./land-trial.ts";

/** The task, if it still waits to land with this very work. */
function stillWaiting(plan: Plan, { task, work }: Layer): Task | undefined {
  const now = plan.state.task(task.id);
  return now && unlandedWork(now)?.head === work.head ? now : undefined;
}

/** Changes each task that still waits, in one op. Gives the names of those. */
function writeEach<Item extends { candidate: Layer }>(
  context: Context,
  workstream: string,
  [intent, verb]: [string, string],
  items: readonly Item[],
  change: (plan: Plan, task: Task, item: Item) => void,
): Promise<string[]> {
  if (items.length === 0) return Promise.resolve([]);
  return context.write(workstream, {
    intent,
    apply(plan) {
      const names = items.flatMap((item) => {
        const task = stillWaiting(plan, item.candidate);
        if (task) change(plan, task, item);
        return task?.name ?? [];
      });
      plan.summary = `${verb} ${someOf(names)}`;
      return names;
    },
  });
}

export async function markLanded(
  context: Context,
  workstream: string,
  arrived: Arrived[],
): Promise<string[]> {
  const names = await writeEach(
    context,
    workstream,
    ["task.land", "land"],
    arrived,
    (plan, task, { commit }) => plan.advance(task, { landed: commit, branch: null }),
  );
  if (arrived.length === 0) return names;
  const { state } = await context.store.read(workstream);
  const awaited = new Set(unlandedTasks(state).tasks.map(({ progress }) => progress.work?.head));
  const spare = new Set<string>();
  for (const { candidate, commit } of arrived) {
    const { task, work } = candidate;
    if (!state.task(task.id)?.progress.landed) {
      context.feedback.warn(
        `${task.name} changed during the push. The target has its earlier work, in ${shortId(commit)}.`,
      );
    } else if (!awaited.has(work.head)) spare.add(work.head);
  }
  const { refs } = await context.store.database();
  await refs.update(...[...spare].map((head) => ({ ref: workRef(head), to: null })));
  return names;
}

export function markProposed(
  context: Context,
  workstream: string,
  layers: Layer[],
  branch: string,
): Promise<string[]> {
  const items = layers.map((candidate) => ({ candidate }));
  return writeEach(
    context,
    workstream,
    ["task.propose", `send to ${branch}:`],
    items,
    (plan, task) => plan.advance(task, { branch }),
  );
}

export function sendAllBack(
  context: Context,
  workstream: string,
  ejected: Ejection[],
  tip: string,
): Promise<string[]> {
  return writeEach(
    context,
    workstream,
    ["task.eject", "send back"],
    ejected,
    (plan, task, { reason, ahead, evidence }) => {
      const others = ahead.length > 0 ? `, after ${someOf(namesOf(ahead), 64)}` : "";
      const note = `Not landed: it ${reason}.\nIt was picked onto the target at ${shortId(tip)}${others}.`;
      sendBack(plan, task, evidence ? `${note}\n\n${evidence}` : note);
    },
  );
}
