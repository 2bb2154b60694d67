import { equal } from "./equal.ts";
import { allTasks, countTasks } from "./queries.ts";
import type { State } from "./state.ts";

/** The first thing that `actual` gets wrong, in words. Undefined if the states are the same. */
export function firstDifference(expected: State, actual: State): string | undefined {
  if (!equal(expected.workstream, actual.workstream)) return "the workstream's record differs";
  if (!equal(expected.conflicts(), actual.conflicts())) return "the conflict records differ";
  for (const task of allTasks(expected)) {
    const { id, name } = task;
    if (actual.idOf(name) !== id) return `task ${name} is missing`;
    if (!equal(task, actual.task(id))) return `task ${name} differs`;
    if (!equal(expected.notes(id), actual.notes(id))) return `the notes of ${name} differ`;
    if (!equal(expected.dependents(id).sort(), actual.dependents(id).sort())) {
      return `the tasks that ${name} blocks differ`;
    }
  }
  if (equal(countTasks(expected), countTasks(actual))) return undefined;
  const extra = allTasks(actual).find(({ id }) => !expected.task(id));
  return extra ? `task ${extra.name} should not be there` : "the counts of tasks differ";
}
