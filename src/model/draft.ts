import type { Conflict } from "./change.ts";
import { type Graph, rowIn } from "./graph.ts";
import { patchGraph } from "./patch-graph.ts";
import { SEARCHED, type Searched } from "./search.ts";
import type { State, WorkstreamRecord } from "./state.ts";
import { type Note, oldestFirst, type Task } from "./task.ts";
import { compareText } from "./text.ts";

/** How a draft differs from its base, as plain data. */
export interface Delta {
  workstream?: WorkstreamRecord;
  conflicts?: Conflict[];
  /** Null is a deleted task. */
  tasks: [id: string, task: Task | null][];
  addedNotes: Note[];
  removedNotes: NoteKey[];
}

type NoteKey = Pick<Note, "id" | "task">;

/** A state laid over another, which it never changes. */
export class Draft implements State {
  workstream: WorkstreamRecord;
  private changedConflicts: Conflict[] | undefined;
  private readonly tasks = new Map<string, Task | null>();
  private readonly names = new Map<string, string>();
  /** The edges of changed tasks only, by blocker. Made on first use, which an import never makes. */
  private blocks: Map<string, Set<string>> | undefined;
  private readonly addedNotes = new Map<string, Map<string, Note>>();
  private readonly removedNotes = new Map<string, Set<string>>();
  private patchedGraph: Graph | undefined;

  constructor(
    readonly base: State,
    ...deltas: Delta[]
  ) {
    this.workstream = base.workstream;
    for (const delta of deltas) this.absorb(delta);
  }

  /** Null is a deleted task. */
  get changedTasks(): ReadonlyMap<string, Task | null> {
    return this.tasks;
  }

  conflicts(): Conflict[] {
    return this.changedConflicts ?? this.base.conflicts();
  }

  task(id: string): Task | undefined {
    const changed = this.tasks.get(id);
    return changed === undefined ? this.base.task(id) : (changed ?? undefined);
  }

  idOf(name: string): string | undefined {
    const changed = this.names.get(name);
    if (changed) return changed;
    const id = this.base.idOf(name);
    return id === undefined || this.tasks.has(id) ? undefined : id;
  }

  namesAt(rows: readonly number[]): string[] {
    const names = this.base.namesAt(rows);
    if (this.tasks.size === 0) return names;
    const { rowOf } = this.graph();
    const changed = new Map([...this.names].map(([name, id]) => [rowOf(id), name]));
    return rows.map((row, i) => changed.get(row) ?? names[i] ?? "");
  }

  rowsWith(text: Searched, part: string): number[] {
    const graph = this.graph();
    const changed = new Set([...this.tasks.keys()].map(graph.rowOf));
    const rows = this.base.rowsWith(text, part).filter((row) => !changed.has(row));
    for (const [id, task] of this.tasks) {
      if (task && SEARCHED[text](task).includes(part)) rows.push(rowIn(graph, id));
    }
    return rows;
  }

  dependents(id: string): string[] {
    if (!this.blocks) {
      this.blocks = new Map();
      for (const task of this.tasks.values()) if (task) this.addEdges(task);
    }
    const unchanged = this.base.dependents(id).filter((other) => !this.tasks.has(other));
    return [...unchanged, ...(this.blocks.get(id) ?? [])];
  }

  notes(id: string, last = Number.POSITIVE_INFINITY): Note[] {
    const removed = this.removedNotes.get(id);
    if (!removed && !this.addedNotes.has(id)) return this.base.notes(id, last);
    const kept = this.base.notes(id, last + (removed?.size ?? 0));
    const notes = kept
      .filter((note) => !removed?.has(note.id))
      .concat([...(this.addedNotes.get(id)?.values() ?? [])])
      .sort(oldestFirst);
    return notes.slice(Math.max(0, notes.length - last));
  }

  noteCount(id: string): number {
    const added = this.addedNotes.get(id)?.size ?? 0;
    return this.base.noteCount(id) + added - (this.removedNotes.get(id)?.size ?? 0);
  }

  graph(): Graph {
    this.patchedGraph ??= patchGraph(this.base, this.tasks);
    return this.patchedGraph;
  }

  setConflicts(conflicts: Conflict[]): void {
    this.changedConflicts = conflicts.toSorted((a, b) => a.at - b.at || compareText(a.id, b.id));
  }

  putTask(task: Task): void {
    this.forget(task.id);
    this.tasks.set(task.id, task);
    this.names.set(task.name, task.id);
    this.addEdges(task);
  }

  removeTask(id: string): void {
    this.forget(id);
    this.tasks.set(id, null);
  }

  /** The note must not be there already. */
  addNote(note: Note): void {
    entry(this.addedNotes, note.task, Map<string, Note>).set(note.id, note);
  }

  /** The note must be there. */
  removeNote({ id, task }: NoteKey): void {
    if (!this.addedNotes.get(task)?.delete(id)) entry(this.removedNotes, task, Set<string>).add(id);
  }

  delta(): Delta {
    return {
      workstream: this.workstream === this.base.workstream ? undefined : this.workstream,
      conflicts: this.changedConflicts,
      tasks: [...this.tasks],
      addedNotes: [...this.addedNotes.values()].flatMap((notes) => [...notes.values()]),
      removedNotes: [...this.removedNotes].flatMap(([task, ids]) =>
        [...ids].map((id) => ({ id, task })),
      ),
    };
  }

  private addEdges({ id, blockedBy }: Task): void {
    if (!this.blocks) return;
    for (const blocker of blockedBy) entry(this.blocks, blocker, Set<string>).add(id);
  }

  /** Drops what was worked out from this task. */
  private forget(id: string): void {
    const old = this.tasks.get(id);
    if (old && this.names.get(old.name) === id) this.names.delete(old.name);
    for (const blocker of old?.blockedBy ?? []) this.blocks?.get(blocker)?.delete(id);
    this.patchedGraph = undefined;
  }

  private absorb(delta: Delta): void {
    this.workstream = delta.workstream ?? this.workstream;
    this.changedConflicts = delta.conflicts ?? this.changedConflicts;
    for (const [id, task] of delta.tasks) {
      if (task) this.putTask(task);
      else this.removeTask(id);
    }
    for (const note of delta.removedNotes) this.removeNote(note);
    for (const note of delta.addedNotes) this.addNote(note);
  }
}

function entry<Value>(map: Map<string, Value>, key: string, Empty: new () => Value): Value {
  const value = map.get(key) ?? new Empty();
  map.set(key, value);
  return value;
}
