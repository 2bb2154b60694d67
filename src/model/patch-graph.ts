import {
  COLUMNS,
  type ColumnName,
  type Columns,
  dependentRows,
  FIRST_CLOSED,
  type Graph,
  phaseCode,
  ROW_COLUMNS,
} from "./graph.ts";
import { forgetWork, markTwins } from "./ranking-columns.ts";
import { type Task, unlandedWork } from "./task.ts";
import { blockersAdded, MANY_BLOCKERS } from "./wide-task.ts";

/** The columns that follow from a task alone. Few queries read them, so each is patched on demand. */
const OWN_VALUES: { [Name in ColumnName]?: (task: Task | null, old: number) => number } = {
  hasAttempt: (task) => (task?.progress.work && !task.progress.landed ? 1 : 0),
  impact: (task) => task?.impact ?? 0,
  effort: (task) => task?.effortDays ?? 0,
  // A deleted row keeps its place in the order.
  createdAt: (task, old) => task?.createdAt ?? old,
};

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
  const tasks = [...changed.values()];
  /** The rows of `tasks`, and then the blocker of each new edge. */
  const touched = [...changedRows.values()];
  let moved: Set<number> | undefined;
  const made: { [Name in ColumnName]?: Columns[ColumnName] } = {};
  const column: Graph["column"] = (name) => (made[name] ?? make(name)) as never;
  const make = (name: ColumnName) => {
    const values = new COLUMNS[name](name in ROW_COLUMNS ? rows : edges + 1);
    const ownValue = OWN_VALUES[name];
    base.copyColumn(name, values);
    made[name] = values;
    for (let i = 0; ownValue && i < tasks.length; i++)
      values[touched[i]!] = ownValue(tasks[i]!, values[touched[i]!]!);
    if (name === "blocker") values.set(touched.slice(tasks.length), base.edges + 1);
    if (name === "twin") markTwins(graph, touched);
    if (name === "work" && base.rows > 0)
      moved = forgetWork(graph, base, touched.slice(0, tasks.length));
    return values;
  };
  const counts = [...base.counts];
  const rowOf = (id: string) => changedRows.get(id) ?? base.rowOf(id);

  const [phase, openBlockers] = [column("phase"), column("openBlockers")];
  const [lastEdge, validFrom] = [column("lastEdge"), column("validFrom")];
  const [dependent, earlierEdge] = [column("dependent"), column("earlierEdge")];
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

  // First each row's phase, and what its opening or closing does to the rows that it blocks.
  changed.forEach((task, id) => {
    const row = changedRows.get(id)!;
    const wasOpen = phase[row]! < FIRST_CLOSED;
    setPhase(
      row,
      task ? phaseCode(unlandedWork(task) ? "unlanded" : task.progress.substate) : deleted,
    );
    if (wasOpen === phase[row]! < FIRST_CLOSED) return;
    for (const other of dependentRows((name, at) => column(name)[at]!, row)) {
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
      touched.push(blocker);
      if (phase[blocker]! < FIRST_CLOSED) open++;
    }
    setOpenBlockers(row, open);
  });

  const graph: Graph = {
    rows,
    edges,
    counts,
    rowOf,
    sortedRows: base.sortedRows,
    column,
    copyColumn: (name, into) => into.set(column(name)),
    shortlist() {
      const old = base.shortlist();
      if (old) column("work");
      if (!old || !moved) return undefined;
      const leaders = old.leaders.filter((row) => !moved?.has(row));
      return { leaders, moved: [...old.moved, ...moved] };
    },
    idAt: (row) => (row < base.rows ? base.idAt(row) : newIds[row - base.rows]!),
  };
  return graph;
}
