import { SUBSTATES, type Substate, type Task, unlandedWork } from "./task.ts";
import { blockersAdded, MANY_BLOCKERS } from "./wide-task.ts";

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
};

/** Edges are only ever appended, which makes a patch as small as its change. */
export const EDGE_COLUMNS = {
  /** The row that waits. */
  dependent: Uint32Array,
  /** The edge before this one from the same blocker. */
  earlierEdge: Uint32Array,
};

export const COLUMNS = { ...ROW_COLUMNS, ...EDGE_COLUMNS };
export type ColumnName = keyof typeof COLUMNS;
export type Columns = { [Name in ColumnName]: (typeof COLUMNS)[Name]["prototype"] };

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
  idAt: () => "",
  rowOf: () => undefined,
};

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

/** The rows that block a row, in order. It looks at every edge. */
export function blockerRows(graph: Graph, row: number): number[] {
  const [lastEdge, validFrom] = [graph.column("lastEdge"), graph.column("validFrom")[row]!];
  const [dependent, earlierEdge] = [graph.column("dependent"), graph.column("earlierEdge")];
  const rows: number[] = [];
  for (let other = 0; other < lastEdge.length; other++) {
    for (let edge = lastEdge[other]!; edge >= validFrom; edge = earlierEdge[edge]!) {
      if (dependent[edge] === row) rows.push(other);
    }
  }
  return rows;
}

/** The graph with these tasks changed, deleted (null) or added as new rows, in the map's order. */
export function patchGraph(
  before: { graph(): Graph; task(id: string): Task | undefined },
  changed: ReadonlyMap<string, Task | null>,
): Graph {
  const base = before.graph();
  if (changed.size === 0) return base;
  const newIds: string[] = [];
  const changedRows = new Map<string, number>();
  /** An umbrella that only grows keeps its edges, or each new part would add thousands. */
  const gained = new Map<string, string[]>();
  let edges = base.edges;
  changed.forEach((task, id) => {
    changedRows.set(id, base.rowOf(id) ?? base.rows + newIds.push(id) - 1);
    const isWide = task && task.blockedBy.length > MANY_BLOCKERS;
    const more = isWide && blockersAdded(before.task(id), task);
    if (more) gained.set(id, more);
    edges += (more || task?.blockedBy)?.length ?? 0;
  });
  const rows = base.rows + newIds.length;
  const columns = grownColumns(base, rows, edges);
  const counts = [...base.counts];
  const rowOf = (id: string) => changedRows.get(id) ?? base.rowOf(id);

  const { phase, openBlockers, lastEdge, validFrom, dependent, earlierEdge } = columns;
  const [todo, blocked, deleted] = [phaseCode("todo"), phaseCode("blocked"), phaseCode("deleted")];
  const setPhase = (row: number, code: number) => {
    counts[phase[row]!]!--;
    counts[code]!++;
    phase[row] = code;
  };
  const setOpenBlockers = (row: number, count: number) => {
    openBlockers[row] = count;
    if (phase[row] === todo || phase[row] === blocked) setPhase(row, count ? blocked : todo);
  };
  phase.fill(deleted, base.rows);
  counts[deleted]! += newIds.length;

  // First each row's own values, and what its opening or closing does to the rows that it blocks.
  changed.forEach((task, id) => {
    const row = changedRows.get(id)!;
    const wasOpen = phase[row]! < FIRST_CLOSED;
    setPhase(
      row,
      task ? phaseCode(unlandedWork(task) ? "unlanded" : task.progress.substate) : deleted,
    );
    columns.hasAttempt[row] = task?.progress.work && !task.progress.landed ? 1 : 0;
    columns.impact[row] = task?.impact ?? 0;
    columns.effort[row] = task?.effortDays ?? 0;
    // A deleted row keeps its place in the order.
    if (task) columns.createdAt[row] = task.createdAt;
    if (wasOpen === phase[row]! < FIRST_CLOSED) return;
    for (const other of dependentRows((name, at) => columns[name][at]!, row)) {
      setOpenBlockers(other, openBlockers[other]! + (wasOpen ? -1 : 1));
    }
  });

  // Then their edges, counted afresh now that every phase is known.
  let edge = base.edges;
  changed.forEach((task, id) => {
    const row = changedRows.get(id)!;
    const more = gained.get(id);
    if (!more) validFrom[row] = edge + 1;
    let open = more ? openBlockers[row]! : 0;
    for (const blockerId of more ?? task?.blockedBy ?? []) {
      const blocker = rowOf(blockerId)!;
      dependent[++edge] = row;
      earlierEdge[edge] = lastEdge[blocker]!;
      lastEdge[blocker] = edge;
      if (phase[blocker]! < FIRST_CLOSED) open++;
    }
    setOpenBlockers(row, open);
  });

  return {
    rows,
    edges,
    counts,
    rowOf,
    sortedRows: base.sortedRows,
    column: (name) => columns[name],
    copyColumn: (name, into) => into.set(columns[name]),
    idAt: (row) => (row < base.rows ? base.idAt(row) : newIds[row - base.rows]!),
  };
}

function grownColumns(base: Graph, rows: number, edges: number): Columns {
  const entries = (Object.keys(COLUMNS) as ColumnName[]).map((name) => {
    const column = new COLUMNS[name](name in ROW_COLUMNS ? rows : edges + 1);
    base.copyColumn(name, column);
    return [name, column];
  });
  return Object.fromEntries(entries);
}
