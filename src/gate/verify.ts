import type { Rules } from "../config/gates.ts";
import type { Settings } from "../config/settings.ts";
import type { ObjectReader } from "../git/objects.ts";
import { readRef } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { countingPasses, type Gate, type GateRecord, standingFailures } from "../model/gate.ts";
import { GATES_REF } from "../store/format.ts";

/** Where gate records are read, and what they are checked against. */
export interface Ledger {
  repo: Repository;
  objects: ObjectReader;
  settings: Settings;
  rules: Rules;
  /** Commits of another gates ref, whose records count as well. */
  alsoAt?: string[];
}

export interface GateStanding {
  name: string;
  status: "passed" | "retired" | "failed" | "missing";
  /** The record that decides it. */
  record: GateRecord | null;
}

export interface Verification {
  commit: string;
  tree: string;
  /** False for a tree with no gate, since nothing vouches for it. */
  verified: boolean;
  gates: GateStanding[];
}

export function commandHash({ command }: Gate): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(command).digest("hex");
}

export function recordsOfGate(gate: Gate, records: readonly GateRecord[]): GateRecord[] {
  const hash = commandHash(gate);
  return records.filter((record) => record.gate === gate.name && record.commandHash === hash);
}

export async function recordsOfTree(ledger: Ledger, tree: string): Promise<GateRecord[]> {
  const { readGateRecords } = await import("../store/gate-records.ts");
  const tips = [await readRef(ledger.repo, GATES_REF), ...(ledger.alsoAt ?? [])];
  return (await Promise.all(tips.map((tip) => readGateRecords(ledger.objects, tip, tree)))).flat();
}

/** Says whether a commit's tree has passed every gate that it needs. It runs none. */
export async function verifyCommit(ledger: Ledger, commit: string): Promise<Verification> {
  const { repo, objects, settings, rules } = ledger;
  const { tree } = await objects.commit(commit);
  const [needed, all] = await Promise.all([rules.gatesFor(commit), recordsOfTree(ledger, tree)]);
  const records = settings.get("mu.allowedsigners")
    ? (await import("./signatures.ts")).fromAllowedSigners(repo, settings, all)
    : all;
  const gates = needed.map((gate) => standingOf(gate, recordsOfGate(gate, records)));
  const verified =
    gates.length > 0 && gates.every(({ status }) => status === "passed" || status === "retired");
  return { commit, tree, verified, gates };
}

export function standingOf(gate: Gate, records: readonly GateRecord[]): GateStanding {
  const { name } = gate;
  const pass = countingPasses(gate, records).at(-1);
  if (pass) return { name, status: "passed", record: pass };
  // Only a gate that the commit has dropped can be retired.
  const retired =
    gate.source === "target" && records.findLast(({ result }) => result === "retired");
  if (retired) return { name, status: "retired", record: retired };
  const failed = standingFailures(records).at(-1);
  return failed
    ? { name, status: "failed", record: failed }
    : { name, status: "missing", record: null };
}

/** "gate test failed (exit 1); gate lint has no passing record" */
export function whyUnverified({ gates }: Verification): string {
  const problems = gates.flatMap(({ name, status, record }) => {
    if (status === "failed") return `gate ${name} failed (${record?.reason})`;
    return status === "missing" ? `gate ${name} has no passing record` : [];
  });
  return problems.join("; ") || "there is no gate";
}
