import { MUCONFIG } from "../../config/muconfig.ts";
import { findTarget, upstreamAdvice } from "../../config/target.ts";
import { deliver, presentTip } from "../../gate/deliver.ts";
import { type Court, type Judgement, judge, recordRun, requireGates } from "../../gate/judge.ts";
import { verifyCommit, whyUnverified } from "../../gate/verify.ts";
import { isAncestor } from "../../git/revisions.ts";
import { shellStep, step } from "../../model/command.ts";
import { conflictError, gateError, usageError } from "../../model/errors.ts";
import type { Gate } from "../../model/gate.ts";
import { SCRATCH } from "../../model/names.ts";
import { shortId } from "../../model/text.ts";
import { MAX_REASON_LENGTH } from "../../store/gate-records.ts";
import type { Context } from "../context.ts";
import { liveWorkstreams } from "../scope.ts";
import { openCourt, publishRecords } from "./gate-court.ts";
import { commitToGate, gatesNamed } from "./gate-run.ts";

export interface PushRequest {
  retireGate?: string[] | undefined;
  why?: string | undefined;
}

export interface Pushed {
  judgement: Judgement;
  target: string;
  /** False if a gate failed, or the target was there already. */
  pushed: boolean;
}

/** Gates the current commit, then moves the target to exactly it. */
export async function pushCommit(
  context: Context,
  { retireGate = [], why = "" }: PushRequest,
): Promise<Pushed> {
  const { repo, feedback } = context;
  if (retireGate.length > 0 !== /\S/.test(why))
    throw usageError("usage", "--retire-gate and --why go together.");
  if (why.length > MAX_REASON_LENGTH)
    throw usageError("too_large", "--why is over the limit of 4 KB.");
  const settings = await context.settings();
  const target = await findTarget(repo, settings);
  const advice = upstreamAdvice(settings, target);
  if (advice) feedback.warn(advice);
  const commit = await commitToGate(context, undefined);
  const from = await presentTip(repo, settings, target);
  const behind = () =>
    conflictError(
      "behind_target",
      `${target.label} has commits that ${shortId(commit)} lacks, so nothing was pushed.`,
      shellStep("build on them, then push again", "git", "rebase", target.trackingRef),
    );
  if (from && !(await isAncestor(repo, from, commit))) throw behind();

  const court = await openCourt(context, from);
  const needed = await requireGates(court, commit);
  const retiring = retireGate.flatMap((name) => retirable(needed, name));
  const judgement = await judge(
    court,
    commit,
    needed.filter((gate) => !retiring.includes(gate)),
    { reuse: true },
  );
  const logged = judgement.failure ? [] : await retire(context, court, commit, retiring, why);
  await publishRecords(context, logged);
  const result = { judgement, target: target.label, pushed: false };
  if (judgement.failure || from === commit) return result;

  await requireVerified(court, commit);
  feedback.progress(`Pushing to ${target.label}`);
  if (!(await deliver(repo, settings, target, { from, commit }, feedback.signal))) throw behind();
  return { ...result, pushed: true };
}

/** The last word before a push, in case the hook is not installed. Publishing may have brought in a failure. */
export async function requireVerified(court: Court, commit: string): Promise<void> {
  const verification = await verifyCommit(court, commit);
  if (verification.verified) return;
  throw gateError(
    "unverified",
    `${shortId(commit)} passed here, but is not verified: ${whyUnverified(verification)}. Nothing was pushed.`,
    step("see the records", "verify", commit),
  );
}

function retirable(gates: Gate[], name: string): Gate[] {
  const dropped = gatesNamed(gates, name).filter(({ source }) => source === "target");
  if (dropped.length > 0) return dropped;
  throw usageError(
    "gate_in_use",
    `Gate ${name} can be retired only by a commit that removes it from the target's ${MUCONFIG}, or changes its command.`,
  );
}

/** Gives the workstreams in whose logs it wrote. */
async function retire(context: Context, court: Court, commit: string, gates: Gate[], why: string) {
  if (gates.length === 0) return [];
  const live = await liveWorkstreams(context);
  const workstreams = live.length > 0 ? live : [SCRATCH];
  for (const gate of gates) {
    for (const workstream of workstreams) {
      await context.write(workstream, {
        intent: "gate.retire",
        apply(plan) {
          plan.summary = `retire gate ${gate.name} at ${shortId(commit)}: ${why}`;
          plan.line = { text: plan.summary, kind: "gate" };
        },
      });
    }
    await recordRun(court, commit, gate, { result: "retired", reason: why });
  }
  return workstreams;
}
