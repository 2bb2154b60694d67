import { step } from "./command.ts";
import { notFound } from "./errors.ts";
import { SCRATCH } from "./names.ts";
import { isLive, type State, taskNamed } from "./state.ts";
import type { Task } from "./task.ts";

/** A state that knows the name of its workstream. */
export interface NamedState {
  readonly workstream: string;
  readonly state: State;
}

/** `workstream/name`, which every verb accepts wherever it is run. */
export function fullName({ workstream }: { workstream: string }, task: { name: string }): string {
  return `${workstream}/${task.name}`;
}

export function requireLive({ workstream, state }: NamedState): void {
  if (isLive(state) || workstream === SCRATCH) return;
  const cause = state.workstream.life ? "was torn down" : "does not exist";
  throw notFound(
    "workstream_not_found",
    `Workstream ${workstream} ${cause}.`,
    step("list the workstreams", "workstream list"),
    step("create it", "workstream init", workstream),
  );
}

export function requireTask({ workstream, state }: NamedState, name: string): Task {
  const task = taskNamed(state, name);
  if (task) return task;
  throw notFound(
    "task_not_found",
    `No task ${name} in workstream ${workstream}.`,
    step("list the tasks", "task list", "-w", workstream),
  );
}
