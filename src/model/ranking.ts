import { firstAbove } from "./first-above.ts";
import { FIRST_CLOSED, type Graph, type Phase, phaseCode } from "./graph.ts";
import { compareText } from "./text.ts";

type RowOrder = (a: number, b: number) => number;

/** The oldest rows in these phases. */
export function oldestRows(graph: Graph, phases: readonly Phase[], limit: number): number[] {
  const phase = graph.column("phase");
  const rows: number[] = [];
  for (const code of phases.map(phaseCode)) {
    let row = graph.counts[code] ? phase.indexOf(code) : -1;
    for (let taken = 1; row >= 0; taken++) {
      rows.push(row);
      // Past the limit, only a row that was added out of order could still be among the oldest.
      row = phase.indexOf(code, taken < limit ? row + 1 : Math.max(row + 1, graph.sortedRows));
    }
  }
  return oldestFirstRows(graph, rows, limit);
}

/** Most rows are in order of age, so a native sort does nearly all of it. */
export function oldestFirstRows(graph: Graph, rows: ArrayLike<number>, limit: number): number[] {
  const [rising, older] = [new Uint32Array(rows).sort(), byAge(graph)];
  const inOrder = firstAbove(rising, graph.sortedRows - 1);
  const head = [...rising.subarray(0, Math.min(inOrder, limit))];
  const tail = [...rising.subarray(inOrder)].sort(older);
  const overlap = head.length > 0 && tail.length > 0 && older(head.at(-1)!, tail[0]!) > 0;
  return (overlap ? head.concat(tail).sort(older) : head.concat(tail)).slice(0, limit);
}

function byAge(graph: Graph): RowOrder {
  const { sortedRows, idAt } = graph;
  return (a, b) => {
    if (a < sortedRows && b < sortedRows) return a - b;
    const createdAt = graph.column("createdAt");
    return createdAt[a]! - createdAt[b]! || compareText(idAt(a), idAt(b));
  };
}

// These loops run cold over thousands of rows, so they make few calls and allocate little.

/** The best ready rows: by impact over effort, then by the work that they unblock, then by age. */
export function bestRows(graph: Graph, limit: number): number[] {
  if (limit === 0) return [];
  const contenders = worthiest(graph, limit);
  if (contenders.rows.length < 2) return contenders.rows;
  const [workOf, older, { sortedRows }] = [workUnblocked(graph), byAge(graph), graph];
  const best: { row: number; worth: number; work: number }[] = [];
  const keepBest = () => {
    best.sort((a, b) => b.worth - a.worth || b.work - a.work || older(a.row, b.row));
    best.splice(limit);
  };

  // A plan with no estimates is one big tie, most of which loses to an older row at a glance.
  let [lastWorth, lastWork] = [0, 0];
  const { rows, worths, bar } = contenders;
  for (let i = 0; i < rows.length; i++) {
    const worth = worths[i]!;
    if (worth < bar || worth < lastWorth) continue;
    const row = rows[i]!;
    const work = workOf(row);
    if (worth === lastWorth && (work === lastWork ? row < sortedRows : work < lastWork)) continue;
    if (best.push({ row, worth, work }) < 2 * limit) continue;
    keepBest();
    ({ worth: lastWorth, work: lastWork } = best.at(-1)!);
  }
  keepBest();
  return best.map(({ row }) => row);
}

/** Ready rows in order, among them all that reach the `bar`: the worth of the last of the best. */
function worthiest(graph: Graph, limit: number) {
  const [impact, effort] = [graph.column("impact"), graph.column("effort")];
  const [rows, worths, highest]: [number[], number[], number[]] = [[], [], []];
  let bar = 0;
  const raiseBar = () => {
    highest.sort((a, b) => b - a).splice(limit);
    bar = highest[limit - 1] ?? 0;
  };
  const ready = shortlisted(graph, limit) ?? readyRows(graph, limit);
  for (let i = 0; i < ready.length; i++) {
    const row = ready[i]!;
    const worth = impact[row]! / effort[row]!;
    if (worth < bar) continue;
    rows.push(row);
    worths.push(worth);
    if (worth > bar && highest.push(worth) >= 2 * limit) raiseBar();
  }
  raiseBar();
  return { rows, worths, bar };
}

const READY = phaseCode("todo");

/** In order, a few ready rows that hold the best. Undefined if too few leaders are left to say. */
function shortlisted(graph: Graph, limit: number): ArrayLike<number> | undefined {
  const { leaders = [], moved = [] } = graph.shortlist() ?? {};
  if (leaders.length < limit) return undefined;
  const phase = graph.column("phase");
  const rows = new Set([
    ...leaders.slice(0, limit),
    ...moved.filter((row) => phase[row] === READY),
  ]);
  return new Uint32Array(rows).sort();
}

/** In order. Of a run of twins only the oldest can be among the best, so the rest are left out. */
function readyRows(graph: Graph, limit: number): number[] {
  const [phase, twin, { sortedRows }] = [graph.column("phase"), graph.column("twin"), graph];
  const rows: number[] = [];
  for (let row = 0, end = graph.rows, ready = READY, runEnd = 0, taken = 0; row < end; row++) {
    if (phase[row] !== ready) continue;
    // Unsorted rows are in no run.
    if (twin[row] === 1 && row < sortedRows) {
      if (row >= runEnd) {
        const next = twin.indexOf(0, row);
        runEnd = next < 0 || next > sortedRows ? sortedRows : next;
        taken = 0;
      }
      if (++taken > limit) {
        row = runEnd - 1;
        continue;
      }
    }
    rows.push(row);
  }
  return rows;
}

/** A chain may be 100,000 tasks long, and the call stack is not. */
const MAX_DEPTH = 500;
const TOO_DEEP = -1;
/** Work that came to 0 would count as unknown, and be walked again on every path to it. */
const LEAST_WORK = Number.MIN_VALUE;

/**
 * The days of work that wait on a row, however far down. A waiting task's share is split evenly
 * among its open blockers, so nothing is counted twice. Only what is not yet known is walked.
 */
function workUnblocked(graph: Graph): (row: number) => number {
  const [work, phase, effort] = [
    graph.column("work"),
    graph.column("phase"),
    graph.column("effort"),
  ];
  const [lastEdge, validFrom] = [graph.column("lastEdge"), graph.column("validFrom")];
  const [dependent, earlierEdge] = [graph.column("dependent"), graph.column("earlierEdge")];
  const [openBlockers, closed] = [graph.column("openBlockers"), FIRST_CLOSED];
  /** Rows at which a walk stopped, each to be finished before the one that met it. */
  const putOff: number[] = [];

  function sum(row: number, depth: number): number {
    if (depth > MAX_DEPTH) {
      putOff.push(row);
      return TOO_DEEP;
    }
    let total = 0;
    for (let edge = lastEdge[row]!; edge > 0; edge = earlierEdge[edge]!) {
      const other = dependent[edge]!;
      if (edge < validFrom[other]! || phase[other]! >= closed) continue;
      const below = work[other] || sum(other, depth + 1);
      if (below < 0) return below;
      total += (effort[other]! + below) / openBlockers[other]!;
    }
    work[row] = total || LEAST_WORK;
    return total;
  }

  function walk(row: number): number {
    putOff.push(row);
    for (let last = putOff.at(-1); last !== undefined; last = putOff.at(-1)) {
      if (sum(last, 0) >= 0) putOff.pop();
    }
    return work[row]!;
  }

  // Rounded, since the order of the sums, and so their last bits, depends on the index.
  return (row) => Math.fround(work[row] || walk(row));
}
