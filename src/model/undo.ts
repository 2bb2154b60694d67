import { type Change, type FieldChange, invert, type WholeTask, wholeTask } from "./change.ts";
import { step } from "./command.ts";
import { equal } from "./equal.ts";
import { conflictError } from "./errors.ts";
import { fullName } from "./lookup.ts";
import { firstFreeName, SCRATCH } from "./names.ts";
import type { Op } from "./op.ts";
import type { Plan } from "./plan.ts";
import { countTasks } from "./queries.ts";
import { fallbackName, holds, holdsUnseen, sameValue } from "./replay-values.ts";
import { isLive, type State } from "./state.ts";
import type { Task } from "./task.ts";

type Of<Kind extends Change["kind"]> = Extract<Change, { kind: Kind }>;

/** Later work that an undo meets, and what forcing the undo does about it. */
export interface Obstacle {
  cause: string;
  forced: string;
}

/**
 * Applies the inverse of some ops, given newest first. It goes through as if forced, keeping the
 * graph's rules, and gives what was in the way: the caller decides whether that may stand.
 */
export function undo(plan: Plan, ops: readonly Op[]): Obstacle[] {
  const reversal = new Reversal(plan);
  for (const op of ops) {
    const before = plan.changes.length;
    const isOutlived = op.generation < (plan.state.workstream.life?.generation ?? 0);
    for (const change of op.changes.toReversed()) reversal.apply(invert(change));
    if (isOutlived && plan.changes.length > before) {
      reversal.meet(`${plan.workstream} has been made again`, "the undo applies to the new one");
    }
  }
  return reversal.obstacles;
}

class Reversal {
  readonly obstacles: Obstacle[] = [];
  private readonly state: State;

  constructor(private readonly plan: Plan) {
    this.state = plan.state;
  }

  /** In `change`, `before` is what the op left and `after` is what it found. */
  apply(change: Change): void {
    if (change.kind === "task" && change.after) this.restore(change.after);
    else if (change.kind === "task") this.remove(change);
    else if (change.kind === "field") this.setField(change);
    else if (change.kind === "edge") this.setEdge(change);
    else if (change.kind === "note") this.setNote(change);
    else if (change.kind === "life") this.setLife(change);
    else if (change.kind === "setting") this.setSetting(change);
    else if (change.kind === "conflict") this.setConflict(change);
    else this.meet("the op holds a change that this version does not know", "that change stays");
  }

  meet(cause: string, forced: string): void {
    this.obstacles.push({ cause, forced });
  }

  private restore({ task, notes, dependents }: WholeTask): void {
    const { state } = this;
    if (state.task(task.id)) return;
    this.requireLive();
    // Deleting the other end would have removed the edge anyway.
    const waiting = dependents.filter((id) => state.task(id));
    const blockers = task.blockedBy.filter((id) => state.task(id));
    const downstream = withDependents(state, blockers.length > 0 ? waiting : []);
    const blockedBy = blockers.filter((id) => !downstream.has(id));
    if (blockedBy.length < blockers.length) {
      this.meet(`${task.name} would be on a cycle`, "the edges that would close it are left out");
    }
    const name = this.freeName(task, task.name);
    const after = { task: { ...task, name, blockedBy }, notes, dependents: waiting };
    this.plan.apply({ kind: "task", id: task.id, before: null, after });
  }

  private remove(change: Of<"task">): void {
    const task = this.state.task(change.id);
    if (!task) return;
    const before = wholeTask(this.state, task);
    if (change.before && holdsUnseen(before, change.before)) {
      this.meet(`${task.name} has changed since`, "it is deleted, with those changes");
    }
    this.plan.apply({ ...change, before });
  }

