// Brings the `twin` and `work` columns up to date after a patch.
import { dependentsIn, FIRST_CLOSED, type Graph } from "./graph.ts";
import { MANY_BLOCKERS } from "./wide-task.ts";

const [NONE, SEVERAL] = [-1, Number.NaN];

/**
 * Looks again at these rows, and at the row after each. An edge that was taken away leaves no false
 * twin, since the other row either lost it too or was given it anew.
 */
export function markTwins({ column }: Graph, touched: number[]): void {
  const [twin, impact, effort] = [column("twin"), column("impact"), column("effort")];
  const [lastEdge, validFrom] = [column("lastEdge"), column("validFrom")];
  const [dependent, earlierEdge] = [column("dependent"), column("earlierEdge")];
  const soleDependent = (row: number) => {
    let sole = NONE;
    for (let edge = lastEdge[row]!; edge > 0; edge = earlierEdge[edge]!) {
      if (edge < validFrom[dependent[edge]!]!) continue;
      if (sole !== NONE) return SEVERAL;
      sole = dependent[edge]!;
    }
    return sole;
  };
  const mark = (row: number) => {
    const isAlike = impact[row] === impact[row - 1] && effort[row] === effort[row - 1];
    twin[row] = isAlike && soleDependent(row) === soleDependent(row - 1) ? 1 : 0;
  };
  for (const row of touched) {
    mark(row);
    if (row + 1 < twin.length) mark(row + 1);
  }
}

/** Past this, it costs less to forget all. */
const MAX_FORGOTTEN = 1000;

/**
 * Forgets the work of each row that one of the changed rows has a say in. Gives the rows whose rank
 * may have changed, unless they are many.
 */
export function forgetWork(graph: Graph, base: Graph, changed: number[]): Set<number> | undefined {
  const [work, phase, oldPhase] = [
    graph.column("work"),
    graph.column("phase"),
    base.column("phase"),
  ];
  const isOpen = (code: number | undefined) => code !== undefined && code < FIRST_CLOSED;
  /** Rows whose blockers now get another share from them. */
  const reshared = [...changed];
  for (const row of changed) {
    if (isOpen(phase[row]) === isOpen(oldPhase[row])) continue;
    for (const other of dependentsIn(graph, row)) reshared.push(other);
  }
  const moved = new Set(reshared);
  /** False if it gave up. It adds to `reshared`, so given that list it goes all the way up. */
  const forgetBlockers = ({ column }: Graph, rows: number[]) => {
    const [validFrom, dependent, blockers] = [
      column("validFrom"),
      column("dependent"),
      column("blocker"),
    ];
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      const first = validFrom[row]!;
      if (reshared.length > MAX_FORGOTTEN || dependent[first + MANY_BLOCKERS] === row) return false;
      for (let edge = first; dependent[edge] === row; edge++) {
        const blocker = blockers[edge]!;
        // What an open row of unknown work waits on is unknown too, and a closed row passes nothing on.
        if (work[blocker] !== 0 && phase[blocker]! < FIRST_CLOSED) reshared.push(blocker);
        work[blocker] = 0;
        moved.add(blocker);
      }
    }
    return true;
  };
  if (forgetBlockers(base, changed) && forgetBlockers(graph, reshared)) return moved;
  work.fill(0);
  return undefined;
}
