import { step } from "./command.ts";
import { conflictError } from "./errors.ts";
import { groundsOverlap } from "./grounds.ts";
import { reopen } from "./lifecycle.ts";
import { fullName, type NamedState } from "./lookup.ts";
import type { Plan } from "./plan.ts";
import { listTasks, readyTasks } from "./queries.ts";
import type { State } from "./state.ts";
import type { Note, Task } from "./task.ts";
import { plural } from "./text.ts";

const CEILING = "ceiling";

/** The most tasks that may be in progress at once, in all clones together. */
export function ceilingOf(state: State): number | null {
  const value = state.workstream.settings[CEILING];
  return typeof value === "number" && value >= 1 ? Math.floor(value) : null;
}

export function setCeiling(plan: Plan, after: number | null): void {
  const before = plan.state.workstream.settings[CEILING] ?? null;
  if (before !== after) plan.apply({ kind: "setting", id: CEILING, before, after });
  plan.summary = after === null ? "remove the ceiling" : `set the ceiling to ${after}`;
}

export const activeTasks = (state: State): Task[] =>
  listTasks(state, { substates: ["active"] }).tasks;

const FIRST_LOOK = 32;

/** The ready tasks, best first. A large plan is decoded whole only if the first few will not do. */
export function* bestFirst(state: State): Generator<Task> {
  yield* readyTasks(state, FIRST_LOOK).tasks;
  yield* readyTasks(state).tasks.slice(FIRST_LOOK);
}

export const rivalOf = (task: Task, others: readonly Task[]): Task | undefined =>
  others.find((other) => other.id !== task.id && groundsOverlap(task.files, other.files));

/** What a dispatch asks beyond a claim. Checked in the claim's own op, it holds across clones. */
export function checkDispatch(source: NamedState, task: Task): void {
  if (task.umbrella) {
    throw conflictError(
      "umbrella",
      `${task.name} is an umbrella, and has no work of its own.`,
      step("close it", "task close", fullName(source, task), "--if-ready"),
    );
  }
  const active = activeTasks(source.state);
  const ceiling = ceilingOf(source.state);
  if (ceiling !== null && active.length >= ceiling) {
    throw conflictError(
      "at_ceiling",
      `${source.workstream} has ${plural(active.length, "task")} in progress, and a ceiling of ${ceiling}.`,
      step("wait for one", "task wait", "-w", source.workstream, "--first"),
    );
  }
  const rival = rivalOf(task, active);
  if (!rival) return;
  throw conflictError(
    "ground_taken",
    `The ground of ${task.name} overlaps that of ${rival.name}, which is in progress.`,
    step("wait for that", "task wait", fullName(source, rival)),
  );
}

/** The kind of note that says why `run` parked a task. */
export const GAVE_UP = "gave-up";

/** The kind of note that an agent leaves when it gives up its own task. */
export const RELEASED = "released";

export const isSetback = ({ kind = "" }: Note): boolean =>
  ["sent-back", "reaped", RELEASED].includes(kind);

/** Why the task came back, each time since it was last parked. So `task unpark` starts afresh. */
export function setbacksOf(state: State, task: Task): Note[] {
  const notes = state.notes(task.id);
  const parked = notes.findLastIndex(({ kind }) => kind === "parked" || kind === GAVE_UP);
  return notes.slice(parked + 1).filter(isSetback);
}

export function giveUp(plan: Plan, task: Task): void {
  const attempts = plural(setbacksOf(plan.state, task).length, "failed attempt");
  plan.note(task, { kind: GAVE_UP, content: `Parked after ${attempts}.` });
  plan.advance(task, { substate: "parked" });
  plan.summary = `park ${task.name} after ${attempts}`;
}

/** Ends one claim, if it still stands. */
export function endClaim(plan: Plan, task: Task, note?: Pick<Note, "kind" | "content">): boolean {
  if (plan.state.task(task.id)?.progress.stamp !== task.progress.stamp) return false;
  if (note) plan.note(task, note);
  reopen(plan, task);
  return true;
}
