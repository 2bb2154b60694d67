import type { WholeTask } from "./change.ts";
import { equal } from "./equal.ts";
import { withSuffix } from "./names.ts";
import type { Progress, Task } from "./task.ts";

/** What a task is called when its name is taken. Merging again gives the same name. */
export const fallbackName = (name: string, id: string): string => withSuffix(name, id.slice(-6));

/** Two clones that record one close or one landing agree. Two claims never do. */
export function sameValue(field: string, a: unknown, b: unknown): boolean {
  if (field !== "progress" || (a as Progress).substate === "active") return equal(a, b);
  const unstamped = (progress: unknown) => ({ ...(progress as Progress), stamp: "", since: 0 });
  return equal(unstamped(a), unstamped(b));
}

/** Whether a task's field still holds what our op saw there. A merge may have renamed it since. */
export function holds(task: Task, field: string, seen: unknown): boolean {
  if (sameValue(field, task[field as keyof Task], seen)) return true;
  if (field !== "name") return false;
  const [now, then] = [task.name, seen as string];
  return now === fallbackName(then, task.id) || then === fallbackName(now, task.id);
}

/** Whether deleting `now` would destroy a field, a note or an edge that is not in `seen`. */
export function holdsUnseen(now: WholeTask, seen: WholeTask): boolean {
  const { blockedBy, updatedAt: _updatedAt, ...fields } = now.task;
  const noteIds = ({ notes }: WholeTask) => notes.map(({ id }) => id);
  return (
    Object.keys(fields).some((key) => !holds(now.task, key, seen.task[key as keyof Task])) ||
    hasMore(blockedBy, seen.task.blockedBy) ||
    hasMore(now.dependents, seen.dependents) ||
    hasMore(noteIds(now), noteIds(seen))
  );
}

function hasMore(now: string[], seen: string[]): boolean {
  const known = new Set(seen);
  return now.some((id) => !known.has(id));
}
