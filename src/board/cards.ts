import { criticalPath } from "../model/critical-path.ts";
import { frontOf, surroundingsOf } from "../model/fold.ts";
import {
  blockedTasks,
  countTasks,
  finishedTasks,
  isReady,
  listTasks,
  type Page,
  readyTasks,
  unlandedTasks,
} from "../model/queries.ts";
import { type State, taskNamed, tasksById } from "../model/state.ts";
import { commitsShown, isClosed, type Task, unlandedWork } from "../model/task.ts";

const FOUND = 50;

function stageOf(state: State, task: Task) {
  const { substate } = task.progress;
  if (substate === "active") return "running";
  if (substate === "todo") return isReady(state, task) ? "ready" : "blocked";
  if (unlandedWork(task)) return "queued";
  return substate === "done" && commitsShown(task).landed ? "landed" : substate;
}

/** As much of a task as a node or a row shows. */
export function cardOf(state: State, task: Task) {
  const { name, title, progress } = task;
  return { name, title, stage: stageOf(state, task), owner: progress.owner?.name ?? null };
}

export type Card = ReturnType<typeof cardOf>;

export function graphOf(state: State, around: string | null) {
  const path = criticalPath(state);
  const places = new Map(path.ids.map((id, i) => [id, i]));
  const centre = around ? taskNamed(state, around) : undefined;
  const tasks = centre ? surroundingsOf(state, centre) : frontOf(state, path.ids);
  const names = new Map(tasks.map(({ id, name }) => [id, name]));
  const folded = (ids: string[]) => ids.filter((id) => !names.has(id)).length;
  return {
    counts: { ...countTasks(state), conflicts: state.conflicts().length },
    around: centre?.name ?? null,
    finishedDrawn: tasks.filter(isClosed).length,
    path: { length: path.ids.length, days: path.days },
    nodes: tasks.map((task) => ({
      ...cardOf(state, task),
      critical: places.has(task.id),
      foldedBefore: folded(task.blockedBy),
      foldedAfter: folded(state.dependents(task.id)),
    })),
    edges: tasks.flatMap(({ id, name, blockedBy }) =>
      blockedBy.flatMap((blocker) => {
        const from = names.get(blocker);
        const critical = places.get(blocker) === (places.get(id) ?? 0) - 1;
        return from ? { from, to: name, critical } : [];
      }),
    ),
  };
}

const LISTS = new Map<string, (state: State, limit: number) => Page>([
  [
    "is:critical",
    (state, limit) => {
      const { ids } = criticalPath(state);
      return { tasks: tasksById(state, ids.slice(0, limit)), total: ids.length };
    },
  ],
  ["is:ready", readyTasks],
  ["is:blocked", blockedTasks],
  ["is:unlanded", unlandedTasks],
  ["is:running", (state, limit) => listTasks(state, { substates: ["active"] }, limit)],
  ["is:triage", (state, limit) => listTasks(state, { substates: ["triage"] }, limit)],
  ["is:parked", (state, limit) => listTasks(state, { substates: ["parked"] }, limit)],
  ["is:finished", finishedTasks],
]);

/** The tasks whose name, title, owner and labels hold every word. One word may pick a list. */
export function search(state: State, query: string) {
  const all = query.toLowerCase().split(/\s+/).filter(Boolean);
  const words = all.filter((word) => !LISTS.has(word));
  const list = LISTS.get(all.find((word) => LISTS.has(word)) ?? "");
  const source = (limit: number) => list?.(state, limit) ?? listTasks(state, {}, limit);
  const matches = ({ name, title, labels, progress }: Task) => {
    const text = [name, title, progress.owner?.name, ...labels].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const isNamed = ({ name }: Task) => Number(words.includes(name));

  let { tasks, total } = source(words.length > 0 ? Number.POSITIVE_INFINITY : FOUND);
  if (words.length > 0) {
    tasks = tasks.filter(matches).sort((a, b) => isNamed(b) - isNamed(a));
    total = tasks.length;
  }
  return { query, total, cards: tasks.slice(0, FOUND).map((task) => cardOf(state, task)) };
}