  private setField(change: FieldChange): void {
    const { field } = change;
    const task = this.present(change.id);
    if (!task || equal(task[field], change.after)) return;
    if (!holds(task, field, change.before)) {
      if (sameValue(field, task[field], change.after)) return;
      if (field === "progress") this.refuseIfOwned(task);
      const what = field === "progress" ? "status" : field;
      this.meet(`the ${what} of ${task.name} has changed since`, "it is overwritten");
    }
    const after = field === "name" ? this.freeName(task, change.after) : change.after;
    if (after !== task[field]) this.plan.apply({ ...change, before: task[field], after } as Change);
  }

  private setEdge(change: Of<"edge">): void {
    const { id, blocker, after } = change;
    const task = after ? this.present(id) : this.state.task(id);
    if (!task || task.blockedBy.includes(blocker) === after) return;
    if (after && !this.present(blocker)) return;
    if (after && withDependents(this.state, [id]).has(blocker)) {
      this.meet(`${task.name} would be on a cycle`, "that edge is left out");
    } else this.plan.apply(change);
  }

  private setNote(change: Of<"note">): void {
    const note = change.after ?? change.before;
    if (!note || (change.after && !this.present(note.task))) return;
    const isThere = this.state.notes(note.task).some(({ id }) => id === note.id);
    if (isThere === !change.after) this.plan.apply(change);
  }

  private setLife(change: Of<"life">): void {
    const { workstream } = this.plan;
    const now = this.state.workstream.life;
    const isBeginning = change.after?.status === "live";
    if (equal(now, change.after) || isBeginning === isLive(this.state)) return;
    if (isBeginning && !equal(now, change.before)) this.requireLive();
    if (isBeginning || (equal(now, change.before) && countTasks(this.state).total === 0)) {
      this.plan.apply({ ...change, before: now });
    } else if (workstream !== SCRATCH) {
      // The first write to scratch made it only in passing.
      this.meet(`${workstream} has been used since`, "the workstream stays");
    }
  }

  private setSetting(change: Of<"setting">): void {
    const before = this.state.workstream.settings[change.id] ?? null;
    if (before === change.after) return;
    this.requireLive();
    if (before !== change.before) this.meet(`${change.id} has changed since`, "it is overwritten");
    this.plan.apply({ ...change, before });
  }

  private setConflict(change: Of<"conflict">): void {
    const before = this.state.conflicts().find(({ id }) => id === change.id) ?? null;
    if (!before !== !change.after) this.plan.apply({ ...change, before });
  }

  private present(id: string): Task | undefined {
    const task = this.state.task(id);
    if (task) return task;
    this.requireLive();
    this.meet("a task that it changed has been deleted", "that change is left out");
    return undefined;
  }

  private freeName({ id }: Task, wanted: string): string {
    const isTaken = (name: string) => (this.state.idOf(name) ?? id) !== id;
    if (!isTaken(wanted)) return wanted;
    const name = firstFreeName(fallbackName(wanted, id), isTaken);
    this.meet(`another task is now named ${wanted}`, `this one is named ${name}`);
    return name;
  }

  /** No force takes a task from an owner who is working on it. */
  private refuseIfOwned(task: Task): void {
    const { substate, owner } = task.progress;
    if (substate !== "active") return;
    throw conflictError(
      "task_owned",
      `Cannot undo: ${task.name} has since been claimed by ${owner?.name}.`,
      step("see it", "task show", fullName(this.plan, task)),
    );
  }

  private requireLive(): void {
    if (isLive(this.state)) return;
    const { workstream } = this.plan;
    const group = this.state.workstream.life?.group;
    throw conflictError(
      "torn_down",
      `Cannot undo: ${workstream} has since been torn down.`,
      group ? step("undo that first", "undo", group) : step("see how", "log", "-w", workstream),
    );
  }
}

/** These tasks, and all that wait on them at any distance. */
function withDependents(state: State, ids: readonly string[]): Set<string> {
  const reached = new Set(ids);
  for (const id of reached) for (const dependent of state.dependents(id)) reached.add(dependent);
  return reached;
}
