import { dependencyOrder } from "./cycles.ts";
import { dependentsIn, FIRST_CLOSED } from "./graph.ts";
import type { State } from "./state.ts";

export interface CriticalPath {
  /** Each blocks the next. */
  ids: string[];
  days: number;
}

/** Of the chains of two or more unfinished tasks, the one with the most effort. */
export function criticalPath(state: State): CriticalPath {
  const graph = state.graph();
  const [phase, effort] = [graph.column("phase"), graph.column("effort")];
  const isOpen = (row: number) => (phase[row] ?? FIRST_CLOSED) < FIRST_CLOSED;
  const waiting = (row: number) => dependentsIn(graph, row).filter(isOpen);

  const days = new Float64Array(graph.rows);
  const next = new Int32Array(graph.rows);
  const daysFrom = (row: number) => days[row] ?? 0;
  // Ids break ties, since the order of rows depends on the index.
  const longer = (best: number, row: number) => {
    const lead = best < 0 ? 1 : daysFrom(row) - daysFrom(best);
    return lead > 0 || (lead === 0 && graph.idAt(row) < graph.idAt(best)) ? row : best;
  };
  let first = -1;
  for (const row of dependencyOrder([...phase.keys()].filter(isOpen), waiting)) {
    const after = waiting(row).reduce(longer, -1);
    next[row] = after;
    days[row] = (effort[row] ?? 0) + daysFrom(after);
    if (after >= 0) first = longer(first, row);
  }

  const ids: string[] = [];
  for (let row = first; row >= 0; row = next[row] ?? -1) ids.push(graph.idAt(row));
  return { ids, days: daysFrom(first) };
}
