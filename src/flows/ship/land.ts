import { landsOnBranch, requiresReview } from "../../config/gates.ts";
import { findTarget, requireTip, type Target, upstreamAdvice } from "../../config/target.ts";
import { Arrivals } from "../../gate/arrivals.ts";
import { BatchBuilder, type Stacked } from "../../gate/batch.ts";
import { deliver, presentTip } from "../../gate/deliver.ts";
import type { Court } from "../../gate/judge.ts";
import { localPath } from "../../git/repository.ts";
import { step } from "../../model/command.ts";
import { conflictError, remoteError, usageError } from "../../model/errors.ts";
import { plural, shortId } from "../../model/text.ts";
import { withLock } from "../../system/lock.ts";
import type { Context } from "../context.ts";
import { pickerFor } from "../picker.ts";
import { chooseWorkstream, locate, readWorkstream } from "../scope.ts";
import { isOffline, publish, pull } from "../share/publish.ts";
import { addReviews } from "../task/reviews.ts";
import { openCourt, publishRecords } from "./gate-court.ts";
import { checkBranchName, propose } from "./land-branch.ts";
import { isStillLandable, type Selection, sortQueue } from "./land-queue.ts";
import { markLanded, markProposed, sendAllBack } from "./land-record.ts";
import { type Landing, nothingLanded, report } from "./land-result.ts";
import { previewBatch, tasksOf, tryBatch } from "./land-trial.ts";
import { requireVerified } from "./push.ts";

export const DEFAULT_BATCH = 16;
/** How often it starts again because the target or the plan changed under it. */
const ROUNDS = 20;

export interface LandRequest {
  workstream?: string | undefined;
  tasks?: string[] | undefined;
  max?: number;
  dryRun?: boolean;
  branch?: string | undefined;
}

interface Errand extends Selection, Pick<LandRequest, "dryRun"> {
  target: Target;
  /** Filled in as it goes, since a round that is given up has still run gates. */
  result: Landing;
}

/** Lands one batch. It may be called again and again, and beside other calls here or elsewhere. */
export async function land(context: Context, request: LandRequest): Promise<Landing> {
  const { repo, feedback } = context;
  const { workstream, names } = await scopeOf(context, request);
  const target = await findTarget(repo, await context.settings());
  const advice = upstreamAdvice(await context.settings(), target);
  if (advice) feedback.warn(advice);
  if (request.branch !== undefined) await checkBranchName(repo, target, request.branch);
  const result = nothingLanded(workstream, target.label);
  const errand = { ...request, names, max: request.max ?? DEFAULT_BATCH, target, result };

  const rounds = async () => {
    for (let round = 0; round < ROUNDS; round++) if (await landOnce(context, errand)) return result;
    throw conflictError(
      "busy",
      `${target.label} or the plan changed under each of ${ROUNDS} tries.`,
      step("try again", "land", "-w", workstream),
    );
  };
  if (request.dryRun) return rounds();
  // Git decides who moves the target. The lock saves gating a batch that is bound to lose.
  return withLock(localPath(repo, "locks", "land"), rounds, {
    timeoutMs: Number.POSITIVE_INFINITY,
    signal: feedback.signal,
    onWait: (pid) => feedback.progress(`Waiting for another land (process ${pid})`),
  });
}

async function scopeOf(context: Context, { tasks, workstream }: LandRequest) {
  const named = await Promise.all(
    (tasks ?? []).map((name) => locate(context, "task", { name, workstream })),
  );
  if (new Set(named.map((each) => each.workstream)).size > 1) {
    throw usageError("usage", "One land takes the tasks of one workstream.");
  }
  return {
    workstream: named[0]?.workstream ?? (await chooseWorkstream(context, workstream)),
    names: named.length > 0 ? named.map(({ name }) => name) : undefined,
  };
}

/** A rejection may be waiting on the remote, so landing on a stale plan is the user's choice. */
async function freshPlan(context: Context, { result, dryRun }: Errand) {
  if (
    (await pull(context, [result.workstream])) === false &&
    !dryRun &&
    !(await isOffline(context))
  ) {
    throw remoteError(
      "remote_unreachable",
      "The plan could not be brought up to date, so nothing was pushed.",
      step("see why", "sync"),
    );
  }
  return readWorkstream(context, result.workstream);
}

