import { step } from "../../model/command.ts";
import { MuError, remoteError } from "../../model/errors.ts";
import type { Task } from "../../model/task.ts";
import type { Edit } from "../../store/transaction.ts";
import { writeConfirmed } from "../../sync/confirm.ts";
import type { Context } from "../context.ts";
import { isOffline, openLink, warnOfConflicts } from "../share/publish.ts";

interface SharedClaim<T> {
  workstream: string;
  name: string | undefined;
  agent: string | undefined;
  makeWorkspace: boolean;
  offline?: boolean | undefined;
  edit: Edit<T>;
}

/** Has the remote confirm a claim, unless the user chose to do without. */
export async function claimShared<T extends { task: Task }>(
  context: Context,
  remote: string,
  claim: SharedClaim<T>,
): Promise<T> {
  const { workstream, edit } = claim;
  if (claim.offline || (await isOffline(context))) {
    const result = await context.write(workstream, edit);
    context.feedback.warn(
      "Claimed offline. If another clone has it too, this claim loses at sync.",
    );
    return result;
  }

  let chosen = claim.name;
  const apply: Edit<T>["apply"] = (plan) => {
    const result = edit.apply(plan);
    chosen = result.task.name;
    return result;
  };
  const link = await openLink(context, remote);
  try {
    return await writeConfirmed(link, workstream, { ...edit, apply });
  } catch (error) {
    if (!(error instanceof MuError)) throw error;
    if (error.code === "remote_unreachable") {
      const offline = again(claim, "claim anyway, at the risk of losing it", "--offline");
      throw remoteError(error.code, `Nothing was claimed. ${error.message}`, offline);
    }
    // Claiming by name finds a claim that did arrive, where --next would take a second task.
    if (error.code === "unconfirmed") {
      error.nextSteps.push(again({ ...claim, name: chosen }, "then make sure of it"));
    }
    throw error;
  } finally {
    warnOfConflicts(context, link);
  }
}

function again(claim: SharedClaim<unknown>, intent: string, ...flags: string[]) {
  const { workstream, name, agent, makeWorkspace } = claim;
  const words = [
    name ? `${workstream}/${name}` : ["--next", "-w", workstream],
    agent ? ["--for", agent] : [],
    makeWorkspace ? "--workspace" : [],
  ];
  return step(intent, "task claim", ...words.flat(), ...flags);
}
