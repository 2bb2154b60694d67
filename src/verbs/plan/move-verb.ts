import type { Context } from "../../flows/context.ts";
import { editTask, type TaskInput } from "../../flows/scope.ts";
import { move } from "../../model/lifecycle.ts";
import type { NewNote } from "../../model/plan.ts";
import type { Substate } from "../../model/task.ts";
import { phaseText, type TaskView, taskView } from "../views/task.ts";

interface Move {
  action: string;
  from: Substate[];
  to: Substate;
  note?: NewNote | undefined;
}

/** The body of the verbs that only change a task's substate. */
export function moveTask(context: Context, input: TaskInput, { action, from, to, note }: Move) {
  return editTask(context, input, `task.${action}`, (plan, task) => {
    const moved = move(plan, task, action, from, to);
    const changed = moved !== task;
    if (changed && note) plan.note(task, note);
    plan.summary = `${action} ${task.name}`;
    return { task: taskView(plan, moved), changed };
  });
}

export const evidenceNote = (content: string | undefined): NewNote | undefined =>
  content === undefined ? undefined : { kind: "evidence", content };

export function movedText({ task, changed }: { task: TaskView; changed: boolean }): string {
  return `${task.name} is ${changed ? "now" : "already"} ${phaseText(task)}.`;
}
