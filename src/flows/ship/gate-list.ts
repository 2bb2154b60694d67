import { recordsOfGate, recordsOfTree, standingOf } from "../../gate/verify.ts";
import { findCommit } from "../../git/revisions.ts";
import { recentGateRecords } from "../../store/gate-records.ts";
import type { Context } from "../context.ts";
import { openLedger } from "./gate-ledger.ts";

const RECORDS_READ = 500;

/** The gates that the current commit needs, each with its recent runs; and recent retirements. */
export async function listGates(context: Context) {
  const ledger = await openLedger(context);
  const { repo, objects, rules } = ledger;
  const gates = await rules.gatesFor(await findCommit(repo, "HEAD"));
  const recent = await recentGateRecords(repo, objects, RECORDS_READ);
  const onTarget = rules.tip
    ? await recordsOfTree(ledger, (await objects.commit(rules.tip)).tree)
    : [];
  return {
    gates: gates.map((gate) => ({
      gate,
      onTarget: standingOf(gate, recordsOfGate(gate, onTarget)).status,
      runs: recordsOfGate(gate, recent).filter(({ result }) => result !== "retired"),
    })),
    retired: recent.filter(({ result }) => result === "retired"),
  };
}
