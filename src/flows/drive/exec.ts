import { delimiter } from "node:path";
import { workspaceSettings } from "../../config/muconfig.ts";
import { lastLines } from "../../gate/output.ts";
import { withoutSecrets } from "../../gate/secrets.ts";
import { withoutRepositoryVariables } from "../../git/run.ts";
import { EXIT, MuError, usageError } from "../../model/errors.ts";
import { reviewedTask } from "../../model/lifecycle.ts";
import type { Task } from "../../model/task.ts";
import { packagePath } from "../../system/paths.ts";
import { markProcess } from "../../system/process.ts";
import { runShell, type ShellResult } from "../../system/shell.ts";
import { slotVariables } from "../../workspace/places.ts";
import type { Workspace } from "../../workspace/records.ts";
import { Context } from "../context.ts";
import { openLedger } from "../ship/gate-ledger.ts";
import type { Claimed } from "../task/claim.ts";
import { closeTask } from "../task/close.ts";
import { type Launch, uncancellable, withClaim } from "./launch.ts";
import { salvage, takeBack } from "./salvage.ts";
import { type Seat, saveSeat } from "./seats.ts";

export interface Exec extends Launch {
  command: string;
  /** Zero is no limit. */
  timeoutMs: number;
}

/** How a review's command rejects the work. Any other failure is the review's own. */
const REJECTS = EXIT.gate;
/** The shell's codes for a program that is not executable or not found. No task is to blame. */
const CANNOT_RUN = [126, 127];

/** Claims a task, runs the command in its workspace, and closes the task or sends it back. */
export function execTask(context: Context, seat: Seat, task: Task, exec: Exec): Promise<void> {
  return withClaim(context, seat, task, exec, async (claimed, brief) => {
    const workspace = claimed.placed?.workspace as Workspace;
    const options = {
      cwd: workspace.path,
      env: environmentOf(context, claimed, workspace),
      input: `${brief}\n`,
      timeoutMs: exec.timeoutMs,
      signal: context.feedback.signal,
      onStart: (pid: number) => saveSeat(context.repo, { ...seat, command: markProcess(pid) }),
    };
    const result = await runShell(exec.command, options).catch(async (error) => {
      const note = { kind: "interrupted", content: `The run of ${seat.name} was stopped.` };
      await takeBack(uncancellable(context), seat, claimed.task, note);
      throw error;
    });
    const { session, feedback } = uncancellable(context);
    const env = { ...session.env, MU_AGENT_NAME: seat.name };
    const asWorker = new Context({ ...session, env }, feedback);
    const output = await shareable(context, workspace, exec.command, result.tail);
    await settle(asWorker, seat, claimed, result, output);
  });
}

function environmentOf({ env }: Context, { source, task }: Claimed, workspace: Workspace) {
  // If an agent started the run, its commands must not report or be nudged as that agent.
  const inherited = Object.entries(withoutRepositoryVariables(env)).filter(
    ([key]) => !/^MU_(AGENT_DIR|CONTROL|ORCHESTRATOR)$/.test(key),
  );
  return {
    ...Object.fromEntries(inherited),
    ...slotVariables(workspace),
    PATH: [env.PATH, packagePath("bin")].filter(Boolean).join(delimiter),
    MU_AGENT_NAME: workspace.agent,
    MU_WORKSTREAM: source.workstream,
    MU_TASK: task.name,
    MU_REVIEWS: reviewedTask(source, task)?.name ?? "",
  };
}

/** The end of the output goes in a note, which other clones may read. */
async function shareable(context: Context, workspace: Workspace, command: string, tail: string) {
  if (!tail.trim()) return "";
  const { rules, settings } = await openLedger(context);
  const { copy } = workspaceSettings(
    await rules.muconfig(workspace.position?.base ?? null),
    settings,
  );
  const sources = { env: context.env, commands: [command], worktree: workspace.path, copied: copy };
  return lastLines(withoutSecrets(tail, sources));
}

async function settle(
  context: Context,
  seat: Seat,
  { source, task }: Claimed,
  { exitCode, timedOut }: ShellResult,
  output: string,
): Promise<void> {
  const { workstream } = source;
  const now = (await context.store.read(workstream)).state.task(task.id);
  if (now?.progress.stamp !== task.progress.stamp) {
    // The command closed the task itself, or someone took it.
    for (const ref of await salvage(context, seat)) {
      context.feedback.warn(
        `${seat.name} left work that is no part of ${task.name}. It is in ${ref}.`,
      );
    }
    return;
  }
  if (CANNOT_RUN.includes(exitCode)) {
    await salvage(context, seat);
    const message = `The --exec command could not be run (exit ${exitCode}). It starts in a workspace, which has only committed files.`;
    throw usageError("exec_failed", `${message}\n${output}`);
  }
  const sendBack = (why: string) =>
    takeBack(context, seat, task, {
      kind: "sent-back",
      content: `${seat.name}'s command ${why}`,
      output,
    });
  const rejects = exitCode === REJECTS && task.reviews !== null;
  if (timedOut) return sendBack("timed out.");
  if (exitCode !== 0 && !rejects) return sendBack(`exited ${exitCode}.`);
  const verdict = rejects
    ? { outcome: "rejected" as const, why: output || "Its command gave no reason." }
    : { outcome: undefined, evidence: output || undefined };
  await closeTask(context, { workstream, name: now.name, ...verdict }).catch((error) => {
    if (!(error instanceof MuError)) throw error;

    return sendBack(`exited 0, but the task could not be closed. ${error.message}`);
  });
}
