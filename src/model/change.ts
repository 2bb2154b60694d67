import type { Draft } from "./draft.ts";
import type { Life, State } from "./state.ts";
import type { Note, Task, TaskField } from "./task.ts";

/** A task with all that goes when it goes, so that one change can delete or restore it. */
export interface WholeTask {
  task: Task;
  notes: Note[];
  dependents: string[];
}

/** A change of ours that a sync could not apply. */
export interface Conflict {
  /** `<op id>.<position of the change in that op>`, and a third part for a name or a new task's edge. */
  id: string;
  reason: string;
  /** The name of the task concerned, if there is one. */
  task: string | null;
  intent: string;
  actor: string;
  at: number;
  /** What was lost: the change, with our value in `after`. */
  change: Change;
}

interface Swap<Kind extends string, Value> {
  kind: Kind;
  before: Value;
  after: Value;
  /** When it was made, if not at the time of the op that holds it, as in a merge. */
  at?: number;
}

export type FieldChange = {
  [Field in TaskField]: Swap<"field", Task[Field]> & { id: string; field: Field };
}[TaskField];

export type Change =
  | (Swap<"task", WholeTask | null> & { id: string })
  | FieldChange
  | (Swap<"edge", boolean> & { id: string; blocker: string })
  | (Swap<"note", Note | null> & { id: string })
  | Swap<"life", Life | null>
  | (Swap<"setting", string | number | boolean | null> & { id: string })
  | (Swap<"conflict", Conflict | null> & { id: string });

export function wholeTask(state: State, task: Task): WholeTask {
  return { task, notes: state.notes(task.id), dependents: state.dependents(task.id).sort() };
}

export function invert(change: Change): Change {
  const { at: _at, before, after, ...target } = change;
  return { ...target, before: after, after: before } as Change;
}

/**
 * The one place where state changes: writing, merging, undo and rebuild all come through here.
 * It checks no rule, and passes over kinds that it does not know.
 */
export function applyChange(draft: Draft, change: Change, opTime: number): void {
  const at = change.at ?? opTime;
  switch (change.kind) {
    case "task":
      if (change.after) insertTask(draft, change.after);
      else removeTask(draft, change.id);
      break;
    case "field":
      editTask(draft, change.id, () => ({ [change.field]: change.after, updatedAt: at }));
      break;
    case "edge":
      editTask(draft, change.id, (task) => ({
        ...withEdge(task, change.blocker, change.after),
        updatedAt: at,
      }));
      break;
    case "note":
      if (change.after) draft.addNote(change.after);
      else if (change.before) draft.removeNote(change.before);
      break;
    case "life":
      draft.workstream = { ...draft.workstream, life: change.after };
      break;
    case "setting": {
      const { [change.id]: _old, ...settings } = draft.workstream.settings;
      if (change.after !== null) settings[change.id] = change.after;
      draft.workstream = { ...draft.workstream, settings };
      break;
    }
    case "conflict": {
      const others = draft.conflicts().filter(({ id }) => id !== change.id);
      draft.setConflicts(change.after ? [...others, change.after] : others);
      break;
    }
  }
}

function editTask(draft: Draft, id: string, edit: (task: Task) => Partial<Task>): void {
  const task = draft.task(id);
  if (task) draft.putTask({ ...task, ...edit(task) });
}

function withEdge(task: Task, blocker: string, present: boolean): Pick<Task, "blockedBy"> {
  const { blockedBy } = task;
  const others = blockedBy.includes(blocker) ? blockedBy.filter((id) => id !== blocker) : blockedBy;
  return { blockedBy: present ? others.concat(blocker).sort() : others };
}

function insertTask(draft: Draft, { task, notes, dependents }: WholeTask): void {
  draft.putTask(task);
  for (const note of notes) draft.addNote(note);
  for (const id of dependents) editTask(draft, id, (other) => withEdge(other, task.id, true));
}

function removeTask(draft: Draft, id: string): void {
  for (const other of draft.dependents(id)) {
    editTask(draft, other, (task) => withEdge(task, id, false));
  }
  for (const note of draft.notes(id)) draft.removeNote(note);
  draft.removeTask(id);
}
