import { ID_LENGTH, type Task } from "./task.ts";

/** Past this, a task's blockers are read only if they are asked for. An umbrella has thousands. */
export const MANY_BLOCKERS = 50;
const ID = /.{16}/g;

const packedIds = new WeakMap<Task, string>();

/** A task as JSON. Many ids go in one string, which parses ten times as fast. */
export function taskToJson(task: Task): string {
  const isWide = task.blockedBy.length > MANY_BLOCKERS;
  return JSON.stringify(isWide ? { ...task, blockedBy: task.blockedBy.join("") } : task);
}

export function taskFromJson(json: string): Task {
  const task = JSON.parse(json);
  const packed = task.blockedBy;
  if (typeof packed !== "string") return task;
  let ids: string[] | undefined;
  packedIds.set(task, packed);
  return Object.defineProperty(task, "blockedBy", { get: () => (ids ??= packed.match(ID) ?? []) });
}

export function blockerCount(task: Task): number {
  const packed = packedIds.get(task);
  return packed ? packed.length / ID_LENGTH : task.blockedBy.length;
}

export function firstBlockers(task: Task, count: number): string[] {
  const packed = packedIds.get(task)?.slice(0, count * ID_LENGTH);
  return packed?.match(ID) ?? task.blockedBy.slice(0, count);
}

/** The blockers that a task has gained. Undefined if it had few or none, or has lost any. */
export function blockersAdded(old: Task | undefined, now: Task): string[] | undefined {
  if (!old || blockerCount(old) <= MANY_BLOCKERS) return undefined;
  const [had, added]: [string[], string[]] = [old.blockedBy, []];
  let kept = 0;
  // Both lists are sorted.
  for (const id of now.blockedBy) {
    if (id === had[kept]) kept++;
    else added.push(id);
  }
  return kept === had.length ? added : undefined;
}
