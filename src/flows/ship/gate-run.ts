import { type Judgement, judge, requireGates } from "../../gate/judge.ts";
import { changedPaths } from "../../git/worktrees.ts";
import { step } from "../../model/command.ts";
import { notFound } from "../../model/errors.ts";
import type { Gate } from "../../model/gate.ts";
import { someOf } from "../../model/text.ts";
import type { Context } from "../context.ts";
import { openCourt, publishRecords } from "./gate-court.ts";
import { resolveCommit } from "./gate-ledger.ts";

export interface GateRunRequest {
  commit?: string | undefined;
  gate?: string | undefined;
  fast?: boolean;
}

/** Runs gates on a commit, whether or not they have run before. */
export async function runGates(context: Context, request: GateRunRequest): Promise<Judgement> {
  const court = await openCourt(context);
  const commit = await commitToGate(context, request.commit);
  const all = await requireGates(court, commit);
  const gates = request.gate
    ? gatesNamed(all, request.gate)
    : all.filter(({ fast }) => fast || !request.fast);
  const judgement = await judge(court, commit, gates, { reuse: false });
  // A worker's quick check does not wait for the network. Its records go with the next push.
  if (!request.fast) await publishRecords(context);
  return judgement;
}

/** Two gates share a name while a commit changes the command. */
export function gatesNamed(gates: readonly Gate[], name: string): [Gate, ...Gate[]] {
  const [first, ...others] = gates.filter((gate) => gate.name === name);
  if (first) return [first, ...others];
  throw notFound(
    "gate_not_found",
    `There is no gate ${JSON.stringify(name)}.`,
    step("list the gates", "gate list"),
  );
}

/** HEAD unless one is named. Gates see commits only, which surprises whoever forgot to commit. */
export async function commitToGate(
  context: Context,
  revision: string | undefined,
): Promise<string> {
  const edits =
    revision === undefined && context.repo.workTree ? await changedPaths(context.repo) : [];
  if (edits.length > 0)
    context.feedback.warn(`Uncommitted changes are left out: ${someOf(edits, 4)}.`);
  return resolveCommit(context, revision ?? "HEAD");
}
