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
  return rows.sort(byAge(graph)).slice(0, limit);
}

function byAge(graph: Graph): RowOrder {
  const { sortedRows, idAt } = graph;
  return (a, b) => {
    if (a < sortedRows && b < sortedRows) return a - b;
    const createdAt = graph.column("createdAt");
    return createdAt[a]! - createdAt[b]! || compareText(idAt(a), idAt(b));
  };
}

/** The best ready rows: by impact over effort, then by the work that they unblock, then by age. */
export function bestRows(graph: Graph, limit: number): number[] {
  const [phase, impact, effort] = [
    graph.column("phase"),
    graph.column("impact"),
    graph.column("effort"),
  ];
  const ready = phaseCode("todo");
  const rows: number[] = [];
  for (let row = phase.indexOf(ready); row >= 0; row = phase.indexOf(ready, row + 1))
    rows.push(row);

  const worth = (row: number) => impact[row]! / effort[row]!;
  const contenders = highest(rows, worth, limit);
  if (contenders.length < 2) return contenders;
  const [work, older] = [workUnblocked(graph), byAge(graph)];
  // A plan with no estimates is one big tie, of which only the best by work, then age, need sorting.
  const least = contenders.reduce((lowest, row) => Math.min(lowest, worth(row)), Infinity);
  const score = (row: number) => (worth(row) > least ? Infinity : work(row));
  const ties = new Map<number, number>();
  const isOldEnough = (row: number) => {
    const tie = score(row);
    const place = (ties.get(tie) ?? 0) + 1;
    ties.set(tie, place);
    return place <= limit || row >= graph.sortedRows;
  };
  return highest(contenders, score, limit)
    .filter(isOldEnough)
    .sort((a, b) => worth(b) - worth(a) || work(b) - work(a) || older(a, b))
    .slice(0, limit);
}

/** The `limit` rows with the highest scores, and any that tie with the last of them. */
function highest(rows: number[], score: (row: number) => number, limit: number): number[] {
  if (rows.length <= limit) return rows;
  const kept: number[] = [];
  const scores: number[] = [];
  let [bar, nextCheck] = [-Infinity, 2 * limit];
  const raiseBar = () => new Float64Array(scores).sort().at(-limit)!;
  for (let i = 0; i < rows.length; i++) {
    const value = score(rows[i]!);
    if (value < bar) continue;
    kept.push(rows[i]!);
    if (scores.push(value) < nextCheck) continue;
    bar = raiseBar();
    nextCheck *= 2;
  }
  bar = raiseBar();
  return kept.filter((_, i) => scores[i]! >= bar);
}

const knownWork = new WeakMap<Graph, Float64Array>();

/**
 * The days of work that wait on a row, however far down. A waiting task's share is split evenly
 * among its open blockers, so nothing is counted twice. Only the rows asked about are walked.
 */
function workUnblocked(graph: Graph): (row: number) => number {
  const work = knownWork.get(graph) ?? new Float64Array(graph.rows).fill(-1);
  knownWork.set(graph, work);
  const [phase, effort, openBlockers] = [
    graph.column("phase"),
    graph.column("effort"),
    graph.column("openBlockers"),
  ];
  const [lastEdge, validFrom] = [graph.column("lastEdge"), graph.column("validFrom")];
  const [dependent, earlierEdge] = [graph.column("dependent"), graph.column("earlierEdge")];
  const closed = FIRST_CLOSED;

  function walk(start: number): void {
    // An explicit stack, since a chain may be 100,000 tasks long.
    const stack = [start];
    while (stack.length > 0) {
      const depth = stack.length;
      const row = stack[depth - 1]!;
      let sum = 0;
      for (let edge = work[row]! < 0 ? lastEdge[row]! : 0; edge > 0; edge = earlierEdge[edge]!) {
        const other = dependent[edge]!;
        if (edge < validFrom[other]! || phase[other]! >= closed) continue;
        if (lastEdge[other] === 0) sum += effort[other]! / openBlockers[other]!;
        else if (work[other]! < 0) stack.push(other);
        else sum += (effort[other]! + work[other]!) / openBlockers[other]!;
      }
      if (stack.length > depth) continue;
      if (work[row]! < 0) work[row] = sum;
      stack.pop();
    }
  }

  return (row) => {
    if (lastEdge[row] === 0) return 0;
    if (work[row]! < 0) walk(row);
    // Rounded, since the order of the sums, and so their last bits, depends on the index.
    return Math.fround(work[row]!);
  };
}
