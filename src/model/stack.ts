import { dependencyOrder } from "./cycles.ts";
import { blockersOf, dependentsOf } from "./queries.ts";
import { type State, tasksById } from "./state.ts";
import { type Task, unlandedWork, type Work } from "./task.ts";

export interface Layer {
  task: Task;
  work: Work;
}

/**
 * The unlanded work that a task starts from, each piece after what it needs: that of its done
 * blockers, however far down, and for a finding, the work that its review is about.
 */
export function layersUnder(state: State, task: Task): Layer[] {
  const doneIds = (tasks: Task[]) =>
    tasks
      .filter(({ progress }) => progress.substate === "done" && !progress.landed)
      .map(({ id }) => id);
  const needs = (above: Task) => {
    const footings = above.progress.work?.builtOn.map((footing) => footing.task) ?? [];
    return doneIds([...tasksById(state, footings), ...blockersOf(state, above)]);
  };

  const reviewed = dependentsOf(state, task).flatMap(({ reviews }) => reviews ?? []);
  const roots = doneIds([...blockersOf(state, task), ...tasksById(state, reviewed)]);
  const order = dependencyOrder(roots, (id) => tasksById(state, [id]).flatMap(needs));
  return tasksById(state, order).flatMap((under) => {
    const work = unlandedWork(under);
    return work && under.id !== task.id ? [{ task: under, work }] : [];
  });
}
