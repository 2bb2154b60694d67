/** A check that a tree must pass. Its name and its command together say which check it is. */
export interface Gate {
  name: string;
  command: string;
  timeoutMs: number;
  /** A run that takes longer still passes, and is reported. */
  budgetMs: number | undefined;
  /** Whether workers run it before they close a task. */
  fast: boolean;
  /** Where it writes JUnit XML: a file or a folder in the checkout. */
  report: string | undefined;
  source: "commit" | "target" | "config";
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

/** One run of one gate on one tree. It never changes. */
export interface GateRecord {
  id: string;
  tree: string;
  commit: string;
  gate: string;
  /** The command's SHA-256. The command itself may hold a secret. */
  commandHash: string;
  result: "pass" | "fail" | "retired";
  /** How it failed, or why it was retired. Never the command's output. */
  reason?: string;
  /** For a pass: the ids of the failures that its clone knew of. */
  supersedes: string[];
  tests?: TestCounts;
  durationMs: number;
  at: number;
  actor: string;
  clone: string;
  platform: string;
  /** An SSH signature of the record without this field. */
  signature?: string;
}

/** Of one gate's records on one tree, the failures that no pass has superseded. */
export function standingFailures(records: readonly GateRecord[]): GateRecord[] {
  const superseded = new Set(
    records.flatMap(({ result, supersedes }) => (result === "pass" ? supersedes : [])),
  );
  return records.filter(({ id, result }) => result === "fail" && !superseded.has(id));
}

/** Of one gate's records on one tree, the passes that count. */
export function countingPasses(gate: Gate, records: readonly GateRecord[]): GateRecord[] {
  if (standingFailures(records).length > 0) return [];
  return records.filter(({ result, tests }) => result === "pass" && (!gate.report || tests));
}

export const isSameGate = (a: Gate, b: Gate): boolean =>
  a.name === b.name && a.command === b.command;
