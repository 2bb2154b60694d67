import { type Change, type FieldChange, type WholeTask, wholeTask } from "./change.ts";
import { cycleThrough } from "./cycles.ts";
import { firstFreeName } from "./names.ts";
import { isMadeBy, type Op } from "./op.ts";
import type { Plan } from "./plan.ts";
import { fallbackName, holds, holdsUnseen, sameValue } from "./replay-values.ts";
import type { State } from "./state.ts";
import { phaseOf, type Task } from "./task.ts";
import { oneLine } from "./text.ts";

type Of<Kind extends Change["kind"]> = Extract<Change, { kind: Kind }>;

/** What keeps our undo of a delete from bringing back a task that they deleted too. */
export interface Deletions {
  /** The last name of each, by id. */
  theirs: Map<string, string | undefined>;
  /** The conflict ids of an earlier merge, whose reasons may lie behind both tips by now. */
  upheld: ReadonlySet<string>;
  /** It still knows the names of the tasks that they deleted. */
  ourState: State;
}

const DELETED = "the task was deleted";

/** One change of ours, meeting their state. */
export class ChangeReplay {
  readonly change: Change;
  private readonly conflictId: string;

  constructor(
    private readonly plan: Plan,
    private readonly op: Op,
    position: number,
    private readonly deletions: Deletions,
  ) {
    this.change = op.changes[position] as Change;
    this.conflictId = `${op.id}.${position}`;
  }

  run(): void {
    const { change } = this;
    if (change.kind === "task" && change.after) this.insert(change.after);
    else if (change.kind === "task") this.remove(change);
    else if (change.kind === "field") this.setField(change);
    else if (change.kind === "edge") this.setEdge(change);
    else if (change.kind === "note") this.setNote(change);
    else if (change.kind === "setting") this.setSetting(change);
    else if (change.kind === "conflict") this.setConflict(change);
    else this.take(change);
  }

  take(change: Change): void {
    this.plan.apply({ ...change, at: change.at ?? this.op.at });
  }

  /** Records that the change did not apply, unless all it did was remove something. */
  refuse(cause: string, change = this.change, id = this.conflictId): void {
    if (change.kind !== "field" && change.kind !== "setting" && !change.after) return;
    const name = this.taskName(change);
    const subject = name ? `${name}: the ${nounFor(change)}` : `The ${nounFor(change)}`;
    this.lose(`${subject} did not apply: ${cause}.`, change, id);
  }

  lose(reason: string, change = this.change, id = this.conflictId): void {
    const { intent, actor, at } = this.op;
    const task = this.taskName(change);
    const after = { id, reason: oneLine(reason, 400), task, intent, actor, at, change };
    this.plan.apply({ kind: "conflict", id, before: null, after });
  }

  private insert({ task, notes, dependents }: WholeTask): void {
    const { state } = this.plan;
    if (state.task(task.id)) return;
    const { theirs, upheld } = this.deletions;
    const isUndo = !isMadeBy(this.op.id, task.id);
    if (isUndo && (theirs.has(task.id) || upheld.has(this.conflictId))) {
      this.refuse("it was deleted in another clone too");
      return;
    }
    // It has no dependents yet, so none of these edges can close a cycle.
    const blockedBy = task.blockedBy.filter((id) => state.task(id));
    const name = this.freeName(task, task.name);
    const after = { task: { ...task, name, blockedBy }, notes, dependents: [] };
    this.take({ kind: "task", id: task.id, before: null, after });
    this.reportRename(task, task.name, name);

    const edge = (id: string, blocker: string, other: string, at?: number) =>
      this.setEdge(
        { kind: "edge", id, blocker, before: false, after: true, ...(at && { at }) },
        `${this.conflictId}.${other}`,
      );
    for (const id of task.blockedBy) edge(task.id, id, id);
    for (const id of dependents) edge(id, task.id, id, state.task(id)?.updatedAt);
  }

