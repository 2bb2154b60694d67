import { phaseCode, rowsInPhase, UNLANDED } from "./graph.ts";
import { byAge, byPriority, firstRows, type RowOrder, survey } from "./ranking.ts";
import { type State, tasksById } from "./state.ts";
import {
  isClosed,
  oldestFirst,
  STATUS_OF,
  STATUSES,
  SUBSTATES,
  type Substate,
  type Task,
} from "./task.ts";

export const ALL = Number.POSITIVE_INFINITY;

/** The first few of some tasks, and how many there are. */
export interface Page {
  tasks: Task[];
  total: number;
}

function page(state: State, rows: number[], order: RowOrder, limit: number): Page {
  const ids = firstRows(rows, order, limit).map(state.graph().idAt);
  return { tasks: tasksById(state, ids), total: rows.length };
}

export function readyTasks(state: State, limit = ALL): Page {
  return page(state, survey(state.graph()).ready, byPriority(state.graph()), limit);
}

export function blockedTasks(state: State, limit = ALL): Page {
  return page(state, survey(state.graph()).blocked, byAge(state.graph()), limit);
}

/** Done tasks whose commits have not landed, oldest first. */
export function unlandedTasks(state: State, limit = ALL): Page {
  return page(state, rowsInPhase(state.graph(), UNLANDED), byAge(state.graph()), limit);
}

/** Tasks in progress, then open ones, then closed ones; oldest first within each. */
export function listTasks(
  state: State,
  filter: { substates?: readonly Substate[]; where?: (task: Task) => boolean } = {},
  limit = ALL,
): Page {
  const { substates = SUBSTATES, where } = filter;
  const graph = state.graph();
  const result: Page = { tasks: [], total: 0 };
  for (const status of STATUSES) {
    const wanted = substates.filter((substate) => STATUS_OF[substate] === status);
    const codes = [...wanted.map(phaseCode), ...(wanted.includes("done") ? [UNLANDED] : [])];
    let rows = ([] as number[]).concat(...codes.map((code) => rowsInPhase(graph, code)));
    if (where) rows = rows.filter((row) => tasksById(state, [graph.idAt(row)]).some(where));
    const part = page(state, rows, byAge(graph), limit - result.tasks.length);
    result.tasks = result.tasks.concat(part.tasks);
    result.total += part.total;
  }
  return result;
}

export function allTasks(state: State): Task[] {
  return listTasks(state).tasks.sort(oldestFirst);
}

export function countTasks(state: State) {
  const { ready, blocked, counts } = survey(state.graph());
  const count = (code: number) => counts[code] ?? 0;
  const withStatus = (status: string) =>
    SUBSTATES.reduce((sum, each, code) => sum + (STATUS_OF[each] === status ? count(code) : 0), 0);
  const open = withStatus("OPEN");
  const inProgress = withStatus("IN_PROGRESS");
  const closed = withStatus("CLOSED") + count(UNLANDED);
  return {
    total: open + inProgress + closed,
    open,
    inProgress,
    closed,
    ready: ready.length,
    blocked: blocked.length,
    triage: count(phaseCode("triage")),
    parked: count(phaseCode("parked")),
    landable: count(UNLANDED),
  };
}

export function blockersOf(state: State, task: Task): Task[] {
  return tasksById(state, task.blockedBy).sort(oldestFirst);
}

export function dependentsOf(state: State, task: Task): Task[] {
  return tasksById(state, state.dependents(task.id)).sort(oldestFirst);
}

export function openBlockers(state: State, task: Task): Task[] {
  return blockersOf(state, task).filter((blocker) => !isClosed(blocker));
}

export function isReady(state: State, task: Task): boolean {
  const isOpen = (id: string) => !tasksById(state, [id]).every(isClosed);
  return task.progress.substate === "todo" && !task.blockedBy.some(isOpen);
}

export function reviewsOf(state: State, task: Task): Task[] {
  return dependentsOf(state, task).filter((other) => other.reviews === task.id);
}
