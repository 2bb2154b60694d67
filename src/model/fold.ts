import { allTasks, countTasks, listTasks, readyTasks, unlandedTasks } from "./queries.ts";
import { type State, tasksById } from "./state.ts";
import { isClosed, oldestFirst, type Task } from "./task.ts";

/** As many tasks as one picture can show. */
export const DRAWN = 36;
const PATH_DRAWN = 5;
const READY_DRAWN = 4;
/** Of one task's blockers or dependents, so that a hub does not crowd out all else. */
const NEIGHBOURS_DRAWN = 2;

class Chosen {
  readonly tasks = new Map<string, Task>();

  add(tasks: readonly Task[]): void {
    for (const task of tasks) if (this.tasks.size < DRAWN) this.tasks.set(task.id, task);
  }

  /** In an order that does not change as work goes on, which keeps the picture still. */
  list(): Task[] {
    return [...this.tasks.values()].sort(oldestFirst);
  }
}

const openFirst = (a: Task, b: Task) => +isClosed(a) - +isClosed(b) || oldestFirst(a, b);

/** The tasks to draw: all of a small plan; of a large one, those where the work is now. */
export function frontOf(state: State, criticalIds: readonly string[]): Task[] {
  if (countTasks(state).total <= DRAWN) return allTasks(state);
  const chosen = new Chosen();

  chosen.add(listTasks(state, { substates: ["active"] }, DRAWN / 2).tasks);
  chosen.add(unlandedTasks(state, DRAWN / 4).tasks);
  chosen.add(readyTasks(state, READY_DRAWN).tasks);
  const atHand = [...chosen.tasks.keys()];
  chosen.add(tasksById(state, criticalIds.slice(0, PATH_DRAWN)));
  for (const id of atHand) {
    const waiting = tasksById(state, state.dependents(id)).filter((task) => !isClosed(task));
    chosen.add(waiting.sort(oldestFirst).slice(0, NEIGHBOURS_DRAWN));
  }
  chosen.add(readyTasks(state, DRAWN).tasks);
  chosen.add(listTasks(state, { substates: ["todo", "triage", "parked"] }, DRAWN).tasks);
  return chosen.list();
}

/** A task, with what it waits on and what waits on it, nearest first. */
export function surroundingsOf(state: State, centre: Task): Task[] {
  const chosen = new Chosen();
  chosen.add([centre]);
  const unseen = (ids: string[]) =>
    tasksById(state, [...new Set(ids)])
      .filter(({ id }) => !chosen.tasks.has(id))
      .sort(openFirst)
      .slice(0, DRAWN / 3);
  let [before, after] = [[centre], [centre]];
  while (before.length + after.length > 0 && chosen.tasks.size < DRAWN) {
    before = unseen(before.flatMap(({ blockedBy }) => blockedBy));
    after = unseen(after.flatMap(({ id }) => state.dependents(id)));
    chosen.add([...before, ...after]);
  }
  return chosen.list();
}
