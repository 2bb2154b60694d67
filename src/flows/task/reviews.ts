import { requiresReview } from "../../config/gates.ts";
import { step } from "../../model/command.ts";
import { notFound } from "../../model/errors.ts";
import { ensureReview, reviewedTask } from "../../model/lifecycle.ts";
import { fullName } from "../../model/lookup.ts";
import { unlandedTasks } from "../../model/queries.ts";
import type { Task } from "../../model/task.ts";
import { someOf } from "../../model/text.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { openLedger } from "../ship/gate-ledger.ts";
import type { Assignment } from "../workspace/task-base.ts";

/** For `mu.review = required`: gives a review to each task that has none. By default, to all that wait to land. */
export function addReviews(context: Context, workstream: string, only?: Task): Promise<void> {
  return context.write(workstream, {
    intent: "task.add",
    apply(plan) {
      const tasks = only ? [plan.require(only.name)] : unlandedTasks(plan.state).tasks;
      const added = tasks.flatMap((task) => ensureReview(plan, task)?.name ?? []);
      plan.summary = `add ${someOf(added)}`;
    },
  });
}

/** Called before a close records work, so that a killed one leaves no work without its review. */
export async function reviewIfRequired(
  context: Context,
  { source, task }: Assignment,
): Promise<void> {
  const { rules } = await openLedger(context);
  if (requiresReview(await rules.policy())) await addReviews(context, source.workstream, task);
}

export interface WorkRange {
  /** The task whose work it is. */
  task: string;
  /** `git diff from to` shows it. */
  from: string;
  to: string;
  /** The head that the review judged before, if the range leaves out what it saw then. */
  since: string | null;
}

/** A task's work. For a review: the work that it is about, less what it has judged already. */
export async function rangeToReview(
  context: Context,
  { source, task }: Assignment,
  { all = false } = {},
): Promise<WorkRange> {
  const subject = reviewedTask(source, task) ?? task;
  const { work } = subject.progress;
  if (!work) {
    throw notFound(
      "no_work",
      `${subject.name} has no recorded commits.`,
      step("see it", "task show", fullName(source, subject)),
    );
  }
  const whole = { task: subject.name, from: work.base, to: work.head, since: null };
  const earlier = all ? undefined : task.progress.verdictOn;
  const { objects } = await context.store.database();
  if (!earlier || !(await objects.find(earlier.head))) return whole;
  if (earlier.base === work.base) return { ...whole, from: earlier.head, since: earlier.head };
  // The judged work is moved to the new base, or the diff would hold all that has landed meanwhile.
  const picker = await pickerFor(context);
  const moved = await picker.merge(work.base, earlier.base, earlier.head);
  if ("conflicts" in moved) return whole;
  return {
    ...whole,
    from: await picker.commitTree(moved.tree, [work.base], "As judged\n"),
    since: earlier.head,
  };
}