  private remove(change: Of<"task">): void {
    const task = this.plan.state.task(change.id);
    if (!task) {
      this.deletions.theirs.set(change.id, change.before?.task.name);
      return;
    }
    const before = wholeTask(this.plan.state, task);
    if (change.before && !holdsUnseen(before, change.before)) this.take({ ...change, before });
    else this.lose(`${task.name}: the delete did not apply: the task changed meanwhile.`);
  }

  private setField(change: FieldChange): void {
    const task = this.plan.state.task(change.id);
    if (!task) {
      this.refuse(DELETED);
      return;
    }
    const before = task[change.field];
    if (sameValue(change.field, before, change.after)) return;
    if (!holds(task, change.field, change.before)) {
      this.refuse(standingValue(task, change.field));
    } else if (change.field === "name") {
      const after = this.freeName(task, change.after);
      if (after !== before) this.take({ ...change, before: task.name, after });
      this.reportRename(task, change.after, after);
    } else {
      this.take({ ...change, before } as FieldChange);
    }
  }

  private setEdge(change: Of<"edge">, conflictId = this.conflictId): void {
    const { state } = this.plan;
    const [task, blocker] = [state.task(change.id), state.task(change.blocker)];
    if ((task?.blockedBy.includes(change.blocker) ?? false) === change.after) return;
    if (change.after && !(task && blocker)) {
      this.refuse(task ? "the blocker was deleted" : DELETED, change, conflictId);
    } else if (change.after && cycleThrough(state, change.id, change.blocker)) {
      this.refuse(`waiting on ${blocker?.name} would make a cycle`, change, conflictId);
    } else {
      this.take(change);
    }
  }

  private setNote(change: Of<"note">): void {
    const { state } = this.plan;
    const note = change.after ?? change.before;
    if (!note) return;
    const isThere = state.notes(note.task).some(({ id }) => id === note.id);
    if (!state.task(note.task)) this.refuse(DELETED);
    else if (isThere !== (change.after !== null)) this.take(change);
  }

  private setSetting(change: Of<"setting">): void {
    const now = this.plan.state.workstream.settings[change.id] ?? null;
    if (now === change.after) return;
    if (now === change.before) this.take(change);
    else this.refuse(`${change.id} is ${JSON.stringify(now)}`);
  }

  private setConflict(change: Of<"conflict">): void {
    const before = this.plan.state.conflicts().find(({ id }) => id === change.id) ?? null;
    if (!before !== !change.after) this.take({ ...change, before });
  }

  private freeName({ id }: Task, wanted: string): string {
    const isTaken = (name: string) => (this.plan.state.idOf(name) ?? id) !== id;
    return isTaken(wanted) ? firstFreeName(fallbackName(wanted, id), isTaken) : wanted;
  }

  private reportRename({ id }: Task, wanted: string, given: string): void {
    if (given === wanted) return;
    this.lose(
      `${given}: another task took the name ${wanted} first, so this one was renamed.`,
      { kind: "field", id, field: "name", before: given, after: wanted },
      `${this.conflictId}.name`,
    );
  }

  private taskName(change: Change): string | null {
    const id = change.kind === "note" ? change.after?.task : "id" in change && change.id;
    const carried = change.kind === "task" ? (change.after ?? change.before)?.task.name : undefined;
    if (!id) return null;
    const { theirs, ourState } = this.deletions;
    const name = this.plan.state.task(id)?.name ?? carried ?? ourState.task(id)?.name;
    return name ?? theirs.get(id) ?? null;
  }
}

function nounFor(change: Change): string {
  if (change.kind === "life") return "init";
  if (change.kind !== "field") return `new ${change.kind}`;
  if (change.field !== "progress") return `new ${change.field}`;
  const { substate, owner, landed } = change.after;
  if (substate === "active") return `claim for ${owner?.name}`;
  return landed ? "landing" : `move to ${substate}`;
}

function standingValue(task: Task, field: FieldChange["field"]): string {
  if (field !== "progress") return `it is ${oneLine(JSON.stringify(task[field]) ?? "unset", 80)}`;
  const { substate, owner } = task.progress;
  return substate === "active" ? `${owner?.name} owns it` : `it is ${phaseOf(task)}`;
}
