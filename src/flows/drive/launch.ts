import { findAgent, forgetAgent } from "../../crew/records.ts";
import { quickStatus } from "../../crew/status.ts";
import { checkDispatch, endClaim } from "../../model/dispatch.ts";
import { MuError, messageOf } from "../../model/errors.ts";
import { isScout, SCOUT, type Task } from "../../model/task.ts";
import { Context } from "../context.ts";
import type { Located } from "../scope.ts";
import { publish } from "../share/publish.ts";
import { type Claimed, type ClaimRequest, claimTask } from "../task/claim.ts";
import { briefFor } from "./brief.ts";
import type { Hired } from "./pool.ts";
import { salvage } from "./salvage.ts";
import { abandonSeat, freeSeat, type Seat } from "./seats.ts";

export interface Launch extends Pick<ClaimRequest, "isTargetFresh"> {
  scout?: boolean | undefined;
  /** Called once the claim is made and the workspace is in place. */
  onClaim?: () => void;
}

/** A context of its own, so with its own undo group and fresh settings. */
export const anew = ({ session, feedback }: Context): Context => new Context(session, feedback);

/** For tidying up after a cancelled command. */
export function uncancellable({ session, feedback }: Context): Context {
  const [warn, progress] = [feedback.warn.bind(feedback), feedback.progress.bind(feedback)];
  return new Context(session, { warn, progress });
}

/**
 * Claims the task for a seat, and hands it over with its brief. If that throws, the claim is given
 * back. The seat is free afterwards, unless a claim may still stand that nobody works on.
 */
export async function withClaim<T>(
  context: Context,
  seat: Seat,
  task: Task,
  { scout, isTargetFresh, onClaim }: Launch,
  handOver: (claimed: Claimed, brief: string) => Promise<T>,
): Promise<T> {
  const becomesScout = scout && !isScout(task);
  let claimed: Claimed | undefined;
  try {
    claimed = await claimTask(context, {
      workstream: seat.workstream,
      name: task.name,
      agent: seat.name,
      makeWorkspace: true,
      force: false,
      isTargetFresh,
      admit: checkDispatch,
    });
    onClaim?.();
    if (becomesScout) claimed = { ...claimed, task: await label(context, claimed, true) };
    const result = await handOver(claimed, await briefFor(context, claimed));
    freeSeat(context.repo, seat);
    return result;
  } catch (error) {
    const tidy = uncancellable(context);
    try {
      if (claimed && becomesScout) await label(tidy, claimed, false);
      if (claimed) await giveBack(tidy, claimed, messageOf(error));
      const isSettled = claimed || (error instanceof MuError && error.code !== "unconfirmed");
      (isSettled ? freeSeat : abandonSeat)(context.repo, seat);
    } catch {
      abandonSeat(context.repo, seat);
    }
    throw error;
  }
}

function label(context: Context, { source, task }: Claimed, isOn: boolean): Promise<Task> {
  return context.write(source.workstream, {
    intent: "task.update",
    apply(plan) {
      const others = plan.current(task).labels.filter((each) => each !== SCOUT);
      plan.summary = `make ${task.name} ${isOn ? "a" : "no"} scout`;
      return plan.update(task, { labels: isOn ? [...others, SCOUT] : others });
    },
  });
}

async function giveBack(context: Context, { source, task }: Claimed, why: string): Promise<void> {
  await context.write(source.workstream, {
    intent: "task.release",
    apply(plan) {
      plan.summary = `release ${task.name}: ${why.split("\n")[0]}`;
      endClaim(plan, task);
    },
  });
  await publish(context, [source.workstream]);
}

/** Gives the task to an agent, in a fresh context. Spawning comes after the claim, which may lose. */
export async function briefAgent(
  context: Context,
  { seat, spawn }: Hired,
  task: Task,
  launch: Launch = {},
) {
  const agent = { workstream: seat.workstream, name: seat.name };
  const [{ sendToAgent }, { spawnAgent }, { closeAgent }] = await Promise.all([
    import("../crew/send.ts"),
    import("../crew/spawn.ts"),
    import("../crew/stop.ts"),
  ]);
  try {
    // The record of a dead agent of this name would get the new claim reaped.
    if (spawn && (await closeAgent(context, agent))) await salvage(context, agent);
  } catch (error) {
    freeSeat(context.repo, seat);
    throw error;
  }
  return withClaim(context, seat, task, launch, async (_claimed, text) => {
    if (spawn) await spawnAgent(context, { ...agent, ...spawn });
    const record = findAgent(context.repo, agent.workstream, agent.name);
    const past = record && quickStatus(record);
    const fresh = !!past && (past.sentAt !== null || past.prompts > 0);
    await sendToAgent(context, { ...agent, text, fresh }).catch(async (error) => {
      // A prompt that may yet be read must not be for a task that is someone else's by then.
      const isAtDialog = error instanceof MuError && error.code === "agent_dialog";
      if (spawn && !isAtDialog) await endQuietly(uncancellable(context), agent);
      throw error;
    });
  });
}

async function endQuietly({ repo, env }: Context, { workstream, name }: Located) {
  const { endAgent } = await import("../../crew/stop.ts");
  const agent = findAgent(repo, workstream, name);
  if (!agent) return;
  await endAgent(env, agent);
  forgetAgent(agent);
}
