import type { Conflict } from "./change.ts";
import { EMPTY_GRAPH, type Graph } from "./graph.ts";
import type { Searched } from "./search.ts";
import type { Note, Task } from "./task.ts";

export interface Life {
  /** 1, and one more each time the workstream is made again after a teardown. */
  generation: number;
  status: "live" | "torn-down";
  since: number;
  /** The command that began this status. */
  group: string;
}

export interface WorkstreamRecord {
  life: Life | null;
  settings: Record<string, string | number | boolean>;
}

/** One workstream at one moment. Nothing here needs to hold every task in memory. */
export interface State {
  readonly workstream: WorkstreamRecord;
  conflicts(): Conflict[];
  task(id: string): Task | undefined;
  idOf(name: string): string | undefined;
  /** The names in these rows of the graph, without decoding their tasks. */
  namesAt(rows: readonly number[]): string[];
  /** The rows of the tasks that have `part`, which is not empty, in that text. In no order. */
  rowsWith(text: Searched, part: string): number[];
  /** The ids of the tasks that this one blocks, in no order. */
  dependents(id: string): string[];
  /** Oldest first; with `last`, only that many of the newest. */
  notes(id: string, last?: number): Note[];
  noteCount(id: string): number;
  graph(): Graph;
}

export const EMPTY_STATE: State = {
  workstream: { life: null, settings: {} },
  conflicts: () => [],
  task: () => undefined,
  idOf: () => undefined,
  namesAt: () => [],
  rowsWith: () => [],
  dependents: () => [],
  notes: () => [],
  noteCount: () => 0,
  graph: () => EMPTY_GRAPH,
};

export const isLive = (state: State): boolean => state.workstream.life?.status === "live";

export function taskNamed(state: State, name: string): Task | undefined {
  const id = state.idOf(name);
  return id === undefined ? undefined : state.task(id);
}

export function tasksById(state: State, ids: readonly string[]): Task[] {
  return ids.map((id) => state.task(id)).filter((task) => task !== undefined);
}
