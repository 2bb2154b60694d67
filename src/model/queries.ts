import {
  blockerRows,
  dependentsIn,
  type Graph,
  type Phase,
  phaseCode,
  phasesOf,
  rowIn,
} from "./graph.ts";
import { bestRows, oldestFirstRows, oldestRows } from "./ranking.ts";
import { soughtBy, type TaskFilter } from "./search.ts";
import { type State, tasksById } from "./state.ts";
import {
  isClosed,
  OUTCOMES,
  oldestFirst,
  STATUS_OF,
  STATUSES,
  type Status,
  SUBSTATES,
  type Substate,
  type Task,
} from "./task.ts";
import { blockerCount, firstBlockers, MANY_BLOCKERS } from "./wide-task.ts";

export const ALL = Number.POSITIVE_INFINITY;

/** The first few of some tasks, and how many there are. */
export interface Page {
  tasks: Task[];
  total: number;
}

function countIn(state: State, phases: readonly Phase[]): number {
  const { counts } = state.graph();
  return phases.reduce((sum, phase) => sum + (counts[phaseCode(phase)] ?? 0), 0);
}

function tasksAt(state: State, rows: number[]): Task[] {
  const { idAt } = state.graph();
  return rows.map((row) => state.task(idAt(row))).filter((task) => task !== undefined);
}

function oldest(state: State, phases: readonly Phase[], limit: number): Page {
  const rows = limit > 0 ? oldestRows(state.graph(), phases, limit) : [];
  return { tasks: tasksAt(state, rows), total: countIn(state, phases) };
}

export function readyTasks(state: State, limit = ALL): Page {
  return { tasks: tasksAt(state, bestRows(state.graph(), limit)), total: countIn(state, ["todo"]) };
}

export const blockedTasks = (state: State, limit = ALL): Page => oldest(state, ["blocked"], limit);

/** Done tasks whose commits have not landed, oldest first. */
export const unlandedTasks = (state: State, limit = ALL): Page =>
  oldest(state, ["unlanded"], limit);

/** Closed tasks with nothing left to land, oldest first. */
export const finishedTasks = (state: State, limit = ALL): Page => oldest(state, OUTCOMES, limit);

/** Tasks with commits that they may yet land, or start their next attempt from. In no order. */
export function tasksWithAttempts(state: State): Task[] {
  const flags = state.graph().column("hasAttempt");
  const rows: number[] = [];
  for (let row = flags.indexOf(1); row >= 0; row = flags.indexOf(1, row + 1)) rows.push(row);
  return tasksAt(state, rows);
}

function phasesWith(status: Status, substates: readonly Substate[] = SUBSTATES): Phase[] {
  return substates.filter((substate) => STATUS_OF[substate] === status).flatMap(phasesOf);
}

/** Tasks in progress, then open ones, then closed ones; oldest first within each. */
export function listTasks(
  state: State,
  { substates, ...filter }: TaskFilter & { substates?: readonly Substate[] } = {},
  limit = ALL,
): Page {
  const [found, ...others] = soughtBy(filter).map((sought) => state.rowsWith(...sought));
  const matches = others.reduce(shared, found ?? []);
  const result: Page = { tasks: [], total: 0 };
  for (const phases of STATUSES.map((status) => phasesWith(status, substates))) {
    const room = limit - result.tasks.length;
    const part = found ? oldestAmong(state, matches, phases, room) : oldest(state, phases, room);
    result.tasks = result.tasks.concat(part.tasks);
    result.total += part.total;
  }
  return result;
}

function shared(rows: number[], others: number[]): number[] {
  const kept = new Set(others);
  return rows.filter((row) => kept.has(row));
}

function oldestAmong(state: State, rows: number[], phases: readonly Phase[], limit: number): Page {
  const [graph, codes] = [state.graph(), phases.map(phaseCode)];
  const phase = graph.column("phase");
  const among = countIn(state, phases) ? rows.filter((row) => codes.includes(phase[row] ?? 0)) : [];
  const first = limit > 0 ? oldestFirstRows(graph, among, limit) : [];
  return { tasks: tasksAt(state, first), total: among.length };
}

