import { SUBSTATES, type Substate } from "./task.ts";

/**
 * What ordering and counting need of every task, one row each, in typed arrays, so that no query
 * decodes a task that it does not return.
 */
export const ROW_COLUMNS = {
  phase: Uint8Array,
  /** 1 if the task has an attempt that has not landed, whatever its state. */
  hasAttempt: Uint8Array,
  impact: Uint8Array,
  effort: Float64Array,
  createdAt: Float64Array,
  openBlockers: Uint32Array,
  /** The newest edge from this row to one that it blocks. Edges count from 1, and 0 is none. */
  lastEdge: Uint32Array,
  /** Edges to this row that are older than this one belong to an earlier state of the task. */
  validFrom: Uint32Array,
  /** 1 if the row has the estimates of the one before, and they block the same one task, or none. */
  twin: Uint8Array,
  /** The days of work that wait on the row. 0 until a ranking, which writes here, has needed it. */
  work: Float64Array,
};

/** Edges are only ever appended, which makes a patch as small as its change. */
export const EDGE_COLUMNS = {
  /** The row that waits, and the one that it waits on. */
  dependent: Uint32Array,
  blocker: Uint32Array,
  /** The edge before this one from the same blocker. */
  earlierEdge: Uint32Array,
};

export const COLUMNS = { ...ROW_COLUMNS, ...EDGE_COLUMNS };
export type ColumnName = keyof typeof COLUMNS;
export type Columns = { [Name in ColumnName]: (typeof COLUMNS)[Name]["prototype"] };

/** Every ready row that is in neither list ranks below all of the leaders. */
export interface Shortlist {
  /** Best first. */
  leaders: number[];
  /** Rows whose rank may have changed since the leaders were picked. */
  moved: number[];
}

export interface Graph {
  rows: number;
  edges: number;
  /** The rows before this one are oldest first. */
  sortedRows: number;
  /** The number of rows in each phase. */
  counts: number[];
  column<Name extends ColumnName>(name: Name): Columns[Name];
  /** Writes a column to the start of a longer one. */
  copyColumn(name: ColumnName, into: Columns[ColumnName]): void;
  shortlist(): Shortlist | undefined;
  idAt(row: number): string;
  rowOf(id: string): number | undefined;
}

/** Substates, with `todo` and `done` each split in two. The open ones come first. */
const PHASES = ["blocked", ...SUBSTATES, "unlanded", "deleted"] as const;
export type Phase = (typeof PHASES)[number];
export const phaseCode = (phase: Phase): number => PHASES.indexOf(phase);
export const FIRST_CLOSED = phaseCode("done");

export function phasesOf(substate: Substate): Phase[] {
  if (substate === "todo") return ["todo", "blocked"];
  return substate === "done" ? ["done", "unlanded"] : [substate];
}

export const EMPTY_GRAPH: Graph = {
  rows: 0,
  edges: 0,
  sortedRows: 0,
  counts: PHASES.map(() => 0),
  column: (name) => new COLUMNS[name](0) as never,
  copyColumn: () => {},
  shortlist: () => undefined,
  idAt: () => "",
  rowOf: () => undefined,
};

export function rowIn(graph: Graph, id: string): number {
  const row = graph.rowOf(id);
  if (row === undefined) throw new RangeError(`The graph has no task ${id}`);
  return row;
}

/** The rows that a row blocks. `read` gives one item of a column. */
export function dependentRows(
  read: (name: ColumnName, at: number) => number,
  row: number,
): number[] {
  const rows: number[] = [];
  for (let edge = read("lastEdge", row); edge > 0; edge = read("earlierEdge", edge)) {
    const dependent = read("dependent", edge);
    if (edge >= read("validFrom", dependent)) rows.push(dependent);
  }
  return rows;
}

export const dependentsIn = (graph: Graph, row: number): number[] =>
  dependentRows((name, at) => graph.column(name)[at]!, row);

/** All `count` rows that block a row. Its edges lie together, but for those that an umbrella has gained. */
export function blockerRows(graph: Graph, row: number, count: number): Uint32Array {
  const [dependent, blocker] = [graph.column("dependent"), graph.column("blocker")];
  const first = graph.column("validFrom")[row]!;
  const rows = blocker.slice(first, first + count);
  for (let edge = dependent.lastIndexOf(row), left = count; edge >= first + left; ) {
    rows[--left] = blocker[edge]!;
    edge = dependent.lastIndexOf(row, edge - 1);
  }
  return rows;
}

/** Whether `to` waits on `from`, however far down. */
export function reaches(graph: Graph, from: number, to: number): boolean {
  const [lastEdge, validFrom] = [graph.column("lastEdge"), graph.column("validFrom")];
  const [dependent, earlierEdge] = [graph.column("dependent"), graph.column("earlierEdge")];
  const [isMet, queue] = [
    new Uint8Array(graph.rows),
    new Uint32Array(graph.rows + 1).fill(from, 0, 1),
  ];
  for (let next = 0, end = 1; next < end; next++) {
    for (let edge = lastEdge[queue[next]!]!; edge > 0; edge = earlierEdge[edge]!) {
      const other = dependent[edge]!;
      if (isMet[other] === 1 || edge < validFrom[other]!) continue;
      isMet[other] = 1;
      queue[end++] = other;
    }
  }
  return isMet[to] === 1;
}
