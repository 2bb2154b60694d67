import { applyChange, type Change, type FieldChange, wholeTask } from "./change.ts";
import { step } from "./command.ts";
import { cycleThrough } from "./cycles.ts";
import { Draft } from "./draft.ts";
import { equal } from "./equal.ts";
import { conflictError, usageError } from "./errors.ts";
import { checkText } from "./limits.ts";
import { fullName, type NamedState, requireTask } from "./lookup.ts";
import { checkName, firstFreeName, slug } from "./names.ts";
import { idsAfter, type OpHeader } from "./op.ts";
import { isLive, type Life, type State } from "./state.ts";
import { type Note, type Progress, TASK_FIELDS, type Task, type TaskField } from "./task.ts";
import { someOf } from "./text.ts";

export type OpIdentity = Pick<OpHeader, "id" | "group" | "actor" | "clone" | "at">;
export type TaskFields = Partial<Pick<Task, Exclude<TaskField, "progress">>>;
export type ProgressFields = Partial<Omit<Progress, "stamp">>;
export type NewNote = Pick<Note, "content"> & Partial<Pick<Note, "author" | "kind" | "createdAt">>;

export interface NewTask extends TaskFields, Partial<Pick<Task, "createdAt" | "updatedAt">> {
  /** One that was reserved with `nextId`. */
  id?: string;
  title: string;
  /** Ids of tasks that exist. */
  blockedBy?: string[];
  progress?: ProgressFields;
  notes?: NewNote[];
}

/** One op in the making. Each method checks its rules, then records and applies its changes. */
export class Plan implements NamedState {
  readonly state: Draft;
  readonly changes: Change[] = [];
  /** The op's line in the log. An op with neither changes nor a `line` is not written. */
  summary = "";
  line: Pick<OpHeader, "text" | "kind"> | undefined;
  readonly nextId: () => string;

  constructor(
    readonly workstream: string,
    base: State,
    readonly op: OpIdentity,
  ) {
    this.state = new Draft(base);
    this.nextId = idsAfter(op.id);
  }

  apply(change: Change): void {
    applyChange(this.state, change, this.op.at);
    this.changes.push(change);
  }

  require(name: string): Task {
    return requireTask(this, name);
  }

  /** The task as it stands after the changes so far. */
  current(task: Task): Task {
    return this.state.task(task.id) ?? task;
  }

  /** Makes the workstream, or makes it again. False if it is live already. */
  begin(): boolean {
    if (isLive(this.state)) return false;
    this.setLife("live", (this.state.workstream.life?.generation ?? 0) + 1);
    return true;
  }

  setLife(status: Life["status"], generation: number): void {
    const after = { generation, status, since: this.op.at, group: this.op.group };
    this.apply({ kind: "life", before: this.state.workstream.life, after });
  }

  add(input: NewTask): Task {
    const { id: stamp, at } = this.op;
    const { substate = "todo", owner = null, since = at, imported } = input.progress ?? {};
    const { work = null, judged = null, branch = null, landed = null } = input.progress ?? {};
    const task: Task = {
      id: input.id ?? this.nextId(),
      name: input.name ?? firstFreeName(slug(input.title), (name) => !!this.state.idOf(name)),
      title: input.title,
      impact: input.impact ?? 50,
      effortDays: input.effortDays ?? 1,
      files: input.files ?? [],
      labels: input.labels ?? [],
      reviews: input.reviews ?? null,
      umbrella: input.umbrella ?? false,
      blockedBy: [...new Set(input.blockedBy)].sort(),
      progress: { substate, owner, work, judged, branch, landed, stamp, since },
      createdAt: input.createdAt ?? at,
      updatedAt: input.updatedAt ?? at,
    };
    if (imported) task.progress.imported = imported;
    this.checkFields(task);
    const notes = (input.notes ?? []).map((note) => this.newNote(task, note));
    this.apply({ kind: "task", id: task.id, before: null, after: { task, notes, dependents: [] } });
    return task;
  }

  update(task: Task, fields: TaskFields & { progress?: Progress }): Task {
    const old = this.current(task);
    for (const field of TASK_FIELDS) {
      const after = fields[field];
      if (after === undefined || equal(old[field], after)) continue;
      this.checkFields({ ...old, [field]: after });
      this.apply({ kind: "field", id: task.id, field, before: old[field], after } as FieldChange);
    }
    return this.current(task);
  }

  /** Sets part of the task's progress, and stamps the whole of it with this op. */
  advance(task: Task, fields: ProgressFields): Task {
    const { id: stamp, at: since } = this.op;
    const { imported: _outdated, ...old } = this.current(task).progress;
    const progress = { ...old, since, ...fields, stamp };
    return this.update(task, { progress });
  }

  remove(task: Task): void {
    const before = wholeTask(this.state, this.current(task));
    this.apply({ kind: "task", id: task.id, before, after: null });
  }

  block(task: Task, blocker: Task): Task {
    if (this.current(task).blockedBy.includes(blocker.id)) return this.current(task);
    const cycle = cycleThrough(this.state, task.id, blocker.id);
    if (cycle) {
      const names = cycle.map((id) => this.state.task(id)?.name ?? id);
      const path = names.length > 40 ? `${someOf(names, 40)}` : names.join(" -> ");
      throw conflictError(
        "cycle",
        `That would make a cycle, each task waiting on the next: ${path}.`,
        step("see what the blocker waits on", "task tree", fullName(this, blocker)),
      );
    }
    this.apply({ kind: "edge", id: task.id, blocker: blocker.id, before: false, after: true });
    return this.current(task);
  }

  unblock(task: Task, blocker: Task): Task {
    if (!this.current(task).blockedBy.includes(blocker.id)) return this.current(task);
    if (task.reviews === blocker.id) {
      throw conflictError(
        "review_edge",
        `${task.name} reviews ${blocker.name}, so it always waits on it.`,
        step("drop the review", "task delete", fullName(this, task)),
      );
    }
    this.apply({ kind: "edge", id: task.id, blocker: blocker.id, before: true, after: false });
    return this.current(task);
  }

  note(task: Task, input: NewNote): Note {
    const note = this.newNote(task, input);
    this.apply({ kind: "note", id: note.id, before: null, after: note });
    return note;
  }

  private newNote(task: Task, { content, author, kind, createdAt }: NewNote): Note {
    return {
      id: this.nextId(),
      task: task.id,
      author: author ?? this.op.actor,
      content: checkText("note", content),
      ...(kind && { kind }),
      createdAt: createdAt ?? this.op.at,
    };
  }

  private checkFields({ id, name, title, impact, effortDays }: Task): void {
    checkText("title", title);
    checkName("task", name);
    if (!Number.isInteger(impact) || impact < 1 || impact > 100) {
      throw usageError("bad_impact", `Impact must be a whole number from 1 to 100; got ${impact}.`);
    }
    if (!(effortDays >= MIN_EFFORT && effortDays <= MAX_EFFORT)) {
      throw usageError(
        "bad_effort",
        `Effort must be from ${MIN_EFFORT} to ${MAX_EFFORT} days; got ${effortDays}.`,
      );
    }
    if ((this.state.idOf(name) ?? id) !== id) {
      throw conflictError(
        "task_exists",
        `Task ${name} already exists in workstream ${this.workstream}.`,
        step("see it", "task show", fullName(this, { name })),
      );
    }
  }
}

const MIN_EFFORT = 0.0001;
const MAX_EFFORT = 100_000;