export function allTasks(state: State): Task[] {
  return oldest(state, SUBSTATES.flatMap(phasesOf), ALL).tasks;
}

export function countTasks(state: State) {
  const open = countIn(state, phasesWith("OPEN"));
  const inProgress = countIn(state, phasesWith("IN_PROGRESS"));
  const closed = countIn(state, phasesWith("CLOSED"));
  return {
    total: open + inProgress + closed,
    open,
    inProgress,
    closed,
    ready: countIn(state, ["todo"]),
    blocked: countIn(state, ["blocked"]),
    triage: countIn(state, ["triage"]),
    parked: countIn(state, ["parked"]),
    landable: countIn(state, ["unlanded"]),
  };
}

export function blockersOf(state: State, task: Task): Task[] {
  return tasksById(state, task.blockedBy).sort(oldestFirst);
}

/** Decoding one task costs as much as looking at this many rows of the graph. */
const ROWS_PER_TASK = 100;
const knownNames = new WeakMap<Graph, WeakMap<Task, string[]>>();

/** The names of `limit` blockers, oldest first. For an umbrella over much of the plan, no task is decoded. */
export function blockerNames(state: State, task: Task, limit = ALL): string[] {
  const count = blockerCount(task);
  const isWide = count > MANY_BLOCKERS && count <= limit && state.task(task.id) === task;
  const graph = isWide ? state.graph() : undefined;
  if (!graph || count * ROWS_PER_TASK < graph.rows) {
    const blockers = tasksById(state, firstBlockers(task, limit));
    return blockers.sort(oldestFirst).map(({ name }) => name);
  }
  const known = knownNames.get(graph) ?? new WeakMap<Task, string[]>();
  const names = known.get(task) ?? state.namesAt(oldestBlockerRows(graph, task, ALL));
  knownNames.set(graph, known.set(task, names));
  return names;
}

/** The first few of `blockersOf`. */
export function oldestBlockers(state: State, task: Task, limit: number): Page {
  const total = blockerCount(task);
  if (total <= MANY_BLOCKERS) return { tasks: blockersOf(state, task).slice(0, limit), total };
  return { tasks: tasksAt(state, oldestBlockerRows(state.graph(), task, limit)), total };
}

function oldestBlockerRows(graph: Graph, task: Task, limit: number): number[] {
  const rows = blockerRows(graph, rowIn(graph, task.id), blockerCount(task));
  return oldestFirstRows(graph, rows, limit);
}

/** The first few of `dependentsOf`. */
export function oldestDependents(state: State, task: Task, limit: number): Page {
  const total = state.dependents(task.id).length;
  if (total <= MANY_BLOCKERS) return { tasks: dependentsOf(state, task).slice(0, limit), total };
  const graph = state.graph();
  const rows = dependentsIn(graph, rowIn(graph, task.id));
  return { tasks: tasksAt(state, oldestFirstRows(graph, rows, limit)), total };
}

export function taskNames(state: State): string[] {
  return state.namesAt(oldestRows(state.graph(), SUBSTATES.flatMap(phasesOf), ALL));
}

export function dependentsOf(state: State, task: Task): Task[] {
  return tasksById(state, state.dependents(task.id)).sort(oldestFirst);
}

export function openBlockers(state: State, task: Task): Task[] {
  return blockersOf(state, task).filter((blocker) => !isClosed(blocker));
}

export function isReady(state: State, task: Task): boolean {
  if (task.progress.substate !== "todo") return false;
  if (blockerCount(task) <= MANY_BLOCKERS) return tasksById(state, task.blockedBy).every(isClosed);
  const graph = state.graph();
  return graph.column("openBlockers")[rowIn(graph, task.id)] === 0;
}

export function reviewsOf(state: State, task: Task): Task[] {
  return dependentsOf(state, task).filter((other) => other.reviews === task.id);
}
