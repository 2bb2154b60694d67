import { SUBSTATES, type Substate, type Task, unlandedWork } from "./task.ts";

/**
 * What ordering and counting need of every task, one row each, in typed arrays: a scan of
 * 100,000 rows then decodes no task.
 */
export interface GraphColumns {
  /** The task's place in SUBSTATES, or UNLANDED, or DELETED. */
  phase: Uint8Array;
  impact: Uint8Array;
  effort: Float64Array;
  createdAt: Float64Array;
  /** A row's blockers are the rows in `blockers` from `firstEdge` up to `endEdge`. */
  firstEdge: Uint32Array;
  endEdge: Uint32Array;
  blockers: Uint32Array;
}

export interface Graph extends GraphColumns {
  /** The rows before this one are oldest first. */
  sortedRows: number;
  idAt(row: number): string;
  rowOf(id: string): number | undefined;
}

export const phaseCode = (substate: Substate): number => SUBSTATES.indexOf(substate);
export const FIRST_CLOSED = phaseCode("done");
/** Done, with commits that have not landed. */
export const UNLANDED = SUBSTATES.length;
export const DELETED = UNLANDED + 1;

export const EMPTY_GRAPH: Graph = {
  phase: new Uint8Array(),
  impact: new Uint8Array(),
  effort: new Float64Array(),
  createdAt: new Float64Array(),
  firstEdge: new Uint32Array(),
  endEdge: new Uint32Array(),
  blockers: new Uint32Array(),
  sortedRows: 0,
  idAt: () => "",
  rowOf: () => undefined,
};

/** The graph with these tasks changed, deleted (null) or added as new rows, in the map's order. */
export function patchGraph(base: Graph, changed: ReadonlyMap<string, Task | null>): Graph {
  if (changed.size === 0) return base;
  const baseRows = base.phase.length;
  const newIds: string[] = [];
  const changedRows = new Map<string, number>();
  let newEdges = 0;
  for (const [id, task] of changed) {
    changedRows.set(id, base.rowOf(id) ?? baseRows + newIds.push(id) - 1);
    newEdges += task?.blockedBy.length ?? 0;
  }

  const graph: Graph = {
    phase: grown(base.phase, newIds.length),
    impact: grown(base.impact, newIds.length),
    effort: grown(base.effort, newIds.length),
    createdAt: grown(base.createdAt, newIds.length),
    firstEdge: grown(base.firstEdge, newIds.length),
    endEdge: grown(base.endEdge, newIds.length),
    blockers: grown(base.blockers, newEdges),
    sortedRows: base.sortedRows,
    idAt: (row) => (row < baseRows ? base.idAt(row) : newIds[row - baseRows]!),
    rowOf: (id) => changedRows.get(id) ?? base.rowOf(id),
  };

  let edge = base.blockers.length;
  for (const [id, task] of changed) {
    const row = changedRows.get(id)!;
    graph.firstEdge[row] = edge;
    for (const blocker of task?.blockedBy ?? []) graph.blockers[edge++] = graph.rowOf(blocker)!;
    graph.endEdge[row] = edge;
    if (!task) {
      graph.phase[row] = DELETED;
      continue;
    }
    graph.phase[row] = unlandedWork(task) ? UNLANDED : phaseCode(task.progress.substate);
    graph.impact[row] = task.impact;
    graph.effort[row] = task.effortDays;
    graph.createdAt[row] = task.createdAt;
  }
  return graph;
}

function grown<Column extends GraphColumns[keyof GraphColumns]>(
  old: Column,
  extra: number,
): Column {
  const column = new (old.constructor as new (length: number) => Column)(old.length + extra);
  column.set(old);
  return column;
}

export function rowsInPhase({ phase }: Graph, code: number): number[] {
  const rows: number[] = [];
  for (let row = phase.indexOf(code); row >= 0; row = phase.indexOf(code, row + 1)) rows.push(row);
  return rows;
}