/** False if the target or the plan changed, so that it has to start again. */
async function landOnce(context: Context, errand: Errand): Promise<boolean> {
  const { repo, feedback } = context;
  const { target, result, dryRun } = errand;
  const { workstream } = result;
  const settings = await context.settings();
  feedback.progress(`Reading the plan and ${target.label}`);
  // The plan first: the target must hold all that the plan says has landed.
  let version = await freshPlan(context, errand);
  const from = await presentTip(repo, settings, target);
  const tip = from ?? (await requireTip(repo, target));
  const court = await openCourt(context, tip);
  if (requiresReview(await court.rules.policy()) && !dryRun) {
    await addReviews(context, workstream);
    version = await readWorkstream(context, workstream);
  }

  const picker = await pickerFor(context, { sign: !dryRun });
  const arrivals = new Arrivals(court, picker, workstream, tip);
  const queue = await sortQueue(court, arrivals, version, errand);
  const { tree } = await court.objects.commit(tip);
  const builder = new BatchBuilder(court, picker, workstream, {
    candidate: null,
    commit: tip,
    tree,
    outside: [],
  });
  if (dryRun) {
    report(result, queue, await previewBatch(builder, queue.batch));
    const reason = "is on the target already";
    result.held.push(
      ...queue.arrived.map(({ candidate }) => ({ name: candidate.task.name, reason })),
    );
    return true;
  }

  result.landed.push(...(await markLanded(context, workstream, queue.arrived)));
  feedback.progress(`Picking ${plural(queue.batch.length, "task")} onto ${shortId(tip)}`);
  const verdict = await tryBatch(court, builder, queue.batch, () => result.gateRuns++);
  report(result, queue, verdict);

  if (queue.batch.length > 0) {
    await publishRecords(context, [workstream]);
    // Gates take long, and neither a push nor a send-back may rest on what was true before them.
    const now = await freshPlan(context, errand);
    const involved = [
      ...tasksOf(verdict.steps),
      ...verdict.ejected.map(({ candidate }) => candidate),
    ];
    if (!(await isStillLandable(court, arrivals, now, involved))) return false;
    if ((await presentTip(repo, settings, target)) !== from) return false;
  }
  if (!(await ship(context, errand, court, verdict.steps, from))) return false;
  const sentBack = await sendAllBack(context, workstream, verdict.ejected, tip);
  result.ejected = result.ejected.filter(({ name }) => sentBack.includes(name));
  await publish(context, [workstream]);
  return true;
}

/** Pushes what passed, to the target or to a branch, and records that. False if the target had moved. */
async function ship(
  context: Context,
  errand: Errand,
  court: Court,
  steps: Stacked[],
  from: string | null,
): Promise<boolean> {
  const { target, result } = errand;
  const { repo, settings, rules, feedback } = court;
  const top = steps.findLast(({ commit }) => commit !== rules.tip);
  let arriving = steps;
  if (top) await requireVerified(court, top.commit);

  if (top && (errand.branch !== undefined || landsOnBranch(await rules.policy()))) {
    const branch = errand.branch ?? `mu/${result.workstream}-${shortId(top.tree)}`;
    Object.assign(result, { branch, commit: await propose(context, target, branch, top.commit) });
    arriving = steps.filter(({ commit }) => commit === rules.tip);
    const names = await markProposed(
      context,
      result.workstream,
      tasksOf(steps.slice(arriving.length)),
      branch,
    );
    result.held.unshift(...names.map((name) => ({ name, reason: `waits on branch ${branch}` })));
  } else if (top) {
    feedback.progress(`Pushing to ${target.label}`);
    if (!(await deliver(repo, settings, target, { from, commit: top.commit }, feedback.signal)))
      return false;
    result.commit = top.commit;
  }
  const arrived = arriving.flatMap(({ candidate, commit }) =>
    candidate ? { candidate, commit } : [],
  );
  result.landed.push(...(await markLanded(context, result.workstream, arrived)));
  return true;
}
