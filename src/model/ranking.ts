import { DELETED, FIRST_CLOSED, type Graph, phaseCode } from "./graph.ts";
import { compareText } from "./text.ts";

export type RowOrder = (a: number, b: number) => number;

export interface Survey {
  /** The rows of `OPEN/todo` tasks, by whether every blocker is closed. */
  ready: number[];
  blocked: number[];
  /** The number of rows in each phase. */
  counts: Uint32Array;
  openBlockers: Uint32Array;
  openDependents: Uint32Array;
}

const surveys = new WeakMap<Graph, Survey>();
const unblocking = new WeakMap<Graph, Float64Array>();

export function survey(graph: Graph): Survey {
  const known = surveys.get(graph);
  if (known) return known;
  const { phase, firstEdge, endEdge, blockers } = graph;
  const [size, closed, todo] = [phase.length, FIRST_CLOSED, phaseCode("todo")];
  const ready: number[] = [];
  const blocked: number[] = [];
  const counts = new Uint32Array(DELETED + 1);
  const openBlockers = new Uint32Array(size);
  const openDependents = new Uint32Array(size);
  for (let row = 0; row < size; row++) {
    const code = phase[row]!;
    counts[code]!++;
    if (code >= closed) continue;
    let open = 0;
    for (let edge = firstEdge[row]!, end = endEdge[row]!; edge < end; edge++) {
      const blocker = blockers[edge]!;
      if (phase[blocker]! >= closed) continue;
      open++;
      openDependents[blocker]!++;
    }
    openBlockers[row] = open;
    if (code === todo) (open ? blocked : ready).push(row);
  }
  const result = { ready, blocked, counts, openBlockers, openDependents };
  surveys.set(graph, result);
  return result;
}

/**
 * The days of work that wait on each row, however far down. A waiting task's share is split evenly
 * among its open blockers, which counts nothing twice and takes one pass.
 */
function workUnblocked(graph: Graph): Float64Array {
  const known = unblocking.get(graph);
  if (known) return known;
  const { phase, effort, firstEdge, endEdge, blockers } = graph;
  const { openBlockers, openDependents } = survey(graph);
  const [size, closed] = [phase.length, FIRST_CLOSED];
  const pending = openDependents.slice();
  const work = new Float64Array(size);
  const queue: number[] = [];
  for (let row = 0; row < size; row++) if (openBlockers[row] && !pending[row]) queue.push(row);
  for (let next = 0; next < queue.length; next++) {
    const row = queue[next]!;
    const share = (effort[row]! + work[row]!) / openBlockers[row]!;
    for (let edge = firstEdge[row]!, end = endEdge[row]!; edge < end; edge++) {
      const blocker = blockers[edge]!;
      if (phase[blocker]! >= closed) continue;
      work[blocker]! += share;
      if (--pending[blocker]! === 0 && openBlockers[blocker]) queue.push(blocker);
    }
  }
  unblocking.set(graph, work);
  return work;
}

export function byAge({ sortedRows, createdAt, idAt }: Graph): RowOrder {
  return (a, b) =>
    a < sortedRows && b < sortedRows
      ? a - b
      : createdAt[a]! - createdAt[b]! || compareText(idAt(a), idAt(b));
}

/** Impact over effort, then the work that a task unblocks, then age. */
export function byPriority(graph: Graph): RowOrder {
  const { impact, effort } = graph;
  const older = byAge(graph);
  let work: Float64Array | undefined;
  return (a, b) => {
    const gain = impact[b]! / effort[b]! - impact[a]! / effort[a]!;
    if (gain) return gain;
    work ??= workUnblocked(graph);
    // Rounded, since the order of the sums, and so their last bits, depends on the index.
    return Math.fround(work[b]!) - Math.fround(work[a]!) || older(a, b);
  };
}

/** The first `limit` rows in this order, without sorting the rest. */
export function firstRows(rows: readonly number[], order: RowOrder, limit: number): number[] {
  if (limit * 4 >= rows.length) return rows.toSorted(order).slice(0, limit);
  if (limit === 0) return [];
  const best: number[] = [];
  let worst: number | undefined;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    if (worst !== undefined && order(row, worst) > 0) continue;
    if (best.push(row) < limit * 2) continue;
    best.sort(order).length = limit;
    worst = best[limit - 1];
  }
  return best.sort(order).slice(0, limit);
}
